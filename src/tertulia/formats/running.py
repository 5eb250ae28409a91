"""The formats, and which of them has a room's next step."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from tertulia.formats import panel
from tertulia.formats.council import protocol
from tertulia.formats.meeting import agenda
from tertulia.formats.steps import Step
from tertulia.models.caller import Caller
from tertulia.room.state import RoomState
from tertulia.writers import moderator, writing
from tertulia.writers.council import chair
from tertulia.writers.desk import Desk


@dataclass(frozen=True)
class Format:
    name: str
    # Pure: it reads the room, and calls nothing.
    next_step: Callable[[RoomState], Step]
    # Makes the calls of one of its own steps, and logs the results through the caller.
    carry_out: Callable[[Step, RoomState, Desk, Caller], Awaitable[None]]


def format_of(room: RoomState) -> Format:
    if room.sitting:
        return Format("council", protocol.next_step, chair.carry_out)
    if room.meeting:
        return Format("meeting", agenda.next_step, moderator.carry_out)
    return Format("panel", panel.next_step, writing.carry_out)
