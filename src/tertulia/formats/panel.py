"""The panel: a person speaks, the staged seats answer in order, and the floor goes back."""

from tertulia.formats.steps import Close, Open, Speak, Step, Wait
from tertulia.room.state import RoomState


def next_step(room: RoomState) -> Step:
    turn = room.open_turn
    if turn is None:
        return Open(room.public_view()) if room.owes_turn else Wait()
    if not turn.staging.slots:
        return Close("held", turn.staging.why)
    seated = {persona.card.id for persona in room.cast.personas}
    heard = {line.author for line in turn.replies} | turn.silent
    for slot in turn.staging.slots:
        if slot.persona in seated - heard:
            return Speak(slot)
    if turn.replies:
        return Close("answered")
    return Close("failed", "Nobody could answer. Your message is kept.")
