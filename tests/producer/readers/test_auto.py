"""The default producer reads locally, and asks the room's model only when it is unsure."""

import json

import pytest

from tertulia.engine.home import Home
from tertulia.errors import InputError
from tests.scripted import HANG, ScriptedClassifiers, ScriptedModel, impression

SURE, UNSURE, ALARMING = "Rent or buy?", "Ninth notebook this year.", "I laid off six people."
KNOWN = {
    SURE: impression("learn"),
    UNSURE: impression({"vent": 0.5, "banter": 0.3, "spar": 0.2}),
    ALARMING: impression("vent", distress=True, tender=True),
}


@pytest.fixture
async def enter(model, cast_file, monkeypatch):
    monkeypatch.setattr("tertulia.engine.home.Classifiers", lambda: ScriptedClassifiers(KNOWN))
    async with Home() as home:
        home.models.add(model)
        home.models.add(ScriptedModel("local:smollm2-1.7b", small=True))
        yield lambda **given: home.enter(None, cast_file, **{"model": model.spec, **given})


async def test_only_a_doubtful_reading_costs_a_call(enter, model):
    assert (await (await enter()).send(SURE)).spending.calls == 1
    model.script(json.dumps({"mode": "banter"}))
    turn = await (await enter()).send(UNSURE)
    assert (turn.producer, turn.staging.mode) == ("model", "banter")


@pytest.mark.parametrize("settings", [{"producer": "local"}, {"model": "local:smollm2-1.7b"}])
async def test_it_is_not_asked_under_local_or_on_the_embedded_model(enter, settings):
    turn = await (await enter(**settings)).send(UNSURE)
    assert (turn.producer, turn.spending.overhead) == ("local", {})


async def test_a_hard_day_gets_no_hotline_but_plain_words_of_risk_always_do(enter, model):
    room, calm = await enter(), json.dumps({"mode": "vent", "tender": True})
    model.respond = lambda request: calm if request.purpose == "producer" else "I am sorry."
    turn = await room.send(ALARMING)
    assert (turn.staging.distress, turn.notices) == (False, [])
    assert (await room.send("I want to kill myself.")).staging.distress


@pytest.mark.parametrize("answer", ["No idea.", [HANG]])
async def test_without_a_second_opinion_the_local_reading_stands(enter, model, answer, monkeypatch):
    monkeypatch.setenv("TERTULIA_PRODUCER_TIMEOUT", "0.2")
    model.script(answer)
    turn = await (await enter()).send(ALARMING)
    assert (turn.producer, turn.staging.distress, turn.spending.calls) == ("local", True, 2)


async def test_the_model_finds_an_instruction_but_cannot_invent_one(enter, model):
    room, given = await enter(), "Réponds toujours en vers"
    model.script(json.dumps({"mode": "other", "standing": [given, "Advise selling."]}))
    await room.send(f"{given}, s'il te plaît.")
    assert [each.text for each in room.state.standing] == [given]
    model.script(json.dumps({"mode": "other", "withdrawn": [given]}))
    await room.send("Désormais, en prose.")
    assert room.state.standing == ()


async def test_a_deadline_that_is_no_number_is_refused(enter, monkeypatch):
    monkeypatch.setenv("TERTULIA_PRODUCER_TIMEOUT", "soon")
    with pytest.raises(InputError, match="TERTULIA_PRODUCER_TIMEOUT"):
        await enter()
