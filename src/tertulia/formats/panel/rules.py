"""The panel: a person speaks, the room may confer, and the staged seats answer in order."""

from dataclasses import dataclass

from tertulia.formats.steps import Close, Open, Speak, Step, Together, Wait
from tertulia.room.card import Presence
from tertulia.room.state import RoomState
from tertulia.room.turn import Turn


@dataclass(frozen=True)
class Confer(Step):
    """Have a persona think alone, and write the lead a note."""

    persona: str


def next_step(room: RoomState) -> Step:
    turn = room.open_turn
    if turn is None:
        return Open(room.public_view()) if room.owes_turn else Wait()
    if not turn.staging.slots:
        return Close("held", turn.staging.why)
    if thinking := conferring(room):
        return Together(tuple(map(Confer, thinking)))
    seated = _free_to_speak(room)
    heard = {line.author for line in turn.replies} | turn.silent
    for slot in () if _is_over_early(room, turn) else turn.staging.slots:
        if slot.persona in seated - heard:
            return Speak(slot)
    if turn.replies:
        return Close("answered")
    if not turn.silent:
        return Close("stopped", "Whoever was to answer has been muted, or has left.")
    return Close("failed", "Nobody could answer. Your message is kept.")


def _free_to_speak(room: RoomState) -> set[str]:
    seated = (persona.card.id for persona in room.cast.personas)
    return {each for each in seated if room.presence.get(each) != Presence.MUTED}


def _is_over_early(room: RoomState, turn: Turn) -> bool:
    staging = turn.staging
    if staging.asks_each or staging.addressed or room.settings.attendance == "everyone":
        return False
    # Whatever the message was taken for, it proved to be a change to a document.
    is_revision = not staging.artifact and any(each.version > 1 for each in turn.artifacts)
    # In small talk nobody speaks over a question that is waiting for the person's answer.
    is_chat = staging.mode == "banter" and not (staging.in_scene or staging.onward)
    asks_back = is_chat and bool(turn.replies) and turn.replies[-1].text.endswith(("?", "？"))
    return is_revision or asks_back


def conferring(room: RoomState) -> list[str]:
    """The personas whose notes are still to come. An ensemble confers within its one call."""
    if not (turn := room.open_turn) or room.settings.writer == "ensemble":
        return []
    due = _free_to_speak(room) - {note.persona for note in turn.notes}
    return [persona for persona in turn.staging.conferring if persona in due]
