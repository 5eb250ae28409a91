"""What is remembered of a person."""

from fastapi import APIRouter

from tertulia.api.people import checked_author
from tertulia.studies.learning.memory import MemoryView
from tertulia.web.access import OwnedLobby
from tertulia.web.bodies import Body

router = APIRouter(prefix="/api", tags=["memory"])


class MemoryChanges(Body):
    facts: list[str] | None = None
    length: str | None = None
    voices: str | None = None
    challenge: str | None = None


@router.get("/memory")
async def show_memory(lobby: OwnedLobby, name: str | None = None) -> MemoryView:
    return await lobby.home.lessons.memories.view(checked_author(name or None))


@router.patch("/memory", status_code=204)
async def edit_memory(lobby: OwnedLobby, changes: MemoryChanges, name: str | None = None) -> None:
    await lobby.home.lessons.memories.edit(checked_author(name or None), **changes.model_dump())


@router.delete("/memory", status_code=204)
async def erase_memory(lobby: OwnedLobby, name: str | None = None) -> None:
    await lobby.home.lessons.memories.erase(checked_author(name or None))
