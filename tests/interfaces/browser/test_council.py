"""A council, from its question to its export."""

import json

from playwright.sync_api import expect

from tests.founders import honest, role_of, round_of
from tests.interfaces.browser.test_look import audit
from tests.interfaces.browser.visits import ask, button, choose, downloaded, enter, press, replies
from tests.provider_server import ProviderServer, error
from tests.scripted import HANG


def test_a_council_is_called_watched_stopped_finished_replayed_and_exported(
    page, model, visitors, room, tmp_path
):
    def slow(request):
        is_slow = round_of(request.user) == "proposal" and role_of(request.user) == "Banker"
        opening = '{"hypothesis": "Rates are <b>falling</b>, so a loan will be cheap by'
        return [opening, HANG] if is_slow else honest(request.user)

    model.respond = slow
    press(page, "Or ask the council")
    page.get_by_label("Question", exact=True).fill("How do we get through the winter?")
    expect(page.get_by_text("About 11 calls")).to_be_visible()
    page.get_by_text("Founders, models and criteria").click()
    page.get_by_label("Zoë", exact=True).uncheck()
    expect(page.get_by_text("About 9 calls")).to_be_visible()
    press(page, "Call the council")

    founders = page.locator(".founders article")
    expect(founders.nth(0)).to_contain_text("Rent this month.")
    expect(founders.nth(1)).to_contain_text("Rates are <b>falling</b>")
    press(page, "Stop")
    model.respond = lambda request: honest(request.user)
    press(page, "Finish it")
    expect(page.locator(".verdict")).to_contain_text("Rent soon")
    expect(page.locator(".bar", has_text="The council has decided")).to_be_visible()
    expect(page.locator(".heat [data-shade=own]")).to_have_count(4)
    audit(page)

    guest = visitors.guest(room, "Tom")
    guest.locator(".council-card").click()
    expect(guest.locator(".verdict")).to_contain_text("wins with 9.00")
    expect(guest.locator(".record")).not_to_contain_text(model.spec)

    exported = downloaded(page, lambda: choose(page, "Export", "Export as a web page"))
    page.route("**/exported", lambda route: route.fulfill(body=exported, content_type="text/html"))
    page.goto("/exported")
    page.get_by_label("Step").fill("5")
    expect(page.locator(".verdict")).to_be_hidden()
    expect(page.locator(".heat tbody tr:visible")).to_have_count(1)
    press(page, "Replay")
    expect(page.locator(".heat tbody tr:visible")).not_to_have_count(1)


def test_a_verdict_opens_with_its_answer_and_is_written_up_and_reopened(page, model, served, room):
    def respond(request):
        answer = {
            "recommendation": "**Rent** now.",
            "agreed": "Cash.",
            "split": "",
            "unique": "Tax.",
        }
        if round_of(request.user) == "revision":
            return json.dumps(json.loads(honest(request.user)) | answer)
        return honest(request.user)

    model.respond = respond
    served.owner.post(f"/api{room}/councils", json={"question": "And winter?"})
    page.locator(".council-card").click()
    opening = page.locator(".record > section").first
    expect(opening.locator("h2")).to_have_text(
        ["Recommendation", "Where all agreed", "What only one saw"]
    )
    expect(opening.locator("strong")).to_have_text("Rent")
    expect(button(page, "Reopen with new facts")).to_be_visible()
    paid = len(model.requests)

    page.goto(room)
    choose(page, "Room menu", "Ask the council")
    page.get_by_label("Question", exact=True).fill("And winter? ")
    page.keyboard.press("Tab")
    expect(page.get_by_text("has decided this already")).to_be_visible()
    press(page, "Call the council")
    expect(opening).to_contain_text("Tax.")
    assert page.url.endswith("/councils/1")
    assert len(model.requests) == paid

    press(page, "Write it up and review it")
    expect(page.locator(".sheet-of-work")).to_contain_text("Sign the lease.")
    press(page, "Reopen with new facts")
    assert len(model.requests) == paid + 2
    page.get_by_label("New facts", exact=True).fill("The rent has doubled.")
    press(page, "Call the council")
    expect(page.locator(".record header h1")).to_contain_text("The rent has doubled.")
    assert page.url.endswith("/councils/2")


def test_a_mistyped_model_is_mended_for_a_council_and_in_chat(
    page, model, served, room, monkeypatch
):
    model.respond = lambda request: honest(request.user)
    names = [each["name"] for each in served.owner.get(f"/api{room}").json()["room"]["personas"]]
    with ProviderServer(lambda _: error(404, "The model does not exist.")) as provider:
        monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
        terms = {"question": "And winter?", "models": dict.fromkeys(names, "openai:typo")}
        served.owner.post(f"/api{room}/councils", json=terms)
        page.locator(".council-card").click()
        press(page, "Change the models")
        for name in names[1:]:
            page.get_by_label(f"{name}'s model").fill("")
        press(page.get_by_role("dialog"), "Finish it")
        expect(page.locator(".bar", has_text="The council has decided")).to_be_visible()

        ask(enter(page, room), f"@{names[0]} why?")
        model.respond = lambda request: "Because cash is short."
        press(page, "Change the model")
        page.get_by_label(f"{names[0]}'s model").fill("")
        press(page, "Save")
        expect(replies(page).last).to_have_text("Because cash is short.")
