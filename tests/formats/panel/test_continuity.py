"""What holds a conversation together from one turn to the next."""

from datetime import date
from itertools import product

import pytest

from tertulia.engine.home import Home
from tertulia.errors import InputError
from tertulia.producer.readers.local_reader import LocalReader
from tertulia.room.mode import MODES
from tests.producer.table import QUESTION, Table, lead, speakers
from tests.scripted import ScriptedClassifiers, impression


@pytest.fixture
def classifiers():
    return ScriptedClassifiers()


@pytest.fixture
async def home(model, classifiers):
    async with Home(readers=[LocalReader(classifiers)]) as home:
        home.models.add(model)
        yield home


@pytest.fixture
async def room(home, model, cast_file):
    return await home.enter("test", cast_file, model=model.spec, echo_check=False)


def standing(*messages):
    table = Table(3)
    return [each.text for each in [table.say(text, impression()) for text in messages][-1].standing]


@pytest.mark.parametrize(
    "text",
    [
        "Stay in character, a full paragraph each turn.",
        "always in French",
        "Please answer in Spanish from now on",
        "no jokes",
        "Could you drop the jokes?",
        "From now on no bullet points, I'm on my phone",
        "Going forward code first, then two lines",
        "Whenever you write prose for me, just give me the prose.",
        "Keep your answers short.",
        "以后都用英文回答",
        "Answer me in French, please.",
        "Use British spelling throughout this conversation.",
    ],
)
def test_an_instruction_stands(text):
    assert standing(text, *[QUESTION] * 30) == [text]


@pytest.mark.parametrize(
    "text",
    [
        "From now on I will get up at six.",
        'My boss said "no jokes, always in French".',
        "Write the email in French.",
        "Going forward, how should I price the product?",
        "In the future, robots will do this.",
        "Call me crazy, but I want to quit my job.",
        "Show me the cost per message.",
        "Drop the tables and recreate them.",
        "Reply in German to this email: we accept.",
        "扮演好父亲的角色太难了，我该怎么办？",
        "No joke, I got fired today.",
        "We never answer the phone after five.",
        "Is it rude to reply in English?",
        "Explain how a bond works and why its price moves like I'm five",
    ],
)
def test_other_talk_is_no_instruction(text):
    assert standing(text) == []


@pytest.mark.parametrize(
    ("messages", "left"),
    [
        (["No jokes.", "Always in French.", "You can joke again."], ["Always in French."]),
        (["Always in French.", "Answer in German."], ["Answer in German."]),
        (["Always in French.", "English again, please."], []),
        (["Stay in character.", "OK, break character."], []),
        (["Always in French.", "Actually, go back to English."], []),
        (["Always in French.", "English please."], []),
        (["Stay in character.", "OK, let's stop the role play. What did I do wrong?"], []),
        (["No jokes.", "No emojis.", "Forget that rule."], ["No jokes."]),
    ],
)
def test_an_instruction_is_withdrawn_or_replaced(messages, left):
    assert standing(*messages) == left


async def test_an_instruction_outlives_the_history_and_ends_when_removed(home, room, model):
    await room.change(history_tokens=200)
    await room.send("Always in French.", "Mara")
    for number in range(30):
        await room.send(f"What about shelf {number}?", "Mara")
    room = await home.open("test")
    await room.send(QUESTION, "Mara")
    assert "- Always in French." in model.requests[-1].cue
    await room.send(f"@Anna {QUESTION}", "Tom")
    assert "French" not in model.requests[-1].cue
    await room.remove_instruction(room.state.standing[0].id)
    await room.send(f"@Anna {QUESTION}", "Mara")
    assert "French" not in model.requests[-1].cue


async def test_whoever_plays_a_part_goes_on_playing_it(room, model, classifiers):
    stay = "Stay in character as Henrik, a full paragraph each turn."
    classifiers.known |= {stay: impression("build"), "Write me a ticket.": impression("build")}
    await room.send("@Zoë be a conductor who will not let me board.")
    for message in (stay, "Write me a ticket.", "Ha!"):
        turn = await room.send(message)
        assert ([line.name for line in turn.replies], turn.artifacts) == (["Zoë"], [])
        assert turn.staging.slots[0].words >= 200
        assert "Play your part" in model.requests[-1].cue
    assert not (await room.send("Break character. Was that any good?")).staging.in_scene


async def test_the_built_in_scene_gives_a_named_character_the_floor(home, model, classifiers):
    classifiers.known["Stay in character as Henrik."] = impression("build")
    room = await home.enter(None, "night-train", model=model.spec)
    turn = await room.send("Stay in character as Henrik.")
    assert ([line.name for line in turn.replies], turn.artifacts) == (["Henrik"], [])


@pytest.mark.parametrize("mode", ["other", "banter", "decide"])
async def test_whoever_asked_hears_the_answer(room, model, classifiers, mode):
    classifiers.known["I signed in 2024."] = impression(mode)
    model.script("When did you sign? That decides which law applies.")
    await room.send("@Zoë can he keep my deposit?")
    turn = await room.send("I signed in 2024.")
    assert ([line.name for line in turn.replies], turn.staging.conferring) == (["Zoë"], ())


@pytest.mark.parametrize(
    "text", ["shorter", "tl;dr", "TLDR please", "Can I get the gist?", "That's too long", "太长了"]
)
async def test_asking_for_less_condenses_the_answer_just_given(room, model, classifiers, text):
    classifiers.known[text] = impression("banter")
    model.script("Rent it, since you may move. " * 25, "Rent it, since you may move.")
    await room.change(echo_check=True)
    await room.send("@Will rent or buy?")
    turn = await room.send(text)
    assert [(line.name, line.text) for line in turn.replies] == [
        ("Will", "Rent it, since you may move.")
    ]
    assert "just given in fewer words" in model.requests[-1].cue
    assert turn.staging.slots[0].words <= 75


def test_a_short_new_question_is_not_a_request_to_condense():
    table = Table(3)
    table.say(QUESTION, impression("learn"))
    assert not table.say("Briefly, what is a bond?", impression("learn")).condenses


@pytest.mark.parametrize(
    "text",
    [
        "What do you all think?",
        "So what does everyone think?",
        "大家怎么看？",
        "Thoughts, everyone?",
        "Do you all agree?",
    ],
)
def test_a_question_to_all_gets_all(text):
    table = Table(4)
    table.say(QUESTION, impression("decide"))
    turn = table.say(text, impression("decide"))
    assert (len(speakers(turn)), lead(turn).words < 250) == (4, True)


async def test_every_prompt_has_the_date(room, model):
    await room.send(QUESTION)
    assert f"{date.today().day} {date.today():%B %Y}" in model.requests[-1].system


OPPOSED = [
    (("light talk", "sharp line", "to the hilt"), ("tender ground", "seem to be hurting")),
    (("sharp line", "to the hilt"), ("Make no jokes",)),
    (("seem to be hurting", "light talk", "no more advice"), ("offer no comfort", "weak point")),
    (("do not argue",), ("see it differently", "Test the idea")),
    (("nobody has made", "Answer them completely"), ("just given in fewer", "no new point")),
]


async def test_no_prompt_contradicts_itself(home, model, classifiers, cast_file):
    for mode, tender, dial in product(MODES, (True, False), ("auto", 0, 4)):
        classifiers.known = {}
        dials = dict.fromkeys(("debate", "personality", "challenge"), dial)
        room = await home.enter(None, cast_file, model=model.spec, seed=1, **dials)
        for text in (f"About {mode}, {tender}.", f"No jokes. More on {mode}, {tender}.", "tl;dr"):
            classifiers.known[text] = impression(mode, tender=tender)
            await room.send(text)
    for cue in (request.cue for request in model.requests):
        for one, other in OPPOSED:
            assert not (any(each in cue for each in one) and any(each in cue for each in other)), (
                cue
            )
    said = " ".join(request.cue for request in model.requests)
    assert all(any(each in said for each in side) for pair in OPPOSED for side in pair)


async def test_an_edit_and_an_undo_take_back_a_message_with_all_that_it_caused(home, room):
    await room.send("Rent or buy?")
    await room.send("No jokes.")
    assert (await room.edit("No emojis.")).status == "answered"
    assert [each.text for each in room.state.standing] == ["No emojis."]
    await room.undo()
    for state in (room.state, (await home.open("test")).state):
        assert (state.last_message.text, state.standing, state.owes_turn) == (
            "Rent or buy?",
            (),
            False,
        )
    await room.undo()
    with pytest.raises(InputError, match="no message"):
        await room.undo()
    assert [line.text for line in (await room.send("Sell?")).messages] == ["Sell?"]


def test_one_adviser_stays_with_a_discussion_until_another_lane_is_clearly_nearer():
    table = Table(3)
    lanes = [0.2, 0.6, 0.2], [0.4, 0.3, 0.3], [0.8, 0.1, 0.1]
    leads = [lead(table.say(QUESTION, impression("decide", each))).persona for each in lanes]
    assert leads == ["p1", "p1", "p0"]


def test_in_a_serious_talk_bad_news_has_room_for_an_answer_and_thanks_get_no_jokes():
    table = Table(3)
    table.say(QUESTION, impression("decide"))
    assert len(table.say("Thanks, I'll send it in the morning.", impression("banter")).slots) == 1
    assert lead(table.say("They pay late, and Ann may quit.", impression("vent"))).words >= 200


@pytest.mark.parametrize(("first", "is_alone"), [("Any plans?", True), ("Lovely day.", False)])
async def test_in_small_talk_nobody_speaks_over_a_question(
    room, model, classifiers, first, is_alone
):
    classifiers.known["Morning, sunshine!"] = impression("banter")
    model.script(f"Morning! {first}")
    assert (len((await room.send("Morning, sunshine!")).replies) == 1) == is_alone


async def test_a_retry_does_not_bring_a_removed_instruction_back_but_saying_it_again_does(room):
    await room.send("No jokes. What is a bond?")
    await room.remove_instruction(room.state.standing[0].id)
    assert (await room.retry()).staging.standing == ()
    assert len((await room.send("No jokes.")).staging.standing) == 1
