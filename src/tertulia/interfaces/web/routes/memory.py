"""What is remembered of a person."""

from fastapi import APIRouter

from tertulia.engine.learning.memory import MemoryView
from tertulia.engine.people import checked_author
from tertulia.interfaces.web.access import OwnedHome
from tertulia.interfaces.web.bodies import Body

router = APIRouter(prefix="/api", tags=["memory"])


class MemoryChanges(Body):
    facts: list[str] | None = None
    length: str | None = None
    voices: str | None = None
    challenge: str | None = None


@router.get("/memory")
async def show_memory(live_home: OwnedHome, name: str | None = None) -> MemoryView:
    return await live_home.home.lessons.memories.view(checked_author(name or None))


@router.patch("/memory", status_code=204)
async def edit_memory(
    live_home: OwnedHome, changes: MemoryChanges, name: str | None = None
) -> None:
    await live_home.home.lessons.memories.edit(checked_author(name or None), **changes.model_dump())


@router.delete("/memory", status_code=204)
async def erase_memory(live_home: OwnedHome, name: str | None = None) -> None:
    await live_home.home.lessons.memories.erase(checked_author(name or None))
