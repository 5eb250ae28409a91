"""Round the room: the list of rooms, and casts."""

import json

from playwright.sync_api import expect

from tests.interfaces.browser.visits import ask, button, choose, downloaded, new_room, press
from tests.scripted import personas


def test_rooms_are_searched_renamed_exported_and_deleted(page, served, model):
    new_room(served, name="Holiday")
    model.script("Mind the damp cellar.")
    ask(page, "@Anna should I rent?")
    sidebar = page.get_by_role("navigation")
    rooms = sidebar.get_by_role("listitem")
    expect(rooms).to_contain_text(["should I rent?", "Holiday"])
    sidebar.get_by_role("searchbox").fill("no such thing")
    expect(sidebar).to_contain_text("No room matches")
    sidebar.get_by_role("searchbox").fill("cellar")
    expect(rooms).to_contain_text(["should I rent?"])
    sidebar.get_by_role("searchbox").fill("")

    choose(page, "Room menu", "Rename room")
    page.get_by_label("Room name").fill("Holiday")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Holiday")
    page.get_by_label("Room name").fill("Shop")
    page.keyboard.press("Enter")
    expect(page).to_have_title("Shop · Tertulia")

    export = downloaded(page, lambda: choose(page, "More for Shop", "Export as JSON Lines"))
    assert [json.loads(line)["author"] for line in export.splitlines()] == ["Sam", "Anna"]

    choose(page, "More for Shop", "Delete")
    press(page.get_by_role("dialog"), "Delete")
    expect(button(page, "Open the room")).to_be_visible()
    expect(rooms).to_have_count(1)


def test_a_built_in_cast_is_edited_into_a_copy_that_can_be_seated(visitors, served):
    page = visitors.owner()
    page.goto("/casts")
    page.get_by_role("link", name="Founders’ board").click()
    sheet = page.locator(".persona-sheet").first
    expect(sheet.locator(".public").get_by_label("Name")).to_have_value("Marguerite")
    sheet.locator(".private").get_by_label("What it believes").fill("Go big.\n\nGo now.")
    sheet.get_by_label("Name").fill("Otis")
    press(page, "Save a copy")
    expect(page.get_by_role("alert")).to_contain_text("Otis")

    page.once("dialog", lambda question: question.dismiss())
    page.get_by_role("link", name="Settings").click()
    sheet.get_by_label("Name").fill("Margo")
    press(page, "Remove Dex")
    press(page, "Save a copy")
    expect(page.get_by_role("heading", name="my-founders")).to_be_visible()
    personas = served.owner.get("/api/casts/my-founders").json()["personas"]
    assert [persona["name"] for persona in personas] == ["Margo", "Otis", "Priya", "Ingrid"]
    assert personas[0]["positions"] == ["Go big.", "Go now."]

    page.get_by_role("link", name="Start a room").click()
    press(page, "Open the room")
    expect(button(page, "Call on Margo")).to_be_visible()


def test_a_cast_is_drafted_cannot_overwrite_another_and_can_be_deleted(visitors, model):
    model.script(personas("Berta"))
    page = visitors.owner()
    page.goto("/casts")
    press(page, "Draft from a description")
    page.get_by_label("Who do you need?").fill("Someone who knows bread")
    page.get_by_label("How many voices").fill("1")
    press(page, "Draft")
    expect(page.get_by_label("Who it is")).to_have_value("You rise early.")
    page.get_by_label("Cast name").fill("test")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("already a cast called “test”")
    page.get_by_label("Cast name").fill("面包 房")
    press(page, "Save")
    expect(page.get_by_role("heading", name="面包 房")).to_be_visible()
    press(page, "Delete")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.get_by_role("link", name="test")).to_be_visible()
    expect(page.get_by_role("link", name="面包 房")).to_have_count(0)
