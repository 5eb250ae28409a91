"""The labs that this home has used."""

from typing import Any

from fastapi import APIRouter

from tertulia.api import labs
from tertulia.web.access import OwnedLobby

router = APIRouter(prefix="/api", tags=["labs"])


@router.get("/labs")
async def list_labs(lobby: OwnedLobby) -> list[dict[str, Any]]:
    """Each as `lab history --json` prints it, with its tables."""
    return await labs.overview(lobby.home)
