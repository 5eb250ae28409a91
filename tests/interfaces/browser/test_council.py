"""A council, from its question to its export."""

from playwright.sync_api import expect

from tests.founders import honest, role_of, round_of
from tests.interfaces.browser.test_look import audit
from tests.interfaces.browser.visits import choose, downloaded, press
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
