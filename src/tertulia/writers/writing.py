"""Carries out a panel's steps: chooses what a slot needs next, and who writes it."""

from tertulia.formats.panel import Confer
from tertulia.formats.steps import Speak, Step
from tertulia.models.base import Model, Traits
from tertulia.models.caller import Caller
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.writers.desk import Desk
from tertulia.writers.ensemble import suits_ensemble, write_turn
from tertulia.writers.ground import commit, lacks_stance
from tertulia.writers.lead import Lead
from tertulia.writers.notes import write_note
from tertulia.writers.seats import write_bubble


async def carry_out(step: Step, room: RoomState, desk: Desk, caller: Caller) -> None:
    match step:
        case Confer(persona):
            await write_note(desk, room, persona, caller)
        case Speak(slot):
            await desk.speak(
                room, slot, caller, lambda model: _write(desk, room, slot, model, caller)
            )


async def _write(desk: Desk, room: RoomState, slot: Slot, model: Model, caller: Caller) -> None:
    """It may leave the slot to be asked for again, and an ensemble writes later slots too."""
    staging, is_ensemble = room.turns[-1].staging, suits_ensemble(room)
    voiced = [
        room.cast.persona(each.persona) for each in (staging.slots if is_ensemble else [slot])
    ]
    undecided = next((each for each in voiced if lacks_stance(room, each)), None)
    # A dissenter's note is its stance.
    if undecided and slot.role != "dissent":
        await commit(desk, room, undecided, model, caller)
    elif is_ensemble:
        await write_turn(desk, room, model, caller)
    elif _may_write(room, slot, await caller.prepare(model)):
        await Lead(desk, room, slot, model, caller).write()
    else:
        await write_bubble(desk, room, slot, model, caller)


def _may_write(room: RoomState, slot: Slot, traits: Traits) -> bool:
    """A strong model decides whether a document is wanted. For a small one the producer does."""
    staging = room.turns[-1].staging
    if slot.role != "lead" or staging.artifact or traits.small:
        return slot.role == "lead" and staging.artifact
    is_barred = slot.ceiling is None or slot.continues or staging.distress or staging.onward
    is_practical = staging.mode in ("decide", "other") and not (
        staging.in_scene or staging.condenses
    )
    is_likely = room.artifacts or staging.conferring or is_practical
    return bool(is_likely) and not is_barred and staging.closure != "farewell"
