"""A meeting ends in a written answer, and its owner is heard."""

import asyncio
import json
import re
from collections import Counter

import pytest

from tertulia.formats.meeting import convening as meetings
from tertulia.material.documents.reading import text_document
from tertulia.models.base import Fault, ModelError
from tertulia.room.events import HumanSpoke
from tests.formats.meeting.conftest import idea
from tests.scripted import edits


async def test_the_verdict_comes_first_and_links_only_to_turns_that_were_heard(bench):
    bench.script(idea(0), "PASS", idea(1))
    bench.document = "# Do not ship\n\nIt loses jobs [T1, T2]. It leaks [T3]. It is slow [T99]."
    document = (await bench.meet(3))["document"]
    assert document.startswith("# Do not ship\n\nIt loses jobs. It leaks. It is slow.")
    assert document.index("ran out of turns") < document.index("Appendix")
    page = bench.room.export("html")
    links = set(re.findall(r'href="#(turn-\d+)"', page))
    assert links == {"turn-1", "turn-3"} and all(f'id="{each}"' in page for each in links)


async def test_the_moderator_answers_for_itself_before_it_reads_the_talk(bench):
    bench.script(idea(0), idea(1))
    await bench.meet(2)
    (draft,), (report,) = bench.drafts, bench.reports
    assert "kiosks" not in draft.user and bench.meeting.topic in draft.user
    assert "kiosks" in report.user and "My own answer." in report.user


async def test_a_request_for_the_document_rewrites_it_without_more_talk(bench, ideas):
    for turns in (3, 40):
        bench.script(next(ideas), next(ideas))
        await (meetings.resume(bench.room, turns) if bench.meeting else bench.meet(turns))
        before = await bench.sit()
        bench.script(rulings=[edits("write: As a decision record.")])
        bench.document = f"# Decision record {turns}"
        await meetings.resume(bench.room, steer="Make it a decision record.")
        after = await bench.sit()
        assert after["document"].startswith(bench.document)
        assert (after["turns"], after["ended"]) == (before["turns"], before["ended"])
        assert "- Make it a decision record." in bench.reports[-1].cue


async def test_a_failed_document_leaves_the_minutes_and_says_so(bench):
    bench.script(idea(0))
    bench.document = ModelError(Fault.NO_CREDIT, "No credit.")
    assert "kiosks" in (await bench.meet(2))["document"]
    assert "No credit. The minutes stand." in bench.room.state.turns[-1].notices[-1]
    bench.document = "# Ship it"
    await meetings.resume(bench.room)
    assert (await bench.sit())["document"].startswith("# Ship it")
    await meetings.resume(bench.room)
    await bench.sit()
    assert len(bench.reports) == 2


async def test_a_meeting_that_was_stopped_while_it_closed_closes_when_resumed(bench, model):
    def respond(request):
        if request.purpose == "report" and not stops:
            stops.append(bench.room.stop())
            return asyncio.CancelledError()
        return usual(request)

    stops, usual, model.respond = [], model.respond, respond
    bench.script(idea(0), idea(1))
    bench.document = "# Ship it"
    assert (await bench.meet(2))["ended"] == "stopped"
    await meetings.resume(bench.room)
    report = await bench.sit()
    assert (report["ended"], report["document"][:9]) == ("turn_limit", "# Ship it")


async def test_marks_may_be_ranges_and_are_not_looked_for_in_code(bench):
    bench.script(idea(0), idea(1))
    bench.document = "# Use `List[T1]`\n\n```\nMap[T1, T2]\n```\n\nIt leaks [T1-T3]."
    await bench.meet(2)
    assert bench.meeting.report.text == bench.document.replace(
        "[T1-T3]", r"\[[1](#turn-1), [2](#turn-2)\]"
    )


@pytest.mark.parametrize(
    ("sentence", "is_flagged"),
    [
        ('Section 2 says "{}".', True),
        ('We rely on "{}" (Security).', True),
        ('In design.md, "{}".', True),
        ('Add the line "{}".', False),
    ],
)
async def test_an_invented_quotation_in_the_document_is_flagged(bench, sentence, is_flagged):
    await bench.room.attachments.attach([(text_document("design.md", "It is a queue."), None)])
    bench.script(idea(0), idea(1))
    bench.document = "# No\n\n" + sentence.format("all passwords are salted and hashed twice")
    await bench.meet(2)
    assert any("in none of" in each for each in bench.room.state.turns[-1].notices) == is_flagged


async def test_money_is_kept_back_for_the_document(bench, model, ideas):
    model.price = 1e-6
    bench.script(then=ideas)
    await bench.room.change(budget=0.04)
    report = await bench.meet(200)
    assert (report["ended"], len(bench.reports)) == ("budget", 1)
    assert report["usage"]["cost"] <= 0.04 and "The budget ran out" in report["document"]
    await bench.room.change(budget=0.08)
    await meetings.resume(bench.room)
    assert (await bench.sit())["turns"] > report["turns"]


async def test_a_long_concern_keeps_its_remedy_and_the_line_that_it_names(bench):
    lines = "\n".join(f"The worker {n} retries each payment." for n in range(1, 80))
    await bench.room.attachments.attach([(text_document("plan.md", lines), None)])
    reasons = " ".join(f"Worker {n} can charge a customer twice in one night." for n in range(9))
    bench.script(f"Challenge: On line 52 retries lack a key. {reasons} Add an idempotency key.")
    document = (await bench.meet(2, "Review this plan."))["document"]
    assert "Add an idempotency key." in document and "plan.md, line 52" in document
    assert "Add an idempotency key." in bench.reports[0].cue
    assert bench.room.state.lines[2].trimmed


async def test_the_chairs_next_question_and_the_gravest_point_go_first(bench, ideas):
    rulings = [edits("next: What would it cost?", "grade O4: critical")]
    bench.script(*[next(ideas) for _ in range(6)], rulings=rulings)
    await bench.meet(15)
    cues = [request.cue for request in bench.expert_calls]
    assert [at for at, cue in enumerate(cues) if "asks: What would it cost?" in cue] == [5]
    assert "weighing O4" in next(cue for cue in cues if "The room is weighing" in cue)


async def test_an_expert_who_is_always_asked_does_not_take_over(bench):
    bench.script(then=(f"Question: Anna, {idea(n)[10:-1]}?" for n in range(99)))
    await bench.meet(20)
    goes = Counter(each.name for each in bench.meeting.contributions)
    assert len(goes) == 5 and max(goes.values()) <= 6


async def test_the_owner_can_overturn_a_settled_point_even_during_a_check_in(bench, model):
    stream = model.stream

    async def interrupted(request):
        if request.purpose == "moderator" and not bench.check_ins:
            await bench.room.log(HumanSpoke("me", "Mara", "Reject O1. The kiosks are gone."))
        async for chunk in stream(request):
            yield chunk

    model.stream = interrupted
    bench.script(idea(0), rulings=[edits("settle O1: Cheap."), edits("reject O1: They are gone.")])
    report = await bench.meet(1)
    assert "Mara: Reject O1." in bench.check_ins[1].cue
    assert (bench.meeting.minutes.items[1].status, report["settled"]) == ("rejected", [])
    assert "The kiosks are gone." in bench.reports[-1].cue


async def test_an_action_cites_the_turn_that_it_came_from_or_none(bench):
    actions = [{"verb": "action", "text": f"Do {turn}.", "turn": turn} for turn in (1, 2)]
    bench.script(idea(0), "PASS", idea(1), rulings=[json.dumps({"edits": actions})])
    document = (await bench.meet(3))["document"]
    assert "Do 1. (turn 1)\n" in document and "Do 2.\n" in document


async def test_failed_calls_use_no_turns(bench):
    failure = ModelError(Fault.REFUSED, "No.")
    bench.script(failure, idea(0), failure, idea(1))
    report = await bench.meet(2)
    assert (report["turns"], report["ended"], len(report["open"])) == (2, "turn_limit", 2)
