"""What may be taken back in a room. Each check gives the events that do it."""

from tertulia.errors import InputError
from tertulia.exchange.items import find
from tertulia.room import events
from tertulia.room.state import RoomState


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
    return [events.TakenBack(message, with_message=True), new]


def undone(room: RoomState, human: str) -> list[events.Event]:
    return [events.TakenBack(last_message_of(room, human), with_message=True, owes_turn=False)]
