"""The tools of the owner's MCP servers. A call waits for their word, unless it is allowed."""

import asyncio
import json
import re
from collections.abc import Callable, Mapping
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


async def server_tools(
    outside: Outside,
    asking: asyncio.Lock,
    room: RoomState,
    persona: Persona,
    caller: Caller,
    fit: Callable[[str], str],
) -> list[Tool]:
    """`asking` is held while the owner is asked, as they can answer only one at a time."""
    if not (servers := outside.servers):
        return []
    card = persona.card

    async def is_approved(tool: ServerTool, given: str) -> bool:
        async with asking:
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
        given = printable(json.dumps(arguments, ensure_ascii=False))
        result = "Error: the room's owner did not approve this call. Answer without it."
        if await is_approved(tool, given):
            result = fit(printable(await servers.call(tool.server, tool.name, dict(arguments))))
        is_shared = tool.server in common and not room.files_of(card.id)
        caller.log(ToolUsed(card.id, f"{tool.server}/{tool.name}", given, result, is_shared))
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
