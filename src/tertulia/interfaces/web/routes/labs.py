"""The labs that this home has used."""

from typing import Any

from fastapi import APIRouter

from tertulia.evaluation.lab import commands as labs
from tertulia.interfaces.web.access import OwnedHome

router = APIRouter(prefix="/api", tags=["labs"])


@router.get("/labs")
async def list_labs(live_home: OwnedHome) -> list[dict[str, Any]]:
    """List the labs, each as `lab history --json` prints it, with its tables."""
    return await labs.overview(live_home.home)
