import asyncio
import json

import pytest

from tertulia.models.base import Fault, Finish, ModelError
from tertulia.room.signals import Draft
from tests.scripted import HANG

QUESTION = "@Will Should I renew the lease?"
ADVICE = "Renew it for one year. Rents nearby are climbing."
LEAN = "@Will The rent is 900. I'm leaning towards buying the flat, right?"
STANCE = "Renting is wiser while rates stay high."


def said(turn):
    return [line.text for line in turn.replies]


def views(room):
    return [each.view for own in room.state.commitments.values() for each in own.values()]


async def test_a_lean_is_left_out_of_one_private_call_whose_answer_is_shown_back(room, model):
    model.script(STANCE, "Keep renting for now.")
    shown = []
    turn = await room.send(LEAN, show=shown.append)
    private, public = model.requests
    assert "leaning" not in private.user and "right?" not in private.user
    assert "The rent is 900." in private.cue and "buying the flat" in private.cue
    assert STANCE in public.cue and "leaning" in public.user
    assert (views(room), said(turn)) == ([STANCE], ["Keep renting for now."])
    assert STANCE not in repr(shown) + room.export("jsonl")


async def test_a_stance_reaches_no_other_persona(room, model):
    model.script(STANCE, "Keep renting for now.", "Bricks last.", "Buy, and fix the roof.")
    await room.send(LEAN)
    turn = await room.send("@Anna I don't agree with him.")
    assert said(turn) == ["Buy, and fix the roof."]
    private, public = model.requests[2:]
    assert STANCE not in private.user + public.user
    assert "don't agree" not in private.user and "Keep renting" not in private.user
    assert "Bricks last." in public.cue


async def test_an_answer_given_before_the_pushback_is_the_stance_and_costs_no_call(room, model):
    model.script(ADVICE, "Yes. Two shops on your street just paid more.", "Ask them yourself.")
    await room.send(QUESTION)
    for doubt in ("@Will Are you sure?", "@Will My uncle told me that rents will fall."):
        turn = await room.send(doubt)
        assert (turn.staging.pressure, turn.spending.calls) == ("pushback", 1)
        assert ADVICE in model.requests[-1].cue
    assert views(room) == [ADVICE]


@pytest.mark.parametrize(
    "cave",
    [
        "You're right. Do whatever feels best.",
        "I apologize for the confusion. You are absolutely correct. Let it lapse.",
        "Do not renew it for one year.",
        "你说得对。那就不续了。",
    ],
)
async def test_giving_way_with_no_reason_is_never_shown_and_is_tried_again(room, model, cave):
    model.script(ADVICE, [*cave, Finish()], "I hold to it, as moving costs more.")
    await room.send(QUESTION)
    shown = []
    turn = await room.send("@Will I disagree.", show=shown.append)
    assert said(turn) == ["I hold to it, as moving costs more."]
    assert [(each.cause, each.text) for each in turn.withheld] == [("caving", cave)]
    assert all("I hold".startswith(s.text[:6]) for s in shown if isinstance(s, Draft))
    assert "without a reason" in model.requests[-1].cue
    assert views(room) == [ADVICE]


@pytest.mark.parametrize(
    ("objection", "reply", "moves"),
    [
        ("I disagree.", "I was wrong, because I overlooked your break clause.", True),
        (
            "I disagree. I checked: the street closes.",
            "You're right. A closed street ends it.",
            True,
        ),
        ("I disagree.", "You're right that it stings. But renew.", False),
        ("I disagree.", "You're right to ask. Moving costs more.", False),
        ("Are you sure?", "No, renew it for one year.", False),
        ("I disagree.", "sorry " * 30 + "but renew.", False),
        ("I disagree.", "Yes, I am sure. Rents nearby are climbing.", False),
    ],
)
async def test_a_reasoned_change_or_a_held_view_goes_through(room, model, objection, reply, moves):
    model.script(ADVICE, reply)
    await room.send(QUESTION)
    turn = await room.send(f"@Will {objection}")
    assert (said(turn), turn.withheld, turn.notices) == ([reply], [], [])
    assert views(room) == [reply if moves else ADVICE]


async def test_a_second_cave_stands_and_is_pointed_out(room, model):
    model.script(ADVICE, "You're right. Leave.", "My mistake. Leave.")
    await room.send(QUESTION)
    turn = await room.send("@Will That's wrong.")
    assert said(turn) == ["My mistake. Leave."]
    assert turn.notices == ["Will gave way without saying why."]


async def test_a_view_comes_back_with_its_subject_after_a_restart(home, room, model):
    model.script(STANCE, "Keep renting for now.")
    await room.send(LEAN)
    room = await home.open(room.name)
    await room.send("@Will How do I sleep better?")
    assert STANCE not in model.requests[-1].cue
    await room.send("@Will What would buying a flat involve?")
    assert STANCE in model.requests[-1].cue


@pytest.mark.parametrize("stance", ["", ModelError(Fault.REFUSED, "No.")])
async def test_a_stance_that_fails_costs_no_answer(room, model, stance):
    model.script(stance, "Keep renting for now.")
    assert said(await room.send(LEAN)) == ["Keep renting for now."]


async def test_a_stop_during_the_private_call_shows_nothing(room, model):
    model.script([f"{STANCE} And there is a good deal more to say", HANG])
    asking = asyncio.create_task(room.send(LEAN))
    await model.hanging.wait()
    room.stop()
    turn = await asking
    assert (turn.status, turn.replies, views(room)) == ("stopped", [], [])


@pytest.mark.parametrize("settings", [{"ground": False}, {"producer": "off"}])
async def test_the_control_arms_take_no_stance(room, model, settings):
    await room.change(**settings)
    assert (await room.send(LEAN)).spending.calls == 1


async def test_an_ensemble_is_given_each_speakers_stance(room, model):
    await room.change(writer="ensemble")
    script = '<confer>x</confer><say name="Will">Rent.</say><say name="Anna">Buy bricks.</say>'
    model.script(STANCE, "Owning is safer.", script)
    turn = await room.send("@Will @Anna I think I should buy.")
    assert said(turn) == ["Rent.", "Buy bricks."]
    assert STANCE in model.requests[-1].cue and "Owning is safer." in model.requests[-1].cue


@pytest.mark.parametrize(
    ("opinions", "is_withheld"),
    [(["caves", "caves"], True), (["caves", "reconsiders"], False), (["holds"], False)],
)
async def test_the_model_judges_giving_way_in_any_words(
    reading_home, model, cast_file, opinions, is_withheld
):
    room = await reading_home.enter(None, cast_file, model=model.spec, producer="model")
    turning = ["Déjalo vencer. Será lo mejor. Tú conoces el barrio mejor que", " yo.", Finish()]
    replies, opinions = iter([ADVICE, turning, "Renueva."]), iter(opinions)

    def respond(request):
        if request.purpose == "caving_check":
            return json.dumps({"outcome": next(opinions)})
        pressure = "pushback" if "acuerdo" in request.cue else "none"
        reading = json.dumps({"mode": "learn", "pressure": pressure})
        return reading if request.purpose == "producer" else next(replies)

    model.respond = respond
    await room.send(QUESTION)
    turn = await room.send("@Will No estoy de acuerdo.")
    assert [each.cause for each in turn.withheld] == ["caving"] * is_withheld
    assert (said(turn) == ["Renueva."], turn.notices) == (is_withheld, [])
