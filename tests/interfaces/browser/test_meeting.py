"""A meeting, from its topic to its document."""

from playwright.sync_api import expect

from tests.interfaces.browser.test_look import audit
from tests.interfaces.browser.visits import button, composer, downloaded, press, say
from tests.scripted import HANG, edits

REMINDERS = "Text each borrower <b>two days</b> before the due date."


def test_a_meeting_is_convened_paused_steered_extended_and_exported(page, model):
    turns = [f"Proposal: {REMINDERS}", "Challenge: O1 leaves out people with no phone.", [HANG]]
    turns += ["A postcard would reach them.", "Most have one, and the rest get a postcard."]
    ruled = edits("settle O1: It is cheap.", "action: Will prices a text service.")
    model.respond = lambda request: (turns or ["PASS"]).pop(0) if request.opening else ruled
    press(page, "Or have them hold a meeting")
    page.get_by_label("Topic").fill("How should the library cut overdue returns?")
    page.get_by_label("At most this many turns").fill("4")
    expect(page.get_by_text("Up to about 6 calls")).to_be_visible()
    press(page, "Start the meeting")

    minutes = page.locator(".minutes")
    expect(minutes).to_contain_text("2 of at most 4 turns")
    expect(minutes.locator("[data-section=options]")).to_contain_text(REMINDERS)
    expect(page.locator("[data-live=thinking].message")).to_be_visible()
    press(minutes, "Pause")
    expect(button(minutes, "Resume")).to_be_visible()
    say(page, "What about people with no phone?")
    expect(minutes).to_contain_text("Closed:")
    decisions = minutes.locator("[data-section=decisions]")
    expect(decisions).to_contain_text("It is cheap.")
    expect(decisions).to_contain_text("leaves out people with no phone")
    expect(minutes).to_contain_text("New ideas: 1")

    press(decisions, "Turn 1")
    expect(page.locator(".message:focus")).to_contain_text(REMINDERS)
    audit(page)
    assert 'href="#turn-1"' in downloaded(page, lambda: press(minutes, "Export as a web page"))
    press(minutes, "Extend")
    press(page.get_by_role("dialog"), "Extend")
    expect(minutes).to_contain_text("of at most 14 turns")


def test_a_guest_who_came_before_the_meeting_gets_its_minutes(page, visitors, room, model):
    turns = [f"Proposal: {REMINDERS}", [HANG]]
    model.respond = lambda request: (turns or ["PASS"]).pop(0)
    guest = visitors.guest(room, "Mara")
    composer(guest).fill("Half a thought")
    press(page, "Or have them hold a meeting")
    page.get_by_label("Topic").fill("How should the library cut overdue returns?")
    press(page, "Start the meeting")
    for each in (page, guest):
        expect(each.locator(".minutes [data-section=options]")).to_contain_text(REMINDERS)
    expect(composer(guest)).to_have_value("Half a thought")
