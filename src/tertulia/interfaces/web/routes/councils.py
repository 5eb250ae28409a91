"""Councils. To stop one, stop the room's turn."""

import asyncio
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Response

from tertulia.engine.live.items import Lookup, lookups
from tertulia.formats.council import convening as councils
from tertulia.formats.council.cost import Outlook
from tertulia.formats.council.criteria import DEFAULT_CRITERIA
from tertulia.formats.council.page import record_html, record_page
from tertulia.interfaces.web.access import Looking, OwnedHome, OwnedRoom
from tertulia.interfaces.web.bodies import Body, Text, download

router = APIRouter(prefix="/api/rooms/{room}/councils", tags=["councils"])


class NewCouncil(Body):
    """A council's terms. Founders are given by name, and a model of "" is the room's."""

    question: str
    founders: list[str] | None = None
    models: dict[str, Text] = {}  # noqa: RUF012
    criteria: str = DEFAULT_CRITERIA
    implement: bool = False
    returns: int = councils.USUAL_RETURNS

    @property
    def terms(self) -> councils.Terms:
        return councils.Terms(**self.model_dump())


@dataclass(frozen=True)
class Called:
    number: int


@dataclass(frozen=True)
class RecordView:
    html: str
    # Those of its latest sitting. Empty for a guest.
    lookups: list[Lookup]


@router.post("", status_code=201)
async def convene_council(live_home: OwnedHome, live: OwnedRoom, new: NewCouncil) -> Called:
    await live.files_read()
    async with live.acting:
        council = await councils.convene(live.room, new.terms, live_home.home.models)
        live.run()
    await live_home.name_after(live, council.began)
    return Called(council.number)


@router.post("/estimate")
async def estimate_council(live_home: OwnedHome, live: OwnedRoom, new: NewCouncil) -> Outlook:
    return councils.estimate(live.room, new.terms, live_home.home.models)


@router.get("/{number}")
async def show_council(live: OwnedRoom, number: int) -> dict[str, Any]:
    """The verdict and the record, as `council run --json` prints them."""
    return councils.report(live.room, councils.council_of(live.room, number))


@router.get("/{number}/view")
async def view_council(member: Looking, number: int) -> RecordView:
    room = member.live.room
    turn = councils.council_of(room, number).turn
    made = lookups(room.state, turn.tool_uses) if turn and not member.guest else []
    # A copy, as the council may go on while its record is drawn.
    council, language = deepcopy(councils.council_of(room, number)), room.state.language
    html = await asyncio.to_thread(record_html, council, language, is_owner=not member.guest)
    return RecordView(html, made)


@router.get("/{number}/export", response_class=Response)
async def export_council(
    live: OwnedRoom, number: int, format: councils.RecordFormat = "html"
) -> Response:
    council = councils.council_of(live.room, number)
    if format == "html":
        text = await asyncio.to_thread(record_page, deepcopy(council), live.state.language)
    else:
        text = councils.export(live.room, council, format)
    return download(text, f"{live.room.name} council {number}", format)


@router.post("/{number}/sittings", status_code=204)
async def resume_council(live: OwnedRoom, number: int) -> None:
    """Resume a council. It asks only for what is missing."""
    async with live.acting:
        await councils.resume(live.room, councils.council_of(live.room, number))
        live.run()
