import threading

from playwright.sync_api import expect

from tests.interfaces.browser.visits import END, ask, downloaded, press, replies, say

LONG = "We have run the shop for six years, and the lease is up in spring. " * 4


def test_the_owner_watches_the_notes_arrive_and_a_guest_never_sees_them(
    page, visitors, room, model
):
    guest, slow = visitors.guest(room, "Ben"), threading.Event()
    model.note = lambda r: (
        [slow, "[pass]", *END] if r.opening == "Will:" else "Mind <b>the roof</b>."
    )
    say(page, LONG)
    expect(page.locator(".note")).to_have_count(3)
    expect(page.locator(".note[open]")).to_have_count(2)
    expect(page.locator("[data-live=conferring]")).to_have_text("Will is thinking it over")
    slow.set()
    expect(replies(guest)).to_have_count(1)
    expect(page.locator(".note[open]")).to_have_count(0)
    page.reload()
    page.locator(".note summary").first.click()
    expect(page.locator(".note[open] .prose")).to_have_text("Mind <b>the roof</b>.")
    assert "roof" not in guest.request.get(f"/api{room}").text()


def test_a_standing_instruction_is_shown_until_it_is_removed(page, visitors, room, model):
    ask(page, "Always in French.")
    (standing,) = page.request.get(f"/api{room}").json()["room"]["instructions"]
    guest = visitors.guest(room, "Ben")
    path = f"/api{room}/instructions/{standing['id']}"
    assert guest.request.delete(path, headers={"X-Tertulia": "1"}).status == 404
    press(page, "End this instruction: Always in French.")
    expect(page.locator(".instructions")).to_be_hidden()
    ask(page, "@Anna rent or buy?")
    assert "French" not in model.requests[-1].cue


def test_code_downloads_under_its_own_name(page, model):
    model.script('Here it is.\n<document title="Tidy" file="tidy_up.py">\n# Go\nx = 1\n</document>')
    ask(page, "@Anna make it a doc")
    expect(page.locator(".artifact pre")).to_have_text("# Go\nx = 1")
    with page.expect_download() as download:
        assert downloaded(page, lambda: press(page, "Download")) == "# Go\nx = 1\n"
    assert download.value.suggested_filename == "tidy_up.py"
