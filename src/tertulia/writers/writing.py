"""Chooses what a slot needs next, and who writes it."""

from tertulia.models.base import Model
from tertulia.models.caller import Caller
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.writers.artifact import write_artifact
from tertulia.writers.desk import Desk
from tertulia.writers.ensemble import suits_ensemble, write_turn
from tertulia.writers.expert import contribute
from tertulia.writers.ground import commit, lacks_stance
from tertulia.writers.seats import write_bubble


async def write(desk: Desk, room: RoomState, slot: Slot, model: Model, caller: Caller) -> None:
    """It may leave the slot to be asked for again, and an ensemble writes later slots too."""
    if room.meeting:
        await contribute(desk, room, room.meeting, slot, model, caller)
        return
    staging, is_ensemble = room.turns[-1].staging, suits_ensemble(room)
    voiced = [
        room.cast.persona(each.persona) for each in (staging.slots if is_ensemble else [slot])
    ]
    if undecided := next((each for each in voiced if lacks_stance(room, each)), None):
        await commit(desk, room, undecided, model, caller)
    elif staging.artifact and slot.role == "lead":
        await write_artifact(desk, room, slot, model, caller)
    elif is_ensemble:
        await write_turn(desk, room, model, caller)
    else:
        await write_bubble(desk, room, slot, model, caller)
