"""Chooses who writes a slot."""

from tertulia.models.base import Model
from tertulia.models.caller import Caller
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.writers.artifact import write_artifact
from tertulia.writers.desk import Desk
from tertulia.writers.ensemble import suits_ensemble, write_turn
from tertulia.writers.seats import write_bubble


async def write(desk: Desk, room: RoomState, slot: Slot, model: Model, caller: Caller) -> None:
    """An ensemble writes later slots too, and may leave this one to be asked for again."""
    if room.turns[-1].staging.artifact and slot.role == "lead":
        await write_artifact(desk, room, slot, model, caller)
    elif suits_ensemble(room):
        await write_turn(desk, room, model, caller)
    else:
        await write_bubble(desk, room, slot, model, caller)
