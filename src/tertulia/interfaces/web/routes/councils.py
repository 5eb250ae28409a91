"""Councils. To stop one, stop the room's turn."""

import asyncio
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from fastapi import APIRouter, Response

from tertulia.engine.live.items import Lookup, lookups
from tertulia.engine.live.remedies import for_a_council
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


class CouncilSitting(Body):
    """`models` are by founder's name. With `implement`, the decision is also written up."""

    models: dict[str, Text] = {}  # noqa: RUF012
    implement: bool = False


class NewRound(Body):
    facts: str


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
    """Call a council. The same terms and material as the latest's give that one, for nothing."""
    return Called(await live_home.call_council(live, new.terms))


@router.post("/estimate")
async def estimate_council(live_home: OwnedHome, live: OwnedRoom, new: NewCouncil) -> Outlook:
    terms, models = replace(new.terms, question=new.question.strip()), live_home.home.models
    held = councils.already_asked(live.room, terms, models)
    return councils.estimate(live.room, terms, models, held)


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
    html = await asyncio.to_thread(
        record_html, council, language, is_owner=not member.guest, worded=for_a_council
    )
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
async def resume_council(
    live_home: OwnedHome, live: OwnedRoom, number: int, sitting: CouncilSitting | None = None
) -> None:
    """Resume a council. It asks only for what is missing."""
    sitting = sitting or CouncilSitting()
    await live_home.resume_council(live, number, sitting.models, implement=sitting.implement)


@router.post("/{number}/rounds", status_code=201)
async def reopen_council(
    live_home: OwnedHome, live: OwnedRoom, number: int, new: NewRound
) -> Called:
    """Put the question to the same founders again, with new facts, as a new council."""
    terms = councils.reopened(councils.council_of(live.room, number), new.facts)
    return Called(await live_home.call_council(live, terms))
