"""Markup in any field stays text."""

from playwright.sync_api import expect

from tertulia.models.base import Fault, ModelError
from tests.interfaces.browser.visits import (
    ask,
    attach,
    composer,
    enter,
    new_room,
    press,
    replies,
    said,
)

PLANTED = "[data-planted], img:not([src='/static/mark.svg']), a[href^='javascript']"


def marked(label):
    return f"{label}<img data-planted>&amp;"


def expect_as_text(scope, *labels):
    for label in labels:
        expect(scope).to_contain_text(marked(label))
    expect(scope.page.locator(PLANTED)).to_have_count(0)


def test_markup_stays_text_wherever_it_is_shown(visitors, served, model):
    persona = {"name": marked("Name"), "card": marked("Card"), "profile": marked("Profile")}
    cast = {"style": "advice", "examples": [marked("Example")], "personas": [persona]}
    served.owner.put("/api/casts/marked", json=cast).raise_for_status()
    room = new_room(
        served, cast="marked", name=marked("Room"), you=marked("Owner"), brief=marked("Brief")
    )
    page = enter(visitors.owner(), room)
    body = page.locator("body")
    expect_as_text(body, "Name", "Card", "Example", "Room", "Owner")
    attach(page, marked("File"), b"Nothing much.")
    composer(page).fill("@")
    expect_as_text(page.get_by_role("listbox"), "Name", "Card")
    expect_as_text(page.locator(".files"), "File")

    tag = "<script data-planted>console.error(1)</script>"
    links = "![x](/static/other.png) [y](javascript:console.error(1))"
    model.script(f"Use {tag} and {links} here.", f"# Plan {tag}\n\n{links}")
    ask(page, f"What of {tag} and {links}?")
    expect(said(page)).to_contain_text(tag)
    expect(replies(page)).to_contain_text(tag)
    ask(page, "make it a doc")
    expect(page.locator(".artifact .prose")).to_contain_text(tag)
    expect_as_text(body, "Name")
    model.script(ModelError(Fault.REFUSED, marked("Fault")))
    ask(page, "And then?")
    press(page, "Backstage")
    expect_as_text(body, "Fault", "Profile", "Brief")

    guest = visitors.guest(room, marked("Guest"))
    expect_as_text(guest.locator("body"), "Room", "Name", "Owner", "Guest", "File")
    press(page, "Invite")
    expect_as_text(page.get_by_role("dialog"), "Guest")
    stranger = visitors.stranger()
    stranger.goto(page.get_by_label("Invite link").input_value())
    expect_as_text(stranger.locator("body"), "Room", "Name")

    for path in ("/", "/casts", "/casts/marked"):
        page.goto(path)
        expect_as_text(page.get_by_role("main"), "Name")
    expect(page.get_by_label("Who it is")).to_have_value(marked("Profile"))


def test_formulas_are_drawn(page, model):
    aligned = r"$$\begin{aligned}a&=\frac{1}{2}\\b&=\sqrt{x^2+1}\end{aligned}$$"
    table = "| a | b |\n|-|-|\n| 1<br>2 | $5 to $9 |"
    ask(page, f"costs 3*4*5, so \\(x_1\\)\n\\[\nm\n=\np - c\n\\]\n{aligned}\n\n{table}")
    expect(page.locator(".own math")).to_have_count(3)
    expect(page.locator(".own .prose")).to_contain_text("costs 3*4*5")
