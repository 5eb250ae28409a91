"""The search service and the MCP servers. No key is sent back, and no request names a program."""

from dataclasses import dataclass

from fastapi import APIRouter

from tertulia.errors import InputError, TertuliaError
from tertulia.interfaces.web.access import OwnedHome, OwnedRoom
from tertulia.interfaces.web.bodies import Body, Text
from tertulia.room.signals import Decision
from tertulia.tools.search import SearchService, ServiceName, search

router = APIRouter(prefix="/api", tags=["tools"])


class SearchChoice(Body):
    """SearXNG takes a `url`, and the others a `key`."""

    service: ServiceName
    url: Text = ""
    key: Text = ""


class Ruling(Body):
    decision: Decision


@dataclass(frozen=True)
class ToolsView:
    search: ServiceName | None
    # Such as "SearXNG at http://localhost:8080".
    search_title: str
    servers: list[str]


@router.get("/tools")
async def list_tools(live_home: OwnedHome) -> ToolsView:
    config = live_home.home.tool_config
    service = config.search_service()
    servers = [name for name, each in config.servers().items() if not each.disabled]
    return ToolsView(service.name if service else None, str(service or ""), servers)


@router.put("/tools/search", status_code=204)
async def choose_search(live_home: OwnedHome, choice: SearchChoice) -> None:
    """Save the search service, if it answers one trial search."""
    given = choice.url if choice.service == "searxng" else choice.key
    try:
        await search(service := SearchService.of(choice.service, given), "weather")
    except TertuliaError as error:
        raise InputError(str(error)) from None
    live_home.home.tool_config.set_search(service)


@router.delete("/tools/search", status_code=204)
async def forget_search(live_home: OwnedHome) -> None:
    live_home.home.tool_config.set_search(None)


@router.put("/rooms/{room}/approvals/{approval}", status_code=204)
async def answer_approval(live: OwnedRoom, approval: str, ruling: Ruling) -> None:
    """Allow or refuse the call in `live.approval`. Only the first answer counts."""
    live.approvals.answer(approval, ruling.decision)
