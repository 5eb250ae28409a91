"""The answer takes the best of all, and a verdict can be questioned and followed up."""

import json

import pytest

from tertulia.formats.council import convening as councils
from tertulia.formats.council.audit import audit
from tertulia.formats.council.terminal import council_text
from tests.formats.council.conftest import QUESTION
from tests.founders import proposal, titles_in

ANSWER = {
    "recommendation": "Rent, after a paid pilot.",
    "agreed": "Cash is short.",
    "split": "Will would borrow.",
    "unique": "Only 李明 saw the roof.",
}


@pytest.fixture
def council_room(council_room):
    council_room.answers["revision"] = proposal("Rent soon", accepted="Will's pilot.", **ANSWER)
    return council_room


async def test_the_revision_sees_all_and_the_result_opens_with_the_recommendation(council_room):
    report = await council_room.ask()
    (prompt,) = council_room.prompts("revision")
    assert titles_in(prompt) == ["Rent", "Borrow", "Rest", "Mend", "Wait"]
    assert prompt.count("- Fair.") == 20 and "by Will" in prompt
    assert report["answer"] == ANSWER
    council = councils.council_of(council_room.room)
    for text in (council_room.room.state.lines[-1].text, council_text(council, "en")):
        places = [text.index(each) for each in (*ANSWER.values(), "wins")]
        assert places == sorted(places)
    assert "Borrow this month." in council_text(council, "en", is_whole=True)

    assert audit(json.dumps(report), "It").problems == []
    report["record"]["submissions"][-1]["work"]["synthesis"]["recommendation"] = "Sell."
    assert audit(json.dumps(report), "It").problems


async def test_follow_ups_go_to_those_who_sat_with_the_whole_record(council_room, model):
    await council_room.ask(founders=3)
    model.respond = lambda request: f"Reason number {len(model.requests)} is mine."
    await council_room.room.change(attendance="everyone")
    turn = await council_room.room.send("Why did the others lose?")
    assert {line.name for line in turn.replies} <= {"Anna", "Will", "Dr. O'Neil"}
    assert "Borrow this month." in model.requests[-1].user and "Fair." in model.requests[-1].user
    assert (await council_room.room.send("@Zoë and you?")).replies[0].name == "Zoë"


async def test_a_verdict_is_implemented_afterwards_with_no_new_vote(council_room, home):
    room, before = council_room.room, await council_room.ask()
    await councils.take_up(room, councils.Terms("", implement=True), home.models)
    after = await council_room.finish()
    assert (after["ranking"], after["usage"]["calls"]) == (before["ranking"], 13)
    assert after["reviews"][0]["approved"] and audit(json.dumps(after), "It").problems == []
    assert sum(ANSWER["recommendation"] in line.text for line in room.state.lines) == 1


async def test_new_facts_reopen_it_as_a_new_round(council_room, home):
    room = council_room.room
    await council_room.ask(founders=["Will", "Zoë", "Anna"], criteria="impact=3/2, risk")
    first = councils.council_of(room)
    second = await councils.take_up(room, councils.reopened(first, "Rents doubled."), home.models)
    await council_room.finish()
    assert (second.number, second.names, second.call.rule) == (2, first.names, first.call.rule)
    prompt = council_room.prompts("proposal")[-1]
    assert QUESTION in prompt and "New facts:\nRents doubled." in prompt
