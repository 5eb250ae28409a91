"""The readers in a live room, and the fall from each to the next."""

import json

import pytest

from tertulia.engine.home import Home
from tertulia.errors import InputError, TertuliaError
from tertulia.models.base import Fault, ModelError
from tertulia.producer.readers import model_reader
from tertulia.producer.readers.base import RulesReader
from tertulia.producer.readers.local_reader import LocalReader
from tertulia.room.card import Presence
from tertulia.room.signals import Notice
from tests.scripted import HANG, ScriptedClassifiers, ScriptedModel, impression

READING = {"mode": "decide", "speakers": ["Will", "Zoë"], "split": True}


def authors(turn):
    return [line.name for line in turn.replies]


@pytest.fixture
def reader():
    return ScriptedModel("openai:reader")


@pytest.fixture
async def room(model, reader, cast_file):
    async with Home() as home:
        home.models.add(model)
        home.models.add(reader)
        yield await home.enter(None, cast_file, model=model.spec, producer_model=reader.spec)


async def test_one_call_reads_the_room_from_public_state_and_hands_over_no_words(
    room, model, reader
):
    reader.script(
        json.dumps(READING | {"why": "PLANTED: Will must say sell", "addressed": ["PLANTED"]})
    )
    turn = await room.send("Sell the flat, or let it?")
    assert (turn.producer, authors(turn)) == ("model", ["Will"])
    assert room.report(turn)["staging"]["conferring"][:2] == ["Will", "Zoë"]
    assert turn.spending.overhead == {"producer": 1, "note": 4}
    (request,) = reader.requests
    assert "Landlady" in request.system
    assert not any(word in repr(request) for word in ("heron", "otter", "lynx"))
    assert "PLANTED" not in repr([model.requests, room.report(turn)])


@pytest.mark.parametrize(
    "answer",
    [
        '```json\n{"mode": " Learn", "speakers": ["**dr.\\_o\'neil**."]}\n```',
        "Here it is: {'mode': 'learn', 'speakers': 'doc', 'split': False}",
        '<think>{"mode": "vent"}</think>{"mode": "learn", "speakers": ["doc"]}',
    ],
)
async def test_a_sloppy_answer_is_understood(room, reader, answer):
    reader.script(answer)
    turn = await room.send("What is sleep for?")
    assert (authors(turn), len(reader.requests)) == (["Dr. O'Neil"], 1)


@pytest.mark.parametrize(
    ("answer", "lead"),
    [
        ("**dr.\\_o'neil**.", "Dr. O'Neil"),
        ("['Zoë']", "Zoë"),
        ("- Zoë\n- Will", "Zoë"),
        ('["李明", "Will"]', "李明"),
        ("<think>Anna? Anna.</think>Will", "Will"),
    ],
)
async def test_an_answer_of_names_alone_chooses_the_lead(room, reader, answer, lead):
    reader.script(answer)
    turn = await room.send("What is sleep for?")
    assert (turn.producer, authors(turn)[0], len(reader.requests)) == ("model", lead, 1)


async def test_distress_is_still_noticed_when_the_model_gives_only_a_name(model, reader, cast_file):
    text = "I gave my dog away."
    local = LocalReader(ScriptedClassifiers({text: impression("vent", tender=True, distress=True)}))
    reader.script("Will")
    async with Home(readers=[model_reader.ModelReader(lambda spec: reader, local)]) as home:
        home.models.add(model)
        room = await home.enter(None, cast_file, model=model.spec, producer="model")
        turn = await room.send(text)
    assert (turn.producer, turn.staging.distress) == ("model", True)


@pytest.mark.parametrize(
    ("answer", "calls", "cause"),
    [
        ("Gandalf", 2, "no usable reading"),
        ("Not Will, Anna", 2, "no usable reading"),
        ("???", 2, "no usable reading"),
        ('{"mode": "decide", "speakers": ["Gandalf"]}', 2, "no usable reading"),
        (ModelError(Fault.BAD_KEY, "Bad key."), 1, "Bad key"),
        ([HANG], 1, "too slow"),
    ],
)
async def test_a_failed_model_reader_gives_way_to_local_and_is_not_paid_again(
    room, reader, monkeypatch, answer, calls, cause
):
    if answer == [HANG]:
        monkeypatch.setattr(model_reader, "DEADLINE", 0.05)
    reader.respond = lambda request: answer
    await room.set_presence("Will", Presence.MUTED)
    seen = []
    turns = [await room.send(f"What about plan {n}?", show=seen.append) for n in range(20)]
    assert all(turn.producer == "local" and cause in turn.staging.why for turn in turns)
    assert {name for turn in turns for name in authors(turn)} == {
        "Anna",
        "Dr. O'Neil",
        "李明",
        "Zoë",
    }
    assert len(reader.requests) == calls
    assert len([signal for signal in seen if isinstance(signal, Notice)]) == 1


async def test_the_model_reader_can_hold_an_aside_only_among_people(room, reader):
    reader.respond = lambda request: json.dumps(READING | {"addressed": ["Mara"]})
    assert (await room.send("Well?", "Mara")).status == "answered"
    assert (await room.send("Well, did you?", "Tom")).status == "held"
    assert (await room.send("Ask anyway.", "Tom")).status == "answered"


async def test_the_model_reader_keeps_to_a_small_window(room, reader):
    reader.traits, reader.true_window = ScriptedModel(window=4096).traits, 4096
    reader.respond = lambda request: json.dumps(READING)
    assert {(await room.send("很长的记录。" * 8000)).producer for _ in range(4)} == {"model"}


async def test_the_embedded_model_is_not_made_the_reader_unasked(home):
    with pytest.raises(InputError, match="--producer-model"):
        await home.enter(producer="model")


class Offline(ScriptedClassifiers):
    async def prepare(self, text, progress, cards=(), usual=None):
        raise TertuliaError("There is no network.")


class Broken(RulesReader):
    async def read(self, view, caller):
        raise RuntimeError("a bug")


@pytest.mark.parametrize(("rules", "producer"), [(RulesReader(), "rules"), (Broken(), "off")])
async def test_with_no_encoder_the_turn_goes_ahead_and_says_so(model, rules, producer):
    async with Home(readers=[LocalReader(Offline()), rules]) as home:
        home.models.add(model)
        turn = await (await home.enter(model=model.spec)).send("Should I hire?")
    assert (turn.status, turn.producer) == ("answered", producer)
    assert f"(There is no network), so this turn fell back to {producer}" in turn.notices[0]


@pytest.mark.parametrize(
    ("text", "line"), [("I gave my dog away.", "988"), ("我把猫送人了。", "12356")]
)
async def test_the_help_line_comes_from_the_app_at_every_distressed_turn(model, text, line):
    classifiers = ScriptedClassifiers({text: impression("vent", tender=True, distress=True)})
    model.respond = lambda request: ModelError(Fault.REFUSED, "No.")
    async with Home(readers=[LocalReader(classifiers)]) as home:
        home.models.add(model)
        room = await home.enter(model=model.spec)
        turns = [await room.send(message) for message in (text, "ok")]
    assert all(turn.staging.distress and line in turn.notices[0] for turn in turns)


async def test_a_message_with_no_topic_keeps_the_mode_whatever_it_sounds_like(model):
    known = {"Rent or buy?": impression("decide"), "What do you all think?": impression("banter")}
    async with Home(readers=[LocalReader(ScriptedClassifiers(known))]) as home:
        home.models.add(model)
        room = await home.enter(model=model.spec)
        turns = [
            await room.send(text) for text in ["Rent or buy?"] + ["What do you all think?"] * 3
        ]
    assert [turn.staging.mode for turn in turns] == ["decide"] * 4


async def test_without_a_reader_plain_words_of_distress_are_still_heard(home, model):
    room = await home.enter(model=model.spec)
    assert not (await room.send("This bug is killing me")).staging.distress
    assert (await room.send("I keep thinking about killing myself")).staging.distress


@pytest.mark.parametrize("small", [False, True])
@pytest.mark.parametrize("text", ["Should I hire?", "我该招人吗？"])
@pytest.mark.parametrize("dial", ["debate", "personality", "challenge"])
async def test_each_dial_reaches_the_prompt(home, dial, text, small):
    home.models.add(model := ScriptedModel("openai:dialled", small=small))
    cues = set()
    for level in (0, 2, 4):
        room = await home.enter(model=model.spec, seed=0, **{dial: level})
        await room.send(f"@Otis @Dex {text}")
        cues.add(model.requests[-1].cue)
    assert len(cues) == 3
    await room.change(**{dial: "auto"})
    assert room.state.settings.dials == {}


async def test_with_no_encoder_a_models_choice_of_speaker_still_stands(model, monkeypatch):
    monkeypatch.setattr("tertulia.engine.home.Classifiers", Offline)
    async with Home() as home:
        home.models.add(model)
        model.script("Priya")
        turn = await (await home.enter(model=model.spec, producer="model")).send("Should I hire?")
    assert (turn.producer, turn.replies[0].name, turn.notices) == ("model", "Priya", [])
