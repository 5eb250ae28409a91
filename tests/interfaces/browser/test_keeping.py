"""Nothing that a person did in a page is lost, and nothing private is shown."""

import json

from playwright.sync_api import expect

from tertulia.models.base import Fault, ModelError
from tests.exchange.test_cards import FILES
from tests.interfaces.browser.visits import ask, button, choose, composer, press, replies, say
from tests.interfaces.web.serving import until
from tests.provider_server import ProviderServer, error
from tests.scripted import personas

LONG = " ".join(f"Point {word} stands alone." for word in "abcdefghijklmnopqrstuvwxyz" * 9)


def give(page, act, **files):
    with page.expect_file_chooser() as chooser:
        act()
    chooser.value.set_files(
        [{"name": f"{k}.txt", "mimeType": "text/plain", "buffer": v} for k, v in files.items()]
    )


def test_an_earlier_answer_stays_within_reach(page, model):
    model.script("The first.", ModelError(Fault.NO_CREDIT, "No credit."), "The second.")
    ask(page, "@Anna well?")
    press(page, "Regenerate")
    expect(page.locator(".failure").first).to_contain_text("No credit.")
    expect(replies(page)).to_have_text(["The first."])
    press(page, "Try again")
    expect(replies(page)).to_have_text(["The second."])
    page.get_by_text("An earlier answer").click()
    expect(page.get_by_text("The first.", exact=True)).to_be_visible()


def test_a_question_waits_for_its_file(page, model):
    held = []
    page.route("**/files?*", lambda route: held.append(route))
    page.reload()
    give(page, lambda: choose(page, "More for Anna", "Give a file to Anna only"), a=b"It leaks.")
    say(page, "@Anna what does it say?")
    expect(page.locator(".unsent")).to_be_visible()
    until(lambda: page.wait_for_timeout(20) or held)[0].continue_()
    expect(replies(page)).to_have_count(1)
    assert "It leaks." in model.requests[0].user
    expect(page.locator(".toast")).to_have_count(0)


def test_each_trimmed_reply_can_be_heard_out(page, model):
    model.script(LONG, LONG.replace("Point", "Quite another matter"))
    ask(page, "@Anna @Will in two sentences, rent or buy?")
    expect(button(page, "Go on")).to_have_count(2)
    button(page, "Go on").first.click()
    expect(replies(page)).to_have_count(3)
    expect(button(page, "Go on")).to_have_count(1)


def test_a_refused_key_can_be_replaced_on_the_spot(page, served, room):
    with ProviderServer() as provider:
        choice = {"model": "own:big", "key": "old", "url": f"{provider.url}/chat/completions"}
        job = served.owner.put("/api/models/default", json=choice).json()["id"]
        until(lambda: served.owner.get(f"/api/jobs/{job}").json()["state"] == "done")
        served.owner.patch(f"/api{room}", json={"model": "own:big", "producer": "rules"})
        provider.script(error(401, "Incorrect API key"))
        ask(page, "@Anna well?")
        press(page, "Enter an API key")
        page.get_by_label("API key").fill("new")
        press(page, "Check and use")
        expect(replies(page)).to_have_count(1)
        assert provider.requests[-1].headers["authorization"] == "Bearer new"


def test_not_sent_goes_once_the_server_is_back(page):
    page.context.set_offline(True)
    say(page, "Hello")
    expect(page.get_by_text("Not sent.")).to_be_visible()
    page.context.set_offline(False)
    expect(page.get_by_text("Not sent.")).to_have_count(0)
    expect(composer(page)).to_have_value("Hello")


def test_a_guest_sees_the_situation_if_it_is_shared_and_can_change_device(
    page, served, visitors, room
):
    served.owner.patch(f"/api{room}", json={"brief": "We are nearly broke."})
    guest = visitors.guest(room, "Ben")
    expect(guest.get_by_text("nearly broke")).to_have_count(0)
    press(page, "Invite")
    page.get_by_label("Share it with guests").check()
    expect(guest.get_by_text("nearly broke")).to_be_visible()

    choose(guest, "Room menu", "Use another device")
    phone = visitors.stranger()
    phone.goto(guest.get_by_label("Invite link").input_value())
    expect(phone.get_by_text("Sam invites you to")).to_be_visible()
    press(phone, "Join the room")
    expect(phone.get_by_text("You are here as Ben")).to_be_visible()


def test_an_import_asks_who_you_are(page):
    lines = [("Ben", "human"), ("Sam", "human"), ("Ann", "persona")]
    talk = "\n".join(json.dumps({"author": a, "role": r, "text": "Hi."}) for a, r in lines)
    give(page, lambda: press(page, "Import"), talk=talk.encode())
    press(page.get_by_role("group", name="Which are you?"), "Sam")
    expect(page.locator(".message.own .name")).to_have_text(["Sam"])


def test_no_cast_is_lost_unasked(page, served):
    page.goto("/casts")
    give(page, lambda: press(page, "Import character cards"), bad=b"?", good=FILES["json"])
    expect(page.locator(".toast")).to_contain_text("Imported 1 of 2 files.")
    expect(page.get_by_label("Cast name")).to_have_value("zoë")

    page.goto("/casts")
    press(page, "New cast")
    page.get_by_label("Who it is and how it talks").fill("You bake.")
    with page.expect_event("dialog", lambda asked: asked.dismiss() is None):
        page.get_by_role("link", name="Settings").click(no_wait_after=True)
    page.get_by_label("Name", exact=True).fill("Mum")
    page.get_by_label("Lane").fill("Bread.")
    page.get_by_label("Cast name").fill("Zoë")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("already a cast")
    page.get_by_label("Cast name").fill("Mum's bakery")
    press(page, "Save")
    expect(page.get_by_role("heading", name="Mum's bakery")).to_be_visible()


def test_a_draft_that_is_cut_short_says_so(page, model):
    model.script(personas("Ada"), ModelError(Fault.NO_CREDIT, "Broke."))
    page.goto("/casts")
    press(page, "Draft from a description")
    page.get_by_label("Who do you need?").fill("Bakers")
    press(page, "Draft")
    expect(page.get_by_role("alert")).to_have_text("Only 1 of 4 were drafted. Broke.")
