"""The server owns the turn: whatever happens to the page, the text is shown once and whole."""

from threading import Event

import pytest
from playwright.sync_api import expect

from tests.interfaces.browser.visits import END, ask, composer, draft, enter, replies, said, say
from tests.scripted import HANG

START = "Rents on that street have doubled. The bakery next door closed within a year of it"
WHOLE = START + ", sadly."


def begin_reply(page, model):
    """Leaves a reply half spoken, and returns what lets it finish."""
    finish = Event()
    model.script([START, finish, ", sadly.", *END])
    say(page, "@Anna should I sign?")
    expect(draft(page)).to_contain_text("Rents on that street")
    return finish


def test_a_reload_and_a_second_tab_pick_up_mid_reply(page, model, room):
    finish = begin_reply(page, model)
    composer(page).fill("Half a thought")
    page.reload()
    expect(composer(page)).to_have_value("Half a thought")
    tabs = [page, enter(page.context.new_page(), room)]
    for tab in tabs:
        expect(draft(tab)).to_contain_text("Rents on that street")
    finish.set()
    for tab in tabs:
        expect(replies(tab)).to_have_text([WHOLE])
        expect(said(tab)).to_have_count(1)


def test_a_dropped_connection_is_shown_and_nothing_is_lost(page, model):
    finish = begin_reply(page, model)
    page.context.set_offline(True)
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    finish.set()
    say(page, "@Will and a loan?")
    expect(page.get_by_role("alert")).to_contain_text("Not sent.")
    expect(composer(page)).to_have_value("@Will and a loan?")
    page.context.set_offline(False)
    expect(replies(page)).to_have_text([WHOLE])
    expect(page.get_by_text("Reconnecting")).to_be_hidden()


def test_sending_again_after_a_lost_answer_does_not_double_the_message(page):
    delivered = []

    def deliver(route):
        delivered.append(route)
        route.fetch()

    page.route("**/messages", deliver, times=1)
    # Any news from the server clears the alert, so the answer is lost only after the turn.
    ask(page, "@Anna should I sign?")
    delivered[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("Not sent.")
    with page.expect_response("**/messages"):
        composer(page).press("Enter")
    page.reload()
    expect(said(page)).to_have_text(["@Anna should I sign?"])


def test_a_turn_cut_by_a_restart_is_finished_on_the_open_page(page, model, served):
    model.script(["Rents on that street have all but doubled since the spring", HANG], WHOLE)
    say(page, "@Anna should I sign?")
    expect(draft(page)).to_be_visible()
    served.restart()
    expect(replies(page)).to_have_text([WHOLE])
    expect(page.locator("[data-live]")).to_have_count(0)


@pytest.mark.parametrize("proxy", ["refuses", "holds back"])
def test_polling_takes_over_from_a_stream_that_a_proxy_spoils(visitors, room, model, proxy):
    page = visitors.owner()
    page.route("**/events*", lambda route: route.abort() if proxy == "refuses" else None)
    enter(page, room)
    begin_reply(page, model).set()
    expect(replies(page)).to_have_text([WHOLE])
    ask(page, "@Will and a loan?")
    expect(said(page)).to_have_count(2)
    expect(page.get_by_text("Reconnecting")).to_be_hidden()
