"""The formats, and which of them has a room's next step."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from tertulia.formats.council import calls as council_calls
from tertulia.formats.council import rules as council_rules
from tertulia.formats.meeting import calls as meeting_calls
from tertulia.formats.meeting import rules as meeting_rules
from tertulia.formats.panel import calls as panel_calls
from tertulia.formats.panel import rules as panel_rules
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
        return Format("council", council_rules.next_step, council_calls.carry_out)
    if room.meeting:
        return Format("meeting", meeting_rules.next_step, meeting_calls.carry_out)
    return Format("panel", panel_rules.next_step, panel_calls.carry_out)
