"""The turns of a room or a transcript that can be played again, each with its history."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tertulia.exchange.transcripts.message import Message
from tertulia.exchange.transcripts.rooms import spoken
from tertulia.room import events
from tertulia.room.cast import Cast
from tertulia.room.settings import Settings
from tertulia.room.state import RoomState


@dataclass(frozen=True)
class Case:
    key: str
    # Its history is the first `length` events, of which the last is the person's message.
    log: Sequence[events.Event]
    length: int
    room: str | None = None


def room_cases(room: str, entries: Sequence[events.Entry]) -> Iterator[Case]:
    """A room's turns up to any damaged record, or any meeting, whose turns answer nobody."""
    state, log = RoomState(entries), [entry.event for entry in entries]
    end = min([len(log), *state.damaged, *([state.meeting.began] if state.meeting else [])])
    for seq in dict.fromkeys(turn.messages[-1].seq for turn in state.turns if turn.messages):
        if seq <= end and isinstance(log[seq - 1], events.HumanSpoke):
            yield Case(_key(room, seq), log, seq, room)


def transcript_cases(messages: Sequence[Message], cast: Cast, settings: Settings) -> Iterator[Case]:
    log = [events.CastSet(cast), events.SettingsSet(settings), *spoken(messages)]
    so_far = ""
    for at, message in enumerate(messages):
        so_far = _key(so_far, message)
        ends_a_burst = at + 1 == len(messages) or messages[at + 1].role == "persona"
        if message.role == "human" and ends_a_burst:
            yield Case(so_far, log, at + 3)


def _key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
