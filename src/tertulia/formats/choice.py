"""The formats, and which of them has a room's next step."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from tertulia.formats.council import calls as chair
from tertulia.formats.council import rules as protocol
from tertulia.formats.meeting import calls as moderator
from tertulia.formats.meeting import rules as agenda
from tertulia.formats.panel import calls as writing
from tertulia.formats.panel import rules as panel
from tertulia.formats.steps import Step
from tertulia.models.caller import Caller
from tertulia.replies.prompter import Prompter
from tertulia.room.state import RoomState


@dataclass(frozen=True)
class Format:
    name: str
    # A pure function: it reads the room, and calls no model.
    next_step: Callable[[RoomState], Step]
    # Makes the calls of one of its own steps, and logs the results through the caller.
    carry_out: Callable[[Step, RoomState, Prompter, Caller], Awaitable[None]]


def format_of(room: RoomState) -> Format:
    if room.sitting:
        return Format("council", protocol.next_step, chair.carry_out)
    if room.meeting:
        return Format("meeting", agenda.next_step, moderator.carry_out)
    return Format("panel", panel.next_step, writing.carry_out)
