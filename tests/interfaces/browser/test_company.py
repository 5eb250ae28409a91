"""Several people in one room."""

from threading import Event

import pytest
from playwright.sync_api import expect

from tertulia.engine.live.live_room import Pace
from tests.interfaces.browser.visits import (
    END,
    ask,
    button,
    choose,
    composer,
    enter,
    new_room,
    press,
    replies,
    said,
    say,
    speakers,
)

HOSTS = """
[[persona]]
name = "Li"
card = "Investor: yield, risk, resale."

[[persona]]
name = "Doronin"
card = "Developer: land, scarcity."
"""


def test_the_panel_joins_in_for_the_room_and_stays_out_of_an_aside(visitors, served, model):
    served.save_cast("hosts", HOSTS)
    room = new_room(served, cast="hosts", you="Tom")
    served.owner.patch(f"/api{room}", json={"attendance": "everyone"}).raise_for_status()
    tom = enter(visitors.owner(), room)
    mara = visitors.guest(room, "Mara")
    # All different, so that none is dropped as an echo. A private call may use one up.
    model.script(
        "The flat by the station always finds a buyer.",
        "Nobody is making more waterfront, so I bet on scarcity.",
        "Selling quickly is worth a lower return.",
        "You give up some upside that way.",
        "Check the service charge before anything else.",
        "Cranes across the river mean cheaper rivals soon.",
        "My verdict is the station flat.",
    )

    ask(mara, "Which of these flats will gain more in value?")
    expect(replies(tom)).to_contain_text(["station", "waterfront"])
    expect(tom.locator("[data-outcome]")).to_have_count(1)
    assert sorted(speakers(tom).all_inner_texts()) == ["Doronin", "Li"]

    calls = len(model.requests)
    ask(tom, "Mara, didn't you nearly buy one last spring?")
    expect(mara.locator("[data-outcome=held]")).to_have_count(1)
    ask(mara, "Yep. Lost my nerve.")
    for page in (tom, mara):
        expect(page.locator("[data-outcome=held]")).to_contain_text(["panel stayed out"] * 2)
        expect(button(page, "Ask anyway")).to_have_count(1)
    assert len(model.requests) == calls

    ask(tom, "I favour the one that is easy to sell. Does anyone disagree?")
    expect(replies(mara)).to_have_count(4)
    assert sorted(speakers(mara).all_inner_texts()[2:]) == ["Doronin", "Li"]

    ask(tom, "@Li we have not had your verdict.")
    for page in (tom, mara):
        # The floor is back with the people: no reply sets off another.
        expect(page.locator("[data-outcome]")).to_have_count(5)
        expect(page.locator("[data-live]")).to_have_count(0)
        assert speakers(page).all_inner_texts()[4:] == ["Li"]
    assert replies(tom).all_inner_texts() == replies(mara).all_inner_texts()


@pytest.mark.parametrize("pace", [Pace(quiet=600, longest=600)], ids=["endless"])
def test_a_lone_person_does_not_wait_but_a_burst_is_seen_to_gather(page, visitors, room, model):
    ask(page, "@Anna should I rent?")
    mara = visitors.guest(room, "Mara")
    expect(page.get_by_role("img", name="Here now")).to_be_visible()
    say(page, "One more thing.")
    say(mara, "And another.")
    for each in (page, mara):
        expect(said(each)).to_have_count(3)
        expect(each.locator("[data-live=gathering]")).to_be_visible()
    assert len(model.requests) == 1


def test_an_aside_can_be_put_to_the_panel_after_all(page, visitors, room):
    visitors.guest(room, "Mara")
    ask(page, "@Mara are you free on Friday?")
    press(page, "@ someone")
    expect(page.get_by_role("listbox")).to_contain_text("Anna")
    composer(page).fill("")
    press(page, "Ask anyway")
    expect(replies(page).first).to_be_visible()


def test_people_see_who_is_here_and_typing_and_a_message_mid_turn_is_answered(
    page, visitors, room, model
):
    finish = Event()
    model.script([finish, "Sign it today.", *END], "Loans are dear.")
    mara = visitors.guest(room, "Mara")
    expect(page.get_by_role("img", name="Here now: Sam and Mara")).to_be_visible()
    say(page, "@Anna should I rent?")
    expect(mara.locator(".message[data-live=thinking]")).to_be_visible()
    composer(mara).fill("@Will should he borrow?")
    expect(page.locator(".typing")).to_have_text("Mara is typing…")
    composer(mara).press("Enter")
    expect(said(page)).to_have_count(2)
    finish.set()
    expect(speakers(page)).to_have_text(["Anna", "Will"])

    choose(mara, "Room menu", "Change your name")
    mara.get_by_role("textbox", name="Your name").fill("Marisol")
    press(mara, "Save")
    expect(page.locator(".people")).to_contain_text("Marisol")
    mara.close()
    expect(page.locator(".people li", has_text="Marisol")).to_contain_text("away")


def test_a_guest_sees_only_the_room_and_is_out_once_the_link_is_revoked(page, visitors):
    ask(page, "@Anna should I rent?")
    press(page, "Invite")
    press(page, "Create a link")
    link = page.get_by_label("Invite link").input_value()
    guest = visitors.stranger()
    guest.goto(link)
    guest.get_by_label("Your name").fill("Mara")
    guest.keyboard.press("Enter")
    expect(replies(guest)).to_have_count(1)

    expect(guest.get_by_role("navigation")).to_have_count(0)
    expect(guest.get_by_role("slider", name="Debate")).to_be_disabled()
    for name in ("Backstage", "Why this?", "Regenerate", "Invite", "Mute Anna", "Attach"):
        expect(button(page, name)).to_have_count(1)
        expect(button(guest, name)).to_have_count(0)
    for secret in ("heron-4417", "openai:scripted"):
        assert secret not in guest.content()

    press(page, "Revoke")
    expect(guest.get_by_role("heading", name="This room has closed")).to_be_visible()
    guest.goto(link)
    expect(guest.get_by_role("heading", name="This door is closed")).to_be_visible()
