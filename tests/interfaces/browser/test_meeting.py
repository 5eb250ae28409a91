"""A meeting, from its topic to its document."""

import re

from markdown_it import MarkdownIt
from playwright.sync_api import expect

from tests.interfaces.browser.test_look import audit
from tests.interfaces.browser.visits import button, composer, downloaded, press, say
from tests.scripted import HANG, edits

REMINDERS = "Text each borrower <b>two days</b> before the due date."


def test_a_meeting_is_convened_paused_steered_extended_and_exported(page, model):
    turns = [f"Proposal: {REMINDERS}", "Challenge: O1 leaves out people with no phone.", [HANG]]
    turns += ["A postcard would reach them.", "Most have one, and the rest get a postcard."]
    ruled = edits("settle O1: It is cheap.", "action: Will prices a text service.")

    def respond(request):
        if request.purpose in ("draft", "report"):
            return "# Send texts\n\nThey are cheap [T1]. Some have no phone [T2, T3]."
        return (turns or ["PASS"]).pop(0) if request.opening else ruled

    model.respond = respond
    press(page, "Or have them hold a meeting")
    page.get_by_label("Topic").fill("How should the library cut overdue returns?")
    page.get_by_label("At most this many turns").fill("4")
    expect(page.get_by_text("Up to about 10 calls")).to_be_visible()
    press(page, "Start the meeting")

    minutes = page.locator(".minutes")
    expect(minutes).to_contain_text("2 of at most 4 turns")
    expect(minutes.locator("[data-section=options]")).to_contain_text(REMINDERS)
    expect(page.locator("[data-live=thinking].message")).to_be_visible()
    button(minutes, "Pause").click()
    expect(button(minutes, "Resume")).to_be_visible()
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    # The second half of a double click, which falls on the button that has taken its place.
    button(minutes, "Resume").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    say(page, "What about people with no phone?")
    expect(minutes).to_contain_text("Closed:")
    assert not [each for each in asked if each.endswith("/sittings")]
    expect(minutes.get_by_role("heading").first).to_have_text("Send texts")
    expect(minutes).to_contain_text("The meeting ran out of turns")
    meant = {"1": REMINDERS, "2": "leaves out people", "3": "A postcard would reach them."}
    for turn, words in meant.items():
        minutes.locator(".written").get_by_role("link", name=turn).click()
        expect(page.locator(".message:focus")).to_contain_text(words)
    decisions = minutes.locator("[data-section=decisions]")
    expect(decisions).to_contain_text("It is cheap.")
    expect(decisions).to_contain_text("leaves out people with no phone")
    expect(minutes).to_contain_text("New ideas: 2")

    press(decisions, "Turn 1")
    expect(page.locator(".message:focus")).to_contain_text(REMINDERS)
    audit(page)
    exported = downloaded(page, lambda: press(minutes, "Export as a web page"))
    written = downloaded(page, lambda: press(minutes, "Export as Markdown"))
    for text, anchor in ((exported, 'id="turn-{}"'), (written, "### Turn {}\n")):
        assert text.count("They are cheap") == 1
        assert (
            text.index("They are cheap") < text.index("ran out of turns") < text.index("Appendix")
        )
        assert set(re.findall(r"#turn-(\d+)", text)) >= set(meant)
        for turn in re.findall(r"#turn-(\d+)", text):
            _, after = text.split(anchor.format(turn))
            message = re.split("</article>|### Turn", after)[0]
            assert meant.get(turn, "Most have one")[-15:] in message.replace(" with no phone.", "")
    assert not re.search('<a href="#[^>]*target', exported)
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


def test_a_meeting_that_ran_out_of_money_says_so_and_is_resumed(page, model, served, room):
    turns = [f"Proposal: {REMINDERS}", "Challenge: O1 leaves out people with no phone."]
    turns += [
        "Proposal: Waive the fine for a first offence.",
        "Proposal: Put a box at the station.",
    ]

    def respond(request):
        if request.purpose in ("draft", "report"):
            return "# Send texts\n\n<img src=x> [T1]\n\n### Turn 1\n\n```\nunclosed"
        return (turns or ["PASS"]).pop(0) if request.opening else edits()

    model.respond, model.cost = respond, lambda usage: 0.01
    served.owner.patch(f"/api{room}", json={"budget": 0.085})
    served.owner.post(f"/api{room}/meeting", json={"topic": "How do we cut overdue returns?"})
    minutes = page.locator(".minutes")
    expect(minutes).to_contain_text("Paused: out of budget")
    expect(minutes).to_contain_text("Send texts")
    expect(minutes).to_contain_text("The budget ran out")
    written = served.owner.get(f"/api{room}/export?format=md").text
    drawn = MarkdownIt().render(written)
    assert (drawn.count("<h3>Turn 1</h3>"), drawn.count("<img")) == (1, 0)
    assert drawn.index("<h2>Transcript</h2>") < drawn.index("<h3>Turn 1</h3>")

    press(page, "Room settings")
    page.locator("[name=budget]").fill("")
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_be_hidden()
    press(minutes, "Resume")
    expect(minutes).to_contain_text("Closed:")
    expect(minutes).to_contain_text("Put a box at the station.")
