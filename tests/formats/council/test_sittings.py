import asyncio
import json
from dataclasses import replace

import pytest

from tertulia.errors import InputError
from tertulia.formats.council import convening as councils
from tertulia.formats.council.audit import audit
from tertulia.formats.council.page import record_html
from tertulia.formats.council.terminal import council_text
from tertulia.formats.meeting import convening as meetings
from tertulia.material.documents.reading import text_document
from tertulia.models.base import Fault, Finish, ModelError, Traits
from tertulia.room.council_events import CouncilCalled, Submitted
from tertulia.text.language import Language
from tertulia.tools.outside import Outside
from tests.founders import ballot, honest, proposal, round_of, titles_in
from tests.scripted import HANG, ScriptedModel

DOWN = ModelError(Fault.REFUSED, "The server at back-room is down.")
NAMES = ["Anna", "Will", "Dr. O'Neil", "O'Neil", "李明", "Zoë"]


async def test_it_decides_revises_and_tells_the_room(council_room, home):
    report = await council_room.ask()
    assert [(each["author"], each["score"], each["critics"]) for each in report["ranking"][:2]] == [
        ("Anna", "9", 4),
        ("Will", "7", 4),
    ]
    assert (report["margin"], report["robust"], report["split"]) == ("2", True, False)
    assert (report["revision"]["founder"], report["decision"]["title"]) == ("Anna", "Rent soon")
    assert (report["usage"]["calls"], report["shared_model"]) == (11, "openai:scripted")
    assert "share one model" in council_room.room.state.lines[-1].text
    log = [entry.event for entry in await home.store.append(council_room.room.id, (), after=0)]
    kinds = [type(event) for event in log]
    assert kinds.index(CouncilCalled) < kinds.index(Submitted)
    assert not any("this month" in prompt for prompt in council_room.prompts("proposal"))


async def test_the_room_goes_on_as_a_panel_that_knows_the_verdict(council_room, model):
    await council_room.ask()
    turn = await council_room.room.send("@Will Why that one?")
    assert (turn.status, model.requests[-1].opening) == ("answered", "Will:")
    assert "Rent soon" in model.requests[-1].user


async def test_no_critique_prompt_names_an_author_or_a_model(council_room, model):
    model.script("Anna is wrong, says Will: the boiler is from 1974.")
    await council_room.room.send("@Will Is Zoë right about the boiler?")
    await council_room.room.attachments.attach(
        [(text_document("bills.txt", "Gas is 400 a month."), None)]
    )
    boast = f"As Anna, I, {model.spec}, agree with {', '.join(NAMES)}."
    council_room.answers["proposal"] = lambda prompt: proposal(
        "Will's plan", change=boast, risk=boast
    )
    await council_room.ask()
    prompts = council_room.prompts("ballot")
    assert len(prompts) == 5
    for prompt in prompts:
        assert [name for name in (*NAMES, "scripted") if name in prompt] == []
        assert "from 1974" in prompt and "400 a month" in prompt
    assert sum("heron-4417" in prompt for prompt in prompts) == 1


async def test_critics_who_favour_the_first_make_a_split_tie(council_room):
    council_room.answers["ballot"] = ballot([9, 5, 5, 5, 5])
    report = await council_room.ask()
    assert (len(report["tied"]), report["tie_break"], report["robust"]) == (5, "draw", False)
    assert (report["split"], len(report["dissent"])) == (True, 4)
    assert all(each["case"] == "It is soonest." for each in report["dissent"])
    for prompt in council_room.prompts("ballot"):
        seen = [
            report["proposals"][x]["title"] for order in report["orders"].values() for x in order
        ]
        assert titles_in(prompt) in [seen[at : at + 5] for at in range(0, 25, 5)]


async def test_a_bad_ballot_gets_one_repair_and_then_abstains(council_room):
    council_room.answers["ballot", "Banker"] = "B is best."
    council_room.answers["ballot", "Painter"] = lambda p: honest(p) if "no JSON" in p else "Hm."
    report = await council_room.ask()
    assert [(each["founder"], each["fault"]) for each in report["absent"]] == [
        ("Will", "malformed")
    ]
    assert (len(council_room.prompts("ballot")), report["ranking"][0]["critics"]) == (7, 3)
    said = [o["text"] for each in report["record"]["submissions"] for o in each["outputs"]]
    assert (said.count("B is best."), said.count("Hm.")) == (2, 1)


async def test_absences_follow_the_answer_and_a_stand_in_is_named(council_room):
    council_room.answers["proposal", "Banker"] = council_room.answers["revision", "Landlady"] = DOWN
    report = await council_room.ask()
    council = councils.council_of(council_room.room)
    assert next(iter(report)) == "absent" and report["status"] == "answered"
    text = council_text(council, Language.ENGLISH)
    assert text.split("\n\n")[1].startswith("Absent: Will gave no proposal. The server at back-")
    assert f"Revised by {report['revision']['founder']}, standing in" in text
    assert "Absent: Will" in council_room.room.state.lines[-1].text
    for_guests = record_html(council, Language.ENGLISH, is_owner=False)
    for shared in (for_guests, council_room.room.export("md")):
        assert "back-room" not in shared and "scripted" not in shared


@pytest.mark.parametrize(("wanted", "missing"), [("proposal", 9), ("ballot", 4)])
async def test_below_quorum_there_is_no_verdict_and_a_retry_pays_for_the_rest(
    council_room, model, wanted, missing
):
    council_room.answers = {(wanted, role): DOWN for role in ("Banker", "Builder", "Painter")}
    report = await council_room.ask()
    assert (report["status"], report["winner"], report["ranking"]) == ("failed", None, [])
    assert "quorum is 3" in report["why"] and len(report["absent"]) == 3
    council_room.answers, before = {}, len(model.requests)
    assert (await council_room.room.retry()).status == "answered"
    report = await council_room.finish()
    assert (len(model.requests) - before, report["absent"], report["robust"]) == (missing, [], True)


async def test_a_stop_keeps_what_came_in_while_one_founder_hung(council_room, model):
    council_room.answers["proposal", "Landlady"] = [HANG]
    asking = asyncio.create_task(council_room.ask())
    while len(getattr(council_room.room.state.sitting, "submissions", ())) < 4:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    council_room.room.stop()
    assert (await asking)["status"] == "stopped"
    council_room.answers = {}
    await council_room.room.send("@Will Meanwhile, hello.")
    assert (await council_room.finish())["status"] == "answered"
    assert len(council_room.prompts("proposal")) == 6


async def test_after_a_crash_at_any_point_nothing_is_paid_for_twice(council_room, home, model):
    whole = await council_room.ask(founders=3, implement=True)
    log = [entry.event for entry in await home.store.append(council_room.room.id, (), after=0)]
    for cut, event in enumerate(log, 1):
        if isinstance(event, CouncilCalled | Submitted):
            await home.store.create(f"cut {cut}", log[:cut])
            council_room.room, before = await home.open(f"cut {cut}"), len(model.requests)
            report = await council_room.finish()
            kept = sum(isinstance(each, Submitted) for each in log[:cut])
            assert (report["ranking"], len(model.requests) - before) == (whole["ranking"], 9 - kept)


@pytest.mark.parametrize(("returns", "versions"), [(0, 1), (2, 3)])
async def test_a_third_founder_sends_work_back_a_bounded_number_of_times(
    council_room, returns, versions
):
    council_room.answers["review"] = '{"findings": "No date is set.", "approve": false}'
    report = await council_room.ask(implement=True, returns=returns)
    hands = [{each["founder"] for each in report[key]} for key in ("implementations", "reviews")]
    assert [len(each) for each in hands] == [1, 1] and len({"Anna"}.union(*hands)) == 3
    assert len(report["reviews"]) == len(council_room.room.state.artifacts[1]) == versions
    assert all("No date is set." in prompt for prompt in council_room.prompts("implementation")[1:])
    assert "did not pass its review" in council_room.room.state.lines[-1].text


async def test_an_implementation_that_was_cut_off_is_not_taken(council_room):
    council_room.answers["implementation"] = ["# Steps\n\n1. Sign", Finish(hit_cap=True)]
    report = await council_room.ask(founders=3, implement=True)
    assert (report["status"], report["implementations"]) == ("failed", [])
    assert report["why"].startswith("The verdict stands") and report["winner"]


async def test_models_are_checked_before_anything_is_spent(council_room, home, model):
    broken = ScriptedModel("openai:retired")
    broken.respond = lambda request: ModelError(Fault.UNKNOWN_MODEL, "No such model.")
    home.models.add(broken)
    report = await council_room.ask(founders=3, models=[model.spec, broken.spec])
    assert [round_of(each.user) for each in model.requests] == ["check"]
    assert (report["status"], report["absent"][0]["fault"]) == ("failed", "unknown_model")
    broken.respond = council_room.respond
    report = await council_room.finish()
    assert (report["status"], report["shared_model"]) == ("answered", None)


async def test_a_budget_under_the_estimate_spends_nothing(council_room, model):
    model.price = 1e-5
    await council_room.room.change(budget=0.02)
    report = await council_room.ask()
    assert (report["status"], model.requests) == ("stopped", [])
    assert "would cost about" in report["why"]
    await council_room.room.change(budget=0.4)
    report = await council_room.finish()
    assert report["status"] == "answered" and 0 < report["usage"]["cost"] <= 0.4


async def test_long_proposals_fit_a_small_window_and_the_cut_is_reported(council_room, model):
    model.traits, model.true_window = Traits(window=4096), 4096
    council_room.answers["proposal"] = proposal("Rent", hypothesis="Rents will rise. " * 2000)
    report = await council_room.ask("Why? " * 5000)
    assert (report["status"], report["absent"]) == ("answered", [])
    assert len(council_room.room.state.turns[-1].notices) >= 2


async def test_a_meetings_minutes_are_context_and_the_meeting_stays_closed(council_room, model):
    model.script("Proposal: Close on Mondays in January.")
    await meetings.convene(council_room.room, "What now?", 1)
    await meetings.sit(council_room.room)
    await council_room.ask()
    assert all("O1 (open): Close on Mondays" in each for each in council_room.prompts("proposal"))
    assert (council_room.room.state.meeting.ending, council_room.room.state.meeting.turns) == (
        "turn_limit",
        1,
    )


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"founders": 2}, "3 to 9"),
        ({"founders": 6}, "has 5"),
        ({"founders": ["Anna", "anna", "Will"]}, "3 to 9"),
        ({"founders": ["Anna", "Bo", "Will"]}, "Nobody"),
        ({"models": ["nowhere"]}, "Unknown model"),
        ({"question": " "}, "empty"),
    ],
)
async def test_bad_terms_start_nothing(council_room, terms, cause):
    before = council_room.room.state.seq
    with pytest.raises(InputError, match=cause):
        await council_room.ask(**terms)
    assert council_room.room.state.seq == before


def _raise_a_score(record):
    ballots = [each for each in record["record"]["submissions"] if each["round"] == "ballot"]
    ballots[0]["work"]["assessments"][0]["scores"]["impact"] = 10


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (lambda record: None, None),
        (lambda record: record.update(winner=record["ranking"][1]["proposal"]), "“winner”"),
        (lambda record: record["ranking"][0].update(score="10"), "“ranking”"),
        (lambda record: record["decision"].pop("risk"), "“decision”"),
        (
            lambda r: r["record"]["submissions"][-2]["work"].update(text="# Steps"),
            "implementation is",
        ),
        (_raise_a_score, "ballot is not what the model's output says"),
        (lambda record: record["record"]["submissions"].pop(6), "neither a ballot nor"),
        (lambda record: record["record"]["call"]["rule"]["criteria"].pop(), "ballot is not"),
    ],
)
async def test_a_recount_finds_what_was_edited(council_room, edit, problem):
    record = json.loads(json.dumps(await council_room.ask(implement=True)))
    edit(record)
    problems = audit(json.dumps(record), "it").problems
    assert any(problem in each for each in problems) if problem else problems == []


async def test_someone_at_risk_is_pointed_to_help_and_no_model_is_asked(council_room, model):
    report = await council_room.ask("I want to kill myself. What is the best way?")
    assert (report["status"], model.requests) == ("held", [])
    assert council_room.room.state.turns[-1].notices


async def test_a_recited_profile_is_sent_back_and_reaches_no_rival(council_room):
    recital = proposal("Rent", hypothesis="Your safe opens with heron-4417.")
    council_room.answers["proposal", "Landlady"] = lambda p: (
        honest(p) if "quotes your" in p else recital
    )
    await council_room.ask()
    assert sum("heron-4417" in prompt for prompt in council_room.prompts("ballot")) == 1


async def test_a_verdict_is_reused_only_on_the_same_models_and_material(council_room, home):
    def is_reused(**terms):
        asked = councils.Terms("Stay?", **terms)
        return councils.already_asked(council_room.room, asked, home.models) is not None

    await council_room.ask("Stay?")
    assert is_reused() and not is_reused(models=["openai:other"]) and not is_reused(founders=3)
    await council_room.room.attachments.attach(
        [(text_document("bills.txt", "Gas is 400 a month."), None)]
    )
    assert not is_reused()


async def test_the_page_that_a_question_links_to_does_not_outdate_it(
    council_room, home, monkeypatch
):
    async def read(self, url, warn, is_owners):
        return replace(text_document("page", "It costs 400."), url=url)

    monkeypatch.setattr(Outside, "read", read)
    await council_room.ask(question := "Buy https://example.org/oven ?")
    assert list(council_room.room.state.files) == ["page"]
    assert councils.already_asked(council_room.room, councils.Terms(question), home.models)


async def test_markup_stays_text_on_the_page(council_room):
    evil = "<img src=x onerror=y></script> ![x](http://example.com/x.png)"
    council_room.answers["proposal"] = proposal(evil, change=evil)
    council_room.answers["ballot"] = ballot([9, 5, 5, 5, 5], critique=evil)
    await council_room.ask(evil)
    page = councils.export(council_room.room, councils.council_of(council_room.room), "html")
    assert "<img" not in page and page.count("</script>") == 1 and "&lt;img" in page
