"""Checks an edit, undo or regeneration in a room, and returns the events that carry it out."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile

from tertulia.engine.live.items import find
from tertulia.errors import InputError
from tertulia.room import events
from tertulia.room.state import RoomState
from tertulia.room.turn import Turn

Correction = Callable[[RoomState], list[events.Event]]


def check_is_a_chat(room: RoomState) -> None:
    if room.meeting:
        raise InputError("A meeting's turns stay on record. Send a message to steer it.")
    if room.last_council:
        raise InputError("A council stays on record. Ask about it, or call another.")


def last_message_of(room: RoomState, human: str) -> int:
    last = room.last_message
    if not last:
        raise InputError("There is no message to take back. Send one first.")
    if last.author != human or not isinstance(find(room, last.seq), events.HumanSpoke):
        raise InputError("Only your own message can be edited, while it is the last.")
    return last.seq


def edited(room: RoomState, message: int, new: events.HumanSpoke) -> list[events.Event]:
    if last_message_of(room, new.author) != message:
        raise InputError("Only your own message can be edited, while it is the last.")
    return [_without(room, message, new.author), new]


def undone(room: RoomState, human: str) -> list[events.Event]:
    return [replace(_without(room, last_message_of(room, human), human), owes_turn=False)]


def is_unfinished(room: RoomState) -> bool:
    """Whether the last turn of a chat failed or was stopped, and nothing has been asked since."""
    if not room.turns or room.owes_turn or room.meeting or room.last_council:
        return False
    return room.turns[-1].is_void or room.turns[-1].status in ("failed", "stopped")


def redone(room: RoomState) -> list[events.Event]:
    if not room.turns:
        raise InputError("There is nothing to regenerate. Send a message first.")
    if room.owes_turn:
        raise InputError("A newer message is waiting for its answer. Wait for that.")
    return [events.TakenBack(room.last_asked)]


def _without(room: RoomState, message: int, author: str) -> events.TakenBack:
    """The event that takes a message back. It never removes or stops an answer to others."""

    def is_shared(turn: Turn) -> bool:
        # Anyone may have asked for a call, a continuation or a second try.
        was_requested = all(line.seq != turn.answers for line in turn.messages)
        is_a_guests = author in room.guests and was_requested
        return is_a_guests or any(line.author != author for line in turn.messages)

    if (turn := room.open_turn) and turn.answers < message and is_shared(turn):
        raise InputError("The panel is answering someone else. Try again when it has finished.")
    answers = takewhile(lambda turn: turn.answers >= message, reversed(room.turns))
    keeps_turns = any(turn.status == "answered" and is_shared(turn) for turn in answers)
    return events.TakenBack(message, with_message=True, keeps_turns=keeps_turns)
