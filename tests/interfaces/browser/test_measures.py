"""Reviews, blind judging and memory."""

import json

from playwright.sync_api import expect

from tertulia.evaluation.ab import comparisons
from tertulia.models.budget import Budget
from tertulia.room.signals import unwatched
from tests.interfaces.browser.test_look import audit
from tests.interfaces.browser.visits import ask, button, press


def test_a_room_and_a_file_are_reviewed(page, room):
    ask(page, "Rent or buy?")
    page.goto(f"{room}/review")
    expect(page.get_by_text("Length spread")).to_be_visible()
    audit(page)
    page.goto("/measure")
    wall = json.dumps({"author": "<b>Eve</b>", "text": "word " * 200}).encode()
    with page.expect_file_chooser() as chooser:
        press(page, "Choose a file")
    chooser.value.set_files({"name": "t.jsonl", "mimeType": "text/plain", "buffer": wall})
    expect(page.get_by_role("cell", name="<b>Eve</b>")).to_be_visible()


def test_a_person_judges_pairs_blind(page, served):
    ask(page, "Rent or buy?")
    ask(page, "And the garage?")

    async def compare(home):
        cases = await comparisons.cases_in(home, [comparisons.Source((await home.rooms())[0].name)])
        arms = {"producer": "off"}, {"producer": "rules"}
        study = await comparisons.begin(home, "fence", arms, cases)
        await comparisons.Comparison(home, study, Budget(None, unwatched)).run(cases, 2, None)

    served.run(compare(served.home))
    page.goto("/measure")
    expect(page.get_by_text("Judge these blind")).to_be_visible()
    expect(page.get_by_role("cell", name="Speakers")).to_be_hidden()
    page.get_by_text("Judge these blind").click()
    expect(page.get_by_text("The first is better")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("producer=")
    audit(page)
    button(page, "The first is better").dblclick(delay=200)
    expect(page.get_by_text("1 to go")).to_be_visible()
    press(page, "Undo my last vote")
    expect(page.get_by_text("2 to go")).to_be_visible()
    press(page, "The second is better")
    expect(page.get_by_text("1 to go")).to_be_visible()
    press(page, "About the same")
    expect(page.get_by_text("You have judged every pair.")).to_be_visible()
    expect(page.get_by_role("cell", name="Win rate (person)")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("there is no win rate")


def test_memory_is_edited_and_erased(page, served):
    page.goto("/settings")
    page.get_by_label("Facts").fill("I keep alpacas.")
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        press(page, "Keep these")
    page.reload()
    expect(page.get_by_label("Facts")).to_have_value("I keep alpacas.")
    press(page, "Forget everything")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.get_by_label("Facts")).to_have_value("")
