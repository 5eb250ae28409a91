"""The panel: a person speaks, the room may confer, and the staged seats answer in order."""

from tertulia.formats.steps import Close, Confer, Open, Speak, Step, Together, Wait
from tertulia.room.state import RoomState


def next_step(room: RoomState) -> Step:
    turn = room.open_turn
    if turn is None:
        return Open(room.public_view()) if room.owes_turn else Wait()
    if not turn.staging.slots:
        return Close("held", turn.staging.why)
    if thinking := conferring(room):
        return Together(tuple(map(Confer, thinking)))
    seated = {persona.card.id for persona in room.cast.personas}
    heard = {line.author for line in turn.replies} | turn.silent
    # Whatever the message was taken for, it proved to be a change to a document.
    is_done = any(artifact.version > 1 for artifact in turn.artifacts)
    for slot in turn.staging.slots if turn.staging.artifact or not is_done else ():
        if slot.persona in seated - heard:
            return Speak(slot)
    if turn.replies:
        return Close("answered")
    return Close("failed", "Nobody could answer. Your message is kept.")


def conferring(room: RoomState) -> list[str]:
    """The personas whose notes are still to come. An ensemble confers within its one call."""
    if not (turn := room.open_turn) or room.settings.writer == "ensemble":
        return []
    due = {persona.card.id for persona in room.cast.personas} - {e.persona for e in turn.notes}
    return [persona for persona in turn.staging.conferring if persona in due]
