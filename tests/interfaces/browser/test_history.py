"""Long rooms: opening one, and reading back through it."""

from threading import Event

from playwright.sync_api import expect

from tertulia.room.events import HumanSpoke, PersonaSpoke, TurnClosed, TurnOpened
from tertulia.room.staging import Staging
from tests.interfaces.browser.visits import END, button, draft, enter, press, replies, said, say


def long_room(served, messages):
    async def write():
        name = f"{messages} messages"
        room = await served.home.enter(name, "test")
        anna = room.state.cast.personas[0].card
        greeting = await room.log(HumanSpoke("mara", "Mara", "Hello."))
        events = []
        for turn in range(messages // 2):
            asked = greeting + len(events) + 1
            events += [
                HumanSpoke("mara", "Mara", f"Question {turn}?"),
                TurnOpened(asked, "rules", 0, Staging((), "")),
                PersonaSpoke(anna.id, anna.name, f"Answer **{turn}**."),
                TurnClosed("answered"),
            ]
        room_id = await served.home.store.find(name)
        await served.home.store.append(room_id, events, after=greeting)
        return f"/rooms/{room_id}"

    return served.run(write())


def test_a_room_of_five_thousand_messages_opens_with_only_its_latest(visitors, served):
    page = enter(visitors.owner(), long_room(served, 5000))
    expect(replies(page).last).to_have_text("Answer 2499.")
    expect(replies(page).last).to_be_in_viewport()
    assert page.locator(".message").count() <= 100


def test_scrolling_up_loads_earlier_messages_and_keeps_the_place(visitors, served):
    room = long_room(served, 200)
    page = enter(visitors.owner(), room)
    shown = said(page).count()
    top = page.get_by_text(said(page).first.inner_text(), exact=True)
    page.get_by_role("region", name="Conversation").evaluate("view => view.scrollTop = 0")
    expect(said(page).nth(shown)).to_be_attached()
    expect(top).to_be_in_viewport()
    texts = said(page).all_inner_texts()
    assert texts == [f"Question {turn}?" for turn in range(100 - len(texts), 100)]

    served.owner.post(f"/api{room}/turns", json={"kind": "regenerate"}).raise_for_status()
    expect(replies(page).last).to_contain_text("This is reply number")
    expect(top).to_be_in_viewport()


def test_new_text_does_not_pull_a_reader_who_has_scrolled_back(visitors, served, model):
    page = enter(visitors.owner(), long_room(served, 24))
    view = page.get_by_role("region", name="Conversation")
    finish = Event()
    model.script(["The rent on that street is far too high for a shop", finish, " so small.", *END])
    say(page, "@Anna should I sign?")
    expect(draft(page)).to_be_in_viewport()
    view.evaluate("view => view.scrollTop = 200")
    finish.set()
    expect(button(page, "That helped")).to_be_attached()
    assert view.evaluate("view => view.scrollTop") == 200
    press(page, "Latest")
    expect(replies(page).last).to_be_in_viewport()
    expect(button(page, "Latest")).to_be_hidden()
