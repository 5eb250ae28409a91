"""Every page in both themes and on a phone; the keyboard; and Chinese."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tertulia.models.base import Fault, ModelError
from tests.interfaces.browser.visits import (
    DESKTOP,
    PHONE,
    ask,
    attach,
    button,
    choose,
    composer,
    draft,
    enter,
    new_room,
    press,
    replies,
    say,
)
from tests.scripted import HANG

OVERFLOWING = """[document.documentElement, ...document.querySelectorAll(".scroller, dialog")]
    .filter(element => element.scrollWidth > element.clientWidth + 1).map(e => e.className)"""
SCREENS = pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])


def audit(page):
    """No serious finding in either theme, and nothing that scrolls the page sideways."""
    findings = []
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    # A theme changes only colours, so the second pass needs only the rules about them.
    colours = {"runOnly": ["color-contrast", "link-in-text-block"]}
    for theme, options in (("light", {}), ("dark", colours)):
        page.emulate_media(color_scheme=theme)
        # The rest of the report is large, and slow to bring out of the browser.
        violations = page.evaluate(
            "async options => (await axe.run(options)).violations",
            {"resultTypes": ["violations"], **options},
        )
        findings += [
            (theme, violation["id"], node["html"], node["failureSummary"])
            for violation in violations
            for node in violation["nodes"]
            if violation["impact"] in ("serious", "critical")
        ]
    assert findings == [], page.url
    assert page.evaluate(OVERFLOWING) == [], page.url


@SCREENS
def test_the_pages_round_the_room_pass_an_audit(visitors, served, room, screen):
    invite = served.owner.post(f"/api{room}/invites").json()["path"]
    owners = ["/", "/welcome", "/settings", "/casts", "/casts/test"]
    tours = [(visitors.owner(**screen), owners), (visitors.stranger(**screen), [invite, "/"])]
    for page, paths in tours:
        for path in paths:
            page.goto(path)
            expect(page.get_by_role("heading", level=1)).to_be_visible()
            audit(page)


@SCREENS
def test_a_room_passes_an_audit_in_every_state(visitors, served, model, screen):
    room = new_room(served, cast="founders")
    page = enter(visitors.owner(**screen), room)
    composer(page).fill("@")
    audit(page)

    guest = visitors.guest(room, "Mara", **screen)
    wide = "```\n" + "wide " * 60 + "\n```"
    model.script(
        f"See [the filing](https://example.org/{'x' * 90}).\n\n{wide}",
        ModelError(Fault.NO_CREDIT, "The account has no credit."),
        "# Plan\n\n| Month | Cash |\n|---|--:|\n| May | 300 |",
        ["Call the two loudest customers today and offer them a price that", HANG],
    )
    attach(page, "forecast.md", b"Cash is short.")
    for text in ("@Otis how long?", "@Dex who pays?", "@Priya make it a doc", "@Mara lunch?"):
        ask(page, text)
    audit(guest)
    say(page, "@Ingrid whom do I call?")
    expect(draft(page)).to_be_visible()
    audit(page)

    page.locator(".artifact-card").click()
    expect(page.locator(".artifact table")).to_be_visible()
    audit(page)
    press(page, "Backstage")
    page.locator(".backstage summary").first.click()
    audit(page)
    press(page, "Table")
    audit(page)
    press(page, "Close")
    press(page, "Invite")
    press(page, "Create a link")
    expect(page.get_by_label("Invite link")).to_have_count(2)
    audit(page)
    page.keyboard.press("Escape")
    choose(page, "Room menu", "Room settings")
    expect(page.get_by_label("Your situation")).to_be_visible()
    audit(page)


def test_on_a_phone_the_room_list_slides_in_and_enter_starts_a_line(visitors, room):
    page = visitors.owner(**PHONE)
    page.goto("/")
    expect(page.get_by_role("navigation")).to_be_hidden()
    button(page, "Rooms").tap()
    page.locator(f"a[href='{room}']").tap()
    expect(page.get_by_role("navigation")).to_be_hidden()
    composer(page).fill("@Anna should I rent?")
    composer(page).press("Enter")
    expect(composer(page)).to_have_value("@Anna should I rent?\n")
    button(page, "Send").tap()
    expect(replies(page)).to_be_in_viewport()


def test_the_keyboard_reaches_the_composer_the_bench_and_the_menus(page):
    expect(composer(page)).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Shift+Tab")
    expect(button(page, "Call on Zoë")).to_be_focused()
    page.keyboard.press("Enter")
    expect(composer(page)).to_have_value("@Zoë ")

    button(page, "Room menu").press("Enter")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("textbox", name="Your name")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(page, "Room menu")).to_be_focused()
    button(page, "Skip the room list").press("Enter")
    expect(composer(page)).to_be_focused()


def test_a_menu_closes_when_its_button_is_pressed_again(page):
    press(page, "Room menu")
    expect(page.get_by_role("menu")).to_be_visible()
    press(page, "Room menu")
    expect(page.get_by_role("menu")).to_have_count(0)


def test_the_language_follows_the_browser_and_choices_are_remembered(visitors):
    page = visitors.owner(locale="zh-CN", color_scheme="light")
    page.goto("/settings")
    expect(page.locator("html")).to_have_attribute("lang", "zh-CN")
    page.get_by_label("主题").select_option(label="深色")
    page.get_by_label("语言").select_option(label="English")
    expect(page.get_by_role("heading", name="Settings")).to_be_visible()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
