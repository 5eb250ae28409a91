"""Turns and messages that are taken back leave nothing behind but their cost."""

from hypothesis import given
from hypothesis import strategies as st

from tertulia.engine.live.live_home import LiveHome
from tertulia.engine.live.live_room import Pace
from tertulia.engine.live.member import Member
from tertulia.room import events
from tertulia.room.removals import replacements
from tertulia.room.staging import Slot, Staging
from tertulia.room.state import RoomState

STAGING = Staging((Slot("p", "M", "lead", 1, 2),), "")
CALL = events.CallMade("m", "p", 1, 1, 0, 1.0, estimated=False)


def fold(log):
    return RoomState.of(log)


@given(st.lists(st.sampled_from(["say", "open", "reply", "close", "again", "edit"]), max_size=40))
def test_only_what_stands_is_in_the_state(acts):
    log, messages, turns = [], [], []
    for act in acts:
        room, mark = fold(log), str(len(log))
        if act == "say":
            log.append(events.HumanSpoke("h", "Ola", mark))
            messages.append((len(log), mark))
        elif act == "open" and room.owes_turn and not room.open_turn:
            log.append(events.TurnOpened(room.asked, "off", 0, STAGING))
            turns.append((room.asked, []))
        elif act == "reply" and room.open_turn:
            log += [CALL, events.PersonaSpoke("p", "P", mark), events.Noticed(mark)]
            log += [events.ArtifactWritten(int(mark), 1, "p", "", "")]
            log += [events.Committed("p", int(mark), "", "")]
            turns[-1][1].append(mark)
        elif act == "close" and room.open_turn:
            log.append(events.TurnClosed("answered"))
        elif act == "again" and turns and room.unanswered is None:
            log.append(events.TakenBack(turns.pop()[0]))
        elif act == "edit" and messages and not room.open_turn:
            seq, _ = messages.pop()
            turns = [turn for turn in turns if turn[0] < seq]
            log += [events.TakenBack(seq, with_message=True), events.HumanSpoke("h", "Ola", mark)]
            messages.append((len(log), mark))
    room, replies = fold(log), [mark for _, marks in turns for mark in marks]
    assert [line.text for line in room.lines if line.role == "persona"] == replies
    assert [line.text for turn in room.turns for line in turn.replies] == replies
    assert list(room.artifacts) == list(room.commitments.get("p", {})) == list(map(int, replies))
    assert room.noticed == set(replies)
    # Each message that stands is answered once, or is still owed.
    heard = [*(line for t in room.turns for line in t.messages), *room.public_view().messages]
    assert [(line.seq, line.text) for line in heard] == messages
    assert room.spending.calls == log.count(CALL)
    # Erasing changes nothing that stands, and leaves no message that does not.
    erased = replacements([events.Entry(seq, 0, event) for seq, event in enumerate(log, 1)])
    left = [erased.get(seq, event) for seq, event in enumerate(log, 1)]
    assert (fold(left).timeline, fold(left).turns) == (room.timeline, room.turns)
    assert [e.text for e in left if isinstance(e, events.HumanSpoke)] == [m for _, m in messages]


async def test_another_process_sees_a_correction(home, room, model):
    model.script("Sell it to a heron.", "Keep it for ever.")
    await room.send("@Anna what now?")
    await room.send("@Will and you?")
    async with LiveHome(home, Pace()) as live_home:
        member = Member(live := await live_home.enter(room.id))
        await member.edit(live.state.last_message.seq, "@Will and the bank?")
        while live.is_running:
            await live.changed.wait()
    await room.send("@Anna so?")
    prompt = model.requests[-1].user
    assert ["heron." in prompt, "and the bank?" in prompt] == [True, True]
    assert ["for ever" in prompt, "and you?" in prompt] == [False, False]
