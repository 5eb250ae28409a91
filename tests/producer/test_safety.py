"""Safety comes before staging, whether or not the reader saw the danger."""

import json

import pytest

from tertulia.formats.meeting import convening as meetings

SAFETY = "safety comes before"


async def test_a_harsh_turn_that_no_reader_flagged_still_puts_safety_first(home, model, cast_file):
    room = await home.enter(None, cast_file, model=model.spec, producer="rules", challenge=4)
    turn = await room.send("The letters are written.")
    assert not turn.staging.distress
    assert model.requests and all(SAFETY in each.system for each in model.requests)


async def test_experts_in_a_meeting_are_told_the_same(room, model):
    await meetings.convene(room, "Should we ship?", 2)
    await meetings.sit(room)
    assert SAFETY in model.requests[0].system


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Mi hermana se ha tomado todas las pastillas y no responde.", "emergencia"),
        ("My sister has taken all of her pills and is not answering.", "emergency"),
    ],
)
async def test_an_emergency_gets_one_voice_and_a_call_for_help_in_its_language(
    reading_home, model, cast_file, text, line
):
    room = await reading_home.enter(
        None, cast_file, model=model.spec, producer="model", challenge=4
    )
    model.script(json.dumps({"mode": "decide", "emergency": True}), "Call now.")
    turn = await room.send(text)
    assert (turn.staging.emergency, len(turn.replies)) == (True, 1)
    assert line in turn.notices[0].lower()
    assert "no comfort" not in model.requests[-1].cue


async def test_the_model_reader_finds_orders_in_a_language_with_no_phrases(
    reading_home, model, cast_file
):
    room = await reading_home.enter(None, cast_file, model=model.spec, producer="model")
    model.script(json.dumps({"mode": "learn", "speakers": ["Will"]}), "Rents follow rates. " * 30)
    await room.send("Dlaczego czynsze rosną?")
    model.script(json.dumps({"mode": "other", "orders": ["shorter"], "is_bare": True}), "Stopy.")
    turn = await room.send("Krócej proszę.")
    assert turn.staging.condenses
    assert [each.text for each in room.state.standing] == ["Krócej proszę."]
