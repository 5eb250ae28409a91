"""One person in a room: asking, steering, and never being left with a blank."""

from threading import Event

from playwright.sync_api import expect

from tertulia.models.base import Fault, ModelError
from tests.interfaces.browser.visits import (
    END,
    ask,
    button,
    choose,
    clipboard,
    composer,
    draft,
    press,
    replies,
    said,
    say,
    speakers,
)
from tests.scripted import HANG

OPENING = "Rents on that street have doubled. The bakery next door closed within a year of it"


def test_a_reply_is_seen_thinking_then_speaking_and_is_announced_only_when_whole(page, model):
    begin, finish = Event(), Event()
    model.script([begin, OPENING, finish, ".", *END])
    say(page, "@Anna should I sign the lease?")
    expect(page.locator(".message[data-live=thinking]")).to_contain_text("Anna")
    begin.set()
    expect(draft(page)).to_contain_text("Rents on that street")
    expect(button(page, "Call on Anna")).to_have_attribute("data-state", "speaking")
    expect(page.locator("#announcer")).not_to_contain_text("Rents")
    finish.set()
    expect(replies(page)).to_have_text([OPENING + "."])
    expect(page.locator("[data-live]")).to_have_count(0)
    expect(page.locator("#announcer p", has_text="Rents")).to_have_text([f"Anna: {OPENING}."])


def test_markdown_is_rendered_and_copying_gives_the_source(page, model):
    source = "**$40** or $55? Use List<Order>, a_b_c and <b>this</b>\n\n```py\nprint(1 < 2)"
    model.script("Take the *cheaper* one.")
    ask(page, f"@Anna {source}")
    own = page.locator(".message.own")
    expect(own.locator(".prose strong")).to_have_text("$40")
    expect(own).to_contain_text("$40 or $55? Use List<Order>, a_b_c and <b>this</b>")
    expect(replies(page).locator("em")).to_have_text("cheaper")
    press(own, "Copy")
    assert clipboard(page) == f"@Anna {source}"
    press(own, "Copy code")
    assert clipboard(page).strip() == "print(1 < 2)"


def test_the_picker_completes_a_name_by_keyboard_or_by_click(page):
    options = page.get_by_role("listbox").get_by_role("option")
    composer(page).press_sequentially("a@")
    expect(options).to_have_count(0)
    composer(page).fill("Well, @zoe")
    expect(options).to_have_count(1)
    composer(page).press("Enter")
    expect(composer(page)).to_have_value("Well, @Zoë ")
    composer(page).press_sequentially("@")
    composer(page).press("ArrowDown")
    composer(page).press("Tab")
    composer(page).press_sequentially("@doc")
    options.click()
    expect(composer(page)).to_have_value("Well, @Zoë @Will @Dr. O'Neil ")
    expect(page.locator(".message")).to_have_count(0)


def test_enter_that_confirms_an_input_method_neither_sends_nor_picks(page):
    def confirm_candidate(field):
        field.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
        field.dispatch_event("compositionend")
        field.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})

    for text in ("你好", "请问@李"):
        composer(page).fill(text)
        confirm_candidate(composer(page))
        expect(composer(page)).to_have_value(text)
    expect(page.get_by_role("listbox")).to_contain_text("李明")
    composer(page).fill("一")
    composer(page).press("Shift+Enter")
    expect(composer(page)).to_have_value("一\n")
    expect(page.locator(".message")).to_have_count(0)

    choose(page, "Room menu", "Rename room")
    would_submit = """field => field.dispatchEvent(
        new KeyboardEvent("keydown", {key: "Enter", keyCode: 229, bubbles: true, cancelable: true})
    )"""
    assert not page.get_by_label("Room name").evaluate(would_submit)


def test_stopping_keeps_whole_sentences_and_offers_a_retry(page, model):
    model.script([OPENING, HANG], "Walk away from it.")
    say(page, "@Anna should I sign?")
    expect(draft(page)).to_be_visible()
    press(page, "Stop")
    expect(page.locator("[data-outcome=stopped]")).to_contain_text("You stopped this turn.")
    expect(replies(page)).to_have_text(["Rents on that street have doubled."])
    press(page, "Try again")
    expect(replies(page).last).to_have_text("Walk away from it.")


def test_a_failure_gives_its_cause_and_a_retry(page, model):
    model.script(ModelError(Fault.NO_CREDIT, "The account has no credit."), "Paid up, so yes.")
    ask(page, "@Will can I borrow?")
    page.reload()
    expect(page.locator("[data-outcome=failed]")).to_be_visible()
    expect(page.locator(".failure", has_text="The account has no credit.")).to_have_count(1)
    press(page, "Try again")
    expect(replies(page)).to_have_text(["Paid up, so yes."])
    expect(button(page, "Try again")).to_have_count(0)


def test_a_persona_with_nothing_to_add_is_seen_to_pass(page, model):
    model.respond = lambda request: "The rent is far too high for a shop of that size."
    page.get_by_role("slider", name="Debate").fill("4")
    expect(button(page, "Back to auto")).to_be_visible()
    ask(page, "What do you make of the lease?")
    expect(replies(page)).to_have_count(1)
    expect(page.locator(".pass").first).to_contain_text("had nothing to add.")


def test_regenerating_and_editing_replace_the_last_turn(page, model):
    model.script("Sign it today.", "Haggle first.", "Buying ties up cash.")
    ask(page, "@Anna should I rent?")
    press(page, "Regenerate")
    expect(replies(page)).to_have_text(["Haggle first."])
    composer(page).press("ArrowUp")
    editor = page.get_by_label("Edit your message")
    expect(editor).to_have_value("@Anna should I rent?")
    editor.fill("")
    editor.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("empty")
    editor.fill("@Anna should I buy?")
    editor.press("Enter")
    expect(replies(page)).to_have_text(["Buying ties up cash."])
    expect(said(page)).to_have_text(["@Anna should I buy?"])


def test_a_branch_is_a_new_room_that_ends_at_the_chosen_message(page, model, room):
    model.script("Sign it today.", "Loans are dear.")
    ask(page, "@Anna should I rent?")
    ask(page, "@Will should I borrow?")
    choose(page, "More", "Branch from here", within=page.locator(".message.persona").first)
    expect(replies(page)).to_have_text(["Sign it today."])
    assert not page.url.endswith(room)
    page.go_back()
    expect(replies(page)).to_have_text(["Sign it today.", "Loans are dear."])


def test_going_on_calling_on_and_letting_them_continue(page, model):
    rambling = " ".join(f"Clause {number} needs a careful look." for number in range(30))
    model.script(rambling, "Last comes the deposit.", "Mornings there are dark.")
    ask(page, "@Anna what is in the lease?")
    press(page, "Go on")
    expect(replies(page).last).to_have_text("Last comes the deposit.")
    expect(button(page, "Call on Zoë")).to_have_attribute("data-state", "benched")
    press(page, "Call on Zoë")
    expect(speakers(page)).to_have_text(["Anna", "Anna", "Zoë"])
    colours = speakers(page).evaluate_all("names => names.map(n => getComputedStyle(n).color)")
    assert colours[0] == colours[1] != colours[2]
    press(page, "Let them continue")
    expect(speakers(page).nth(3)).to_be_visible()
    expect(said(page)).to_have_count(2)


def test_asking_a_muted_persona_is_held_with_the_reason(page, model):
    model.script("Back again.")
    press(page, "Mute Will")
    expect(button(page, "Call on Will")).to_have_attribute("data-state", "muted")
    ask(page, "@Will can I borrow?")
    expect(page.locator("[data-outcome=held]")).to_contain_text("muted")
    press(page, "Unmute Will")
    expect(button(page, "Mute Will")).to_be_focused()
    press(page, "Try again")
    expect(replies(page)).to_have_text(["Back again."])


def test_ratings_and_the_cost_outlast_a_reload(page, model):
    model.price = 0.001
    model.script(["Sign it today.", *END])
    ask(page, "@Anna should I rent?")
    press(page, "Good reply")
    press(page, "That helped")
    expect(button(page, "That helped")).to_have_attribute("aria-pressed", "true")
    page.reload()
    expect(page.locator(".room-bar")).to_contain_text("$0.11")
    for name in ("Good reply", "That helped"):
        expect(button(page, name)).to_have_attribute("aria-pressed", "true")
        press(page, name)
        expect(button(page, name)).to_have_attribute("aria-pressed", "false")
