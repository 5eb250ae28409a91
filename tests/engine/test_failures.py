from pathlib import Path

import pytest

from tertulia.engine.home import Home
from tertulia.models.base import Fault, Finish, ModelError, Usage
from tertulia.room.events import SeatFailed
from tertulia.room.signals import Notice
from tests.provider_server import HANG as HUNG
from tests.provider_server import Reply
from tests.scripted import CAST, ScriptedModel

ALL = "@Anna @Will @doc what now?"


def texts(turn):
    return [line.text for line in turn.replies]


@pytest.mark.parametrize("error", [ModelError(Fault.REFUSED, "No."), KeyError("bug")])
async def test_one_failed_seat_does_not_silence_the_others(room, model, error):
    model.script(error)
    turn = await room.send(ALL)
    assert (turn.status, len(turn.replies)) == ("answered", 2)
    assert [seat.name for seat in turn.failures] == ["Anna"]


async def test_no_credit_is_told_once_and_pauses_only_that_key(home, model, cast_file):
    Path(cast_file).write_text(CAST.replace('"Will"', '"Will"\nmodel = "ollama:own"'), "utf-8")  # noqa: ASYNC240
    home.models.add(ScriptedModel("ollama:own"))
    room = await home.enter(None, cast_file, model=model.spec)
    model.respond = lambda request: ModelError(Fault.NO_CREDIT, "Add credit.")
    seen = []
    turn = await room.send(ALL, show=seen.append)
    assert len(model.requests) == 1
    assert [line.name for line in turn.replies] == ["Will"]
    assert [s.text for s in seen if isinstance(s, Notice)] == ["Anna could not answer. Add credit."]


@pytest.mark.parametrize(
    ("error", "calls"),
    [
        (ModelError(Fault.RATE_LIMIT, "Slow down.", retryable=True, wait=0), 3),
        (ModelError(Fault.RATE_LIMIT, "Tomorrow.", retryable=True, wait=3600), 1),
        (ModelError(Fault.BAD_KEY, "Bad key."), 1),
        (ModelError(Fault.OVERFLOW, "Too long.", window=4096), 2),
    ],
)
async def test_only_what_can_succeed_is_retried(room, model, error, calls):
    model.respond = lambda request: error
    turn = await room.send("@Anna well?")
    assert (turn.status, len(model.requests)) == ("failed", calls)
    assert turn.failures[0].message == str(error)
    assert room.state.windows == {}


async def test_a_failed_turn_keeps_the_message_and_can_be_retried(room, model):
    model.script(ModelError(Fault.BAD_KEY, "Bad key."))
    assert (await room.send("@Anna rent or buy?")).status == "failed"
    turn = await room.retry()
    assert [line.name for line in turn.replies] == ["Anna"]
    assert model.requests[-1].shared == ("User: @Anna rent or buy?\n\n",)


async def test_a_cut_stream_is_never_stored_but_is_paid_for(room, model):
    model.script(["Half a thought. And th"], "A whole one.")
    turn = await room.send("@Anna tell me all of it")
    assert (texts(turn), turn.spending.calls) == (["A whole one."], 2)
    model.respond = lambda request: ["And th"]
    assert [seat.fault for seat in (await room.send("@Anna again")).failures] == ["cut"]


@pytest.mark.parametrize("empty", ["", "\n", "Anna:", ["<think>Hm", Finish(hit_cap=True)]])
async def test_an_empty_reply_gets_one_adjusted_retry(room, model, empty):
    model.respond = lambda request: empty
    turn = await room.send("@Anna well?")
    first, second = model.requests
    assert first.cue != second.cue
    assert (turn.status, turn.failures[0].fault, len(room.state.lines)) == ("failed", "empty", 1)


async def test_a_reply_that_hits_the_token_cap_ends_at_a_sentence(room, model):
    model.script(["Rent it. Beca", Finish(hit_cap=True)])
    (reply,) = (await room.send("@Anna rent or buy, and why?")).replies
    assert (reply.text, reply.trimmed) == ("Rent it.", True)


@pytest.mark.parametrize("budget", [0, 0.001, 0.003, 0.02])
async def test_the_budget_is_never_overspent(home, model, budget):
    model.price = 1e-6
    model.respond = lambda r: ["As long as may be.", Usage(300, model.output_cap(r)), Finish()]
    room = await home.enter(model=model.spec, budget=budget)
    while (turn := await room.send("Again?")).status == "answered":
        pass
    assert turn.status == "stopped"
    assert "--budget" in turn.why
    assert budget - 0.0015 < room.state.spending.cost <= budget
    room = await home.enter(room.name, budget=1.0)
    assert (await room.retry()).status == "answered"


async def test_an_unknown_price_is_not_zero(home, room, model):
    assert (await room.send("Hello")).spending.cost is None
    turn = await (await home.enter("test", budget=5.0)).send("Hello")
    assert (turn.status, turn.spending.calls) == ("stopped", 0)
    assert "price of openai:scripted is unknown" in turn.why


async def test_a_stream_that_is_always_cut_is_shown_once_and_its_sentences_kept(room, model):
    model.respond = lambda request: [f"Try number {len(model.requests)} is whole. And th"]
    shown = []
    turn = await room.send("@Anna tell me all of it", show=shown.append)
    assert [(line.text, line.trimmed) for line in turn.replies] == [
        ("Try number 1 is whole.", True)
    ]
    assert "number 2" not in repr(shown)


async def test_a_new_document_that_is_always_cut_is_kept(room, model):
    model.respond = lambda request: ['<document title="Plan">\n' + "A step to take.\n" * 9]
    turn = await room.send("@Anna make it a doc")
    assert [each.text.count("step") for each in turn.artifacts] == [9]


@pytest.mark.parametrize("message", ["@all well?", "We have run the shop for six years now. " * 9])
async def test_a_hung_provider_is_called_slow_and_waited_for_once(provider, monkeypatch, message):
    monkeypatch.setenv("TERTULIA_TIMEOUT", "0.5")
    provider.respond = lambda seen: Reply([HUNG])
    async with Home() as home:
        room, shown = await home.enter(producer="local"), []
        turn = await room.send(message, show=shown.append)
    assert turn.status == "failed"
    assert len(provider.requests) == (len(turn.staging.conferring) or 1)
    assert "slow to answer" in repr(shown)
    assert sum(isinstance(each.event, SeatFailed) for each in room.state.timeline) == 1
