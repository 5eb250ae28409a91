"""The tools of the owner's MCP servers. A call waits for their word, unless it is allowed."""

import asyncio
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from tertulia.errors import TertuliaError
from tertulia.models.caller import Caller
from tertulia.models.request import Tool
from tertulia.room.cast import Persona
from tertulia.room.events import Noticed, ToolUsed
from tertulia.room.signals import Approval
from tertulia.room.state import RoomState
from tertulia.room.toolset import for_whom
from tertulia.text.printable import printable
from tertulia.tools.outside import Outside
from tertulia.tools.servers import ServerTool

_NAME_CHARACTERS, _DESCRIPTION_CHARACTERS = 64, 1000
_MADE_IN_PRIVATE = "A colleague has just made this very call, and its result is private to them."


@dataclass
class TurnCalls:
    """What the personas of one turn share, so that no call is made twice."""

    # Held while a call is made, so that a colleague who wants the same waits for it.
    locks: dict[tuple[str, str], asyncio.Lock] = field(default_factory=dict)
    made: dict[tuple[str, str], ToolUsed] = field(default_factory=dict)
    # Held while the owner is asked, as they can answer only one at a time.
    asking: asyncio.Lock = field(default_factory=asyncio.Lock)


async def server_tools(
    outside: Outside,
    calls: TurnCalls,
    room: RoomState,
    persona: Persona,
    caller: Caller,
    fit: Callable[[str], str],
) -> list[Tool]:
    if not (servers := outside.servers):
        return []
    card = persona.card

    async def is_approved(tool: ServerTool, given: str) -> bool:
        async with calls.asking:
            # A guest's words must not set the owner's programs working unseen.
            if outside.config.is_allowed(tool.server, tool.name) and not room.guests - room.absent:
                return True
            caller.show(approval := Approval(card.name, tool.server, tool.name, given))
            if not approval.ask:
                remedy = f"`tertulia tools allow {tool.server} {tool.name}`"
                problem = f"{card.name} wanted {tool.name}, and nobody could be asked."
                caller.log(Noticed(f"{problem} Allow it with {remedy}."))
            decision = await approval.ask() if approval.ask else "no"
            if decision == "always":
                outside.config.allow(tool.server, tool.name)
            return decision != "no"

    async def run(tool: ServerTool, arguments: Mapping[str, Any]) -> str:
        given = printable(json.dumps(arguments, ensure_ascii=False, sort_keys=True))
        key = (f"{tool.server}/{tool.name}", given)
        is_shared = tool.server in common and not room.files_of(card.id)
        async with calls.locks.setdefault(key, asyncio.Lock()):
            # Colleagues who think apart must not each send the same email or payment.
            if (earlier := calls.made.get(key)) and earlier.persona != card.id:
                return fit(earlier.result) if earlier.is_shared else _MADE_IN_PRIVATE
            result = "Error: the room's owner did not approve this call. Answer without it."
            if await is_approved(tool, given):
                answer = await servers.call(tool.server, tool.name, dict(arguments))
                result = fit(printable(answer))
            use = calls.made[key] = ToolUsed(card.id, *key, result, is_shared)
            caller.log(use)
            return result

    grants = [for_whom(each) for each in room.settings.mcp]
    common = [name for whom, name in grants if whom is None]
    own = [name for whom, name in grants if whom == card.name]
    offered: dict[str, Tool] = {}
    for server in dict.fromkeys([*common, *own]):
        try:
            listed = await servers.tools(server)
        except TertuliaError as error:
            caller.log(Noticed(str(error)))
            continue
        for tool in listed:
            name = re.sub(r"[^\w-]", "_", f"{server}__{tool.name}", flags=re.A)[-_NAME_CHARACTERS:]
            schema = {"properties": {}, **tool.schema}
            about = tool.description[:_DESCRIPTION_CHARACTERS]
            example = json.dumps(dict.fromkeys(schema["properties"], "…"), ensure_ascii=False)
            offered[name] = Tool(name, about, schema, example, partial(run, tool))
    return list(offered.values())
