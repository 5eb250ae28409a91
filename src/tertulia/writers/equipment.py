"""Lets a persona use its tools in private, before it speaks."""

from dataclasses import replace

from tertulia.models.base import Model, Request
from tertulia.models.caller import Caller
from tertulia.room.cast import Persona
from tertulia.room.events import ToolUsed
from tertulia.room.state import RoomState
from tertulia.tools.consulting import Consultation
from tertulia.tools.memory import Memory
from tertulia.tools.toolbox import Toolbox, Use

_MOST_CALLS = 3
_LINES_SEARCHED = 2000


async def equipped(
    request: Request, room: RoomState, persona: Persona, model: Model, caller: Caller
) -> Request:
    """The request, with what the tools gave. Its memory is the room's talk and its own notes."""
    seat = persona.card.id
    own = [use for turn in room.turns for use in turn.tool_uses if use.persona == seat]
    notes = [f"Your note: {use.input}" for use in own if use.tool == "memory_write"]
    talk = [f"{line.name}: {line.text}" for line in room.lines[-_LINES_SEARCHED:]]

    def log(use: Use) -> None:
        caller.log(ToolUsed(seat, use.tool, use.input, use.result))

    toolbox = Toolbox(persona.tools, Memory([*talk, *notes]), log)
    consultation = Consultation(model, caller, toolbox, _MOST_CALLS, seat)
    await consultation.gather(request, room.last_message.text if room.last_message else "")
    return replace(request, cue=consultation.informed(request.cue))
