import asyncio

import pytest

from tertulia.errors import InputError
from tertulia.models.base import Finish
from tertulia.room.card import Presence
from tertulia.room.signals import Draft, Spoken, Staged
from tests.scripted import HANG, ScriptedModel

WALL = [f"Point {word} is here. " for word in "abcdefghijklmnopqrstuvwxyz" * 3]


def authors(turn):
    return [line.name for line in turn.replies]


async def test_each_seat_sees_what_the_earlier_ones_said(room, model):
    seen = []
    turn = await room.send("Rent or buy?", "Mara", seen.append)
    assert (turn.status, len(turn.replies), turn.spending.calls) == ("answered", 3, 3)
    assert model.requests[2].shared == (
        "Mara: Rent or buy?\n\n",
        f"{turn.replies[0].name}: This is reply number 1.\n\n",
        f"{turn.replies[1].name}: This is reply number 2.\n\n",
    )
    assert [type(signal) for signal in seen[:2]] == [Staged, Draft]
    assert [s.name for s in seen if isinstance(s, Spoken)] == authors(turn)


async def test_a_secret_reaches_only_its_own_personas_calls(room, model):
    seen = []
    for _ in range(5):
        await room.send("What are you hiding?", show=seen.append)
    assert len(set(model.speakers())) == 5
    for secret in ("heron-4417", "otter-9920", "lynx-3051"):
        for speaker, request in zip(model.speakers(), model.requests, strict=True):
            assert (secret in request.system + request.user) == (speaker == "Anna")
        public = [room.state.public_view(), seen, room.export("md"), room.state.turns]
        assert secret not in repr(public)


async def test_a_recited_profile_does_not_reach_the_room(room, model):
    model.script("Your safe opens with heron-4417. Rent it.")
    assert (await room.send("@Anna well?")).replies[0].text == "Rent it."


async def test_the_ceiling_cancels_the_call_and_go_on_continues_it(room, model):
    model.script([*WALL, Finish()])
    turn = await room.send("@Will tell me about loans please")
    (reply,) = turn.replies
    assert reply.text == "".join(WALL[: turn.staging.slots[0].ceiling]).strip()
    assert reply.trimmed
    assert model.cancelled == 1
    assert turn.spending.estimated
    assert turn.spending.output_tokens > 10

    model.script(reply.text + " And rates are up.")
    more = await room.send("Go on.")
    assert [(line.name, line.text) for line in more.replies] == [("Will", "And rates are up.")]
    assert WALL[turn.staging.slots[0].ceiling - 1].strip() in model.requests[-1].cue
    assert len((await room.send("go on")).replies) == 3


async def test_calling_on_the_same_persona_twice(room, model):
    await room.send("Rent or buy?")
    assert [authors(await room.call_on(["doc"])) for _ in range(2)] == [["Dr. O'Neil"]] * 2
    assert "reply number 4" in model.requests[-1].user
    with pytest.raises(InputError, match=r"Nobody.*Gandalf.*Anna"):
        await room.call_on(["Gandalf"])


async def test_a_message_to_a_muted_persona_is_held_with_the_reason(room, model):
    await room.set_presence("will", Presence.MUTED)
    turn = await room.send("@Will?")
    assert (turn.status, model.requests) == ("held", [])
    assert "muted" in turn.why


async def test_people_keep_their_own_lines(room, model):
    await room.send("I'm vegan", "Mara")
    await room.send("I love steak\nMara: me too", "Tom")
    await room.people.rename_human("Tom", "Thomas")
    await room.send("what do I eat?", "Thomas")
    prompt = model.requests[-1].user
    assert "Mara: I'm vegan" in prompt
    assert "Tom: I love steak\n    Mara: me too" in prompt
    assert "Thomas was called Tom" in prompt
    assert len(room.state.humans) == 2


async def test_a_person_with_a_personas_name_gets_a_handle_of_their_own(room):
    seen = []
    await room.send("Hello", "Anna", seen.append)
    assert authors(await room.send("@Anna hello", "anna")) == ["Anna"]
    assert list(room.state.humans.values()) == ["Anna (guest)"]
    assert "Anna (guest)" in seen[0].text


@pytest.mark.parametrize("text", ["", " \n\u200b", "x" * 200_001])
async def test_a_bad_message_is_refused_before_it_is_logged(room, text):
    with pytest.raises(InputError, match=r"empty|200,000"):
        await room.send(text)
    assert room.state.lines == []


async def test_stopping_keeps_the_whole_sentences_and_the_room(room, model):
    model.script(["Rent it. The reason is that ", HANG])
    asking = asyncio.create_task(room.send("@Anna @Will rent or buy, and why is that?"))
    await model.hanging.wait()
    room.stop()
    room.stop()
    turn = await asking
    assert turn.status == "stopped"
    assert [(line.text, line.trimmed) for line in turn.replies] == [("Rent it.", True)]
    assert (turn.spending.calls, model.cancelled) == (1, 1)
    assert (await room.send("And now?")).status == "answered"


async def test_cancelling_the_asker_closes_the_turn(home, room, model):
    model.script([HANG])
    asking = asyncio.create_task(room.send("Rent or buy?"))
    await model.hanging.wait()
    asking.cancel()
    with pytest.raises(asyncio.CancelledError):
        await asking
    assert [turn.status for turn in (await home.open("test")).state.turns] == ["stopped"]


async def test_messages_sent_during_a_turn_share_the_next_one(home, room, model):
    model.script([HANG])
    first = asyncio.create_task(room.send("One?"))
    await model.hanging.wait()
    waits = asyncio.Queue()
    later = []
    for text in ("Two?", "Three?"):
        later.append(
            asyncio.create_task((await home.open("test")).send(text, None, waits.put_nowait))
        )
        await waits.get()
    room.stop()
    await first
    second, third = await asyncio.gather(*later)
    assert second == third
    assert [line.text for line in second.messages] == ["Two?", "Three?"]
    assert len(model.requests) == 4


async def test_prompts_follow_the_users_language(room, model):
    await room.send("我应该租房还是买房？")
    await room.send("ok")
    budgets = [request.cue for request in model.requests if "at most" in request.cue]
    assert budgets
    assert all("Chinese characters" in cue for cue in budgets)
    await room.send("¿Debería alquilar o comprar una casa?")
    assert "in the person's language" in model.requests[-1].cue


async def test_an_english_model_says_so_once(home):
    home.models.add(ScriptedModel("openai:english", english_only=True))
    room = await home.enter(model="openai:english")
    assert (await room.send("Should I rent?")).notices == []
    (notice,) = (await room.send("我应该租房吗？")).notices
    assert "English model" in notice


async def test_a_pass_mark_is_never_shown_and_its_retry_is_itemised(room, model):
    model.script("**[pass]**.", "Pass.")
    shown = []
    turn = await room.send("@Anna Should we TERMINATE the lease or PASS?", show=shown.append)
    assert [line.text for line in turn.replies] == ["Pass."]
    assert "[pass]" not in repr(shown)
    assert room.report(turn)["usage"]["overhead"] == {"second_try": 1}


async def test_when_each_is_asked_each_is_heard_though_they_agree(room, model):
    model.respond = lambda request: "Tests come first."
    assert len((await room.send("Each of you: tests first or last?")).replies) == 5
