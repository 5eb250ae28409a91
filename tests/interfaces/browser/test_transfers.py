"""Cards and transcripts, brought in through the browser."""

from playwright.sync_api import expect

from tests.exchange.test_cards import FILES
from tests.exchange.test_histories import MANY, zipped
from tests.interfaces.browser.visits import ask, enter, new_room, press, replies


def upload(page, button, name, content):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})


def test_a_card_is_imported_edited_and_seated_with_its_picture(page, served, visitors):
    page.goto("/casts")
    upload(page, "Import character cards", "zoe.png", FILES["text"])
    expect(page.get_by_label("Greeting")).to_have_value("Wipe your boots, {{user}}.")
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.get_by_role("button", name="Save").click()
    assert served.owner.get("/api/casts/zoë").json()["personas"][0]["lore"]
    guest = visitors.guest(new_room(served, cast="zoë"), "Tom")
    expect(replies(guest)).to_have_text(["Wipe your boots, Sam."])
    expect(face := guest.locator(".message .monogram img")).to_have_js_property("naturalWidth", 400)
    assert b"hara" not in guest.request.get(face.get_attribute("src")).body()


def test_one_conversation_of_an_export_is_chosen(page):
    upload(page, "Import", "export.zip", zipped({"conversations.json": MANY}))
    expect(dialog := page.get_by_role("dialog")).to_contain_text("2. “Hire twice”")
    dialog.get_by_label("Choose one by its number").fill("twice")
    dialog.get_by_role("button", name="Import").click()
    expect(replies(page)).to_have_text(["Yes."])


def test_a_transcript_becomes_a_room(page):
    upload(page, "Import", "t.txt", b"User: Tea?\nAnn: Yes.\nUser: Milk?\nAnn: No.")
    expect(replies(page)).to_have_count(2)
    ask(enter(page, page.url), "Sugar?")
    expect(replies(page)).to_have_count(3)
