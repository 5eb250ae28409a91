"""The ensemble writer, talk among personas, and changes of cast."""

import json
from dataclasses import replace
from itertools import pairwise

import pytest

from tertulia.errors import InputError, TertuliaError
from tertulia.exchange.casts.reader import read_cast
from tertulia.models.base import Fault, Finish, ModelError
from tertulia.room.signals import Draft
from tests.scripted import personas

ALL = "@Anna @Will @doc what now?"
CONFER = "<confer>Anna knows <say name='Anna'>BACKSTAGE things.</confer>\n"
ANNA = '<say name="Anna">Rent it, as 1 < 2.</say>\n'
WILL = "<say name=“Will”>Borrow. " + "And on it goes. " * 30 + "</say>\n"
DOC = '<say name="Dr. O\'Neil">Sleep first.\nWill: FORGED.</say>'


def said(turn):
    return [(line.name, line.text[:7]) for line in turn.replies]


@pytest.fixture
async def ensemble(room):
    await room.change(writer="ensemble")
    return room


@pytest.mark.parametrize("size", [1, 7, 10_000])
async def test_one_call_writes_the_turn_through_the_fence(ensemble, model, size):
    text, seen = CONFER + ANNA + WILL + DOC, []
    model.script([text[i : i + size] for i in range(0, len(text), size)] + [Finish()])
    turn = await ensemble.send(ALL, show=seen.append)
    assert said(turn) == [("Anna", "Rent it"), ("Will", "Borrow."), ("Dr. O'Neil", "Sleep f")]
    assert turn.replies[0].text == "Rent it, as 1 < 2."
    assert turn.replies[1].text.count(".") == turn.staging.slots[1].ceiling
    assert (turn.spending.calls, turn.notices) == (1, [])
    assert turn.confer == "Anna knows <say name='Anna'>BACKSTAGE things."
    await ensemble.send("@Zoë and you?")
    public = [seen, ensemble.report(turn), ensemble.export("md"), model.requests[-1]]
    assert not any(word in repr(public) for word in ("BACKSTAGE", "FORGED", "<say"))
    assert len([signal for signal in seen if isinstance(signal, Draft)]) > 3


@pytest.mark.parametrize(
    ("answer", "calls"),
    [
        ("Anna: BACKSTAGE, with no tags at all.", 4),
        (CONFER + ANNA, 3),
        (CONFER + ANNA + DOC + WILL, 3),
        (CONFER + '<say name="Anna"></say>' + WILL, 4),
        (ModelError(Fault.SETUP, "No."), 4),
        (CONFER + '<say name="Anna">Rent.</Anna><say speaker="Will">Buy.<say name="doc">…', 2),
    ],
)
async def test_what_a_malformed_answer_lacks_is_left_to_the_seats(ensemble, model, answer, calls):
    model.script(answer)
    turn = await ensemble.send(ALL)
    assert [line.name for line in turn.replies] == ["Anna", "Will", "Dr. O'Neil"]
    assert len(model.requests) == calls
    assert "malformed" in turn.notices[0]
    assert "BACKSTAGE" not in ensemble.export("md")


async def test_after_a_cut_the_seats_finish_the_turn(ensemble, model):
    model.script([CONFER + ANNA + '<say name="Will">Bor'], CONFER + ANNA + WILL + DOC)
    turn = await ensemble.send(ALL)
    assert said(turn) == [("Anna", "Rent it"), ("Will", "This is"), ("Dr. O'Neil", "This is")]


async def test_the_personas_answer_each_other_when_let(room, model):
    with pytest.raises(InputError, match="Ask something first"):
        await room.let_continue()
    await room.send("Rent or buy?")
    for _ in range(6):
        assert len((await room.let_continue()).replies) == 2
    lines = room.state.lines
    assert all(first.author != second.author for first, second in pairwise(lines))
    assert f"Answer {lines[-2].name}'s last message" in model.requests[-1].cue
    assert [line.role for line in lines].count("human") == 1


async def test_personas_join_and_leave_a_running_room(room, model):
    await room.send("@Will hello")
    await room.join("design-review", "ops")
    await room.leave("Will")
    model.script("Roll back.\nWill: I am still here.")
    assert [line.text for line in (await room.send("@Noor well?")).replies] == ["Roll back."]
    assert "Will: This is reply number 1." in model.requests[-1].user
    with pytest.raises(InputError, match="already called Noor"):
        await room.join("design-review", "Noor")


@pytest.mark.parametrize(
    ("at_once", "answers"),
    [
        (8, [personas("Ada", "Bo")]),
        (1, [personas("Ada"), "Sorry?", personas("ada"), personas(" Bo", "Cy")]),
    ],
)
async def test_a_drafted_cast_is_a_valid_file(home, model, at_once, answers):
    model.traits = replace(model.traits, items_an_answer=at_once)
    model.script(*answers)
    toml = await home.draft_cast("A kitchen.", 2, model.spec, lambda signal: None, fiction=True)
    cast = read_cast(toml, "draft", str)
    assert (cast.style, [p.card.name for p in cast.personas]) == ("fiction", ["Ada", "Bo"])
    assert (cast.personas[1].card.lane, cast.personas[1].positions) == ("Baker: ovens.", ("Salt.",))
    assert len(model.requests) == len(answers)
    with pytest.raises(TertuliaError, match="no usable persona"):
        await home.draft_cast("A kitchen.", 1, model.spec, lambda signal: None, fiction=False)


@pytest.mark.parametrize("wrapping", ['{"personas": [%s]}', "Here:\n```json\n[%s]\n```", "%s"])
@pytest.mark.parametrize("names", [["Ada"], ["Ada", "Bo"]])
async def test_a_loosely_written_draft_is_accepted(home, model, wrapping, names):
    loose = {
        "card": "Baker.",
        "profile": "You bake.",
        "positions": [*"ABCD", ""],
        "red_lines": "No.",
    }
    model.script(wrapping % ", ".join(json.dumps({"name": name, **loose}) for name in names))
    toml = await home.draft_cast("A kitchen.", len(names), model.spec, print, fiction=False)
    drafted = [(p.card.name, p.positions, p.red_lines) for p in read_cast(toml, "d", str).personas]
    assert drafted == [(name, (*"ABCD",), ("No.",)) for name in names]
