"""What sits beside the talk: dials, files, artifacts, backstage and the room's settings."""

from playwright.sync_api import expect

from tests.interfaces.browser.visits import (
    ask,
    attach,
    button,
    choose,
    clipboard,
    downloaded,
    enter,
    new_room,
    press,
    speakers,
)

DROP = """(zone, [name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    zone.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def test_a_dial_follows_the_producer_until_touched_and_can_be_handed_back(page):
    dial = page.get_by_role("group", name="Challenge")
    slider = dial.get_by_role("slider")
    ask(page, "@Anna stop comforting me. Is the plan any good?")
    expect(slider).to_have_attribute("aria-valuetext", "4 of 4, automatic")
    slider.press("Home")
    expect(slider).to_have_attribute("aria-valuetext", "0 of 4")
    ask(page, "@Anna and the budget?")
    expect(slider).to_have_value("0")
    press(dial, "The producer would raise it to 4")
    expect(slider).to_have_value("4")
    expect(dial).not_to_contain_text("would raise")
    press(dial, "Back to auto")
    expect(slider).to_have_attribute("aria-valuetext", "4 of 4, automatic")


def test_files_are_attached_by_button_or_drop_and_a_bad_one_is_refused(page, model):
    files = page.get_by_role("list", name="Attached files").get_by_role("listitem")
    attach(page, "lease.txt", b"The rent is 900 a month.")
    expect(files).to_have_text(["lease.txt"])
    page.locator(".transcript").evaluate(DROP, ["survey.md", "The roof leaks."])
    expect(files).to_have_text(["lease.txt", "survey.md"])
    press(page, "Remove lease.txt")
    attach(page, "broken.pdf", b"%PDF-1.4 and nothing more")
    expect(page.get_by_role("alert")).to_contain_text("broken.pdf")
    expect(files).to_have_text(["survey.md"])
    ask(page, "@Anna what about the roof?")
    prompt = model.requests[-1].system + model.requests[-1].user
    assert "The roof leaks." in prompt
    assert "900 a month" not in prompt


def test_an_artifact_has_versions_that_can_be_copied_and_downloaded(page, model):
    first, second = "# Lease plan\n\nAsk for **two** years.", "# Lease plan\n\nOffer 900 a month."
    model.script(first, second)
    pane = page.get_by_role("complementary")
    ask(page, "@Anna make it a doc")
    expect(pane.locator(".prose strong")).to_have_text("two")
    ask(page, "add the price")
    expect(pane.locator(".prose")).to_contain_text("Offer 900 a month.")
    assert downloaded(page, lambda: press(pane, "Download")).strip() == second
    pane.get_by_label("Version").select_option("1")
    expect(pane.locator(".prose")).to_contain_text("Ask for two years.")
    press(pane, "Copy")
    assert clipboard(page).strip() == first


def test_backstage_explains_any_turn_and_shows_what_a_seat_was_sent(page):
    backstage = page.locator(".backstage")
    ask(page, "@Anna should I rent?")
    ask(page, "@Will should I borrow?")
    press(page, "Why this?")
    expect(backstage).to_contain_text("You asked Will.")
    backstage.locator("summary", has_text="Anna").click()
    expect(backstage.get_by_text("heron-4417")).to_be_visible()
    choose(page, "More", "Why this?", within=page.locator(".message.persona").first)
    expect(backstage).to_contain_text("You asked Anna.")


def test_backstage_shows_the_confer_and_the_transcript_does_not(visitors, served, model):
    room = new_room(served)
    served.owner.patch(f"/api{room}", json={"writer": "ensemble"}).raise_for_status()
    page = enter(visitors.owner(), room)
    model.script(
        "<confer>Anna takes the rent.</confer>"
        '<say name="Anna">Too dear.</say><say name="Will">Borrow less.</say>'
    )
    ask(page, "@Anna @Will should I sign?")
    press(page, "Backstage")
    expect(page.locator(".backstage")).to_contain_text("Anna takes the rent.")
    expect(page.locator(".transcript")).not_to_contain_text("takes the rent")


def test_room_settings_refuse_a_bad_model_and_keep_what_was_typed(page, model):
    choose(page, "Room menu", "Room settings")
    page.get_by_label("Your situation").fill("I run a small bakery.")
    page.get_by_label("Model", exact=True).fill("nonsense")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("nonsense")
    page.get_by_label("Model", exact=True).fill(model.spec)
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_have_count(0)
    ask(page, "@Anna should I rent?")
    assert "I run a small bakery." in model.requests[0].system + model.requests[0].user


def test_a_file_can_be_given_to_one_persona(page, model):
    with page.expect_file_chooser() as chooser:
        choose(page, "More for Will", "Give a file to Will only")
    chooser.value.set_files({"name": "debts.txt", "mimeType": "text/plain", "buffer": b"I owe Bo."})
    expect(page.get_by_role("list", name="Attached files")).to_contain_text("Will only")
    ask(page, "@Anna what do I owe?")
    ask(page, "@Will what do I owe?")
    assert ["I owe Bo." in each.system + each.user for each in model.requests] == [False, True]


def test_a_voice_can_join_and_another_leave(page):
    press(page, "Add a voice")
    choice = page.get_by_label("Who should join?")
    choice.select_option(choice.locator("option", has_text="Otis").get_attribute("value"))
    press(page, "Add")
    choose(page, "More for Anna", "Leave the room")
    expect(button(page, "Call on Anna")).to_have_count(0)
    ask(page, "@Otis what would it cost?")
    expect(speakers(page)).to_have_text(["Otis"])
