"""Reviews, comparisons and trends. None of these calls a model."""

import asyncio
from dataclasses import dataclass
from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from tertulia.engine.live.remedies import for_a_page
from tertulia.evaluation import measuring
from tertulia.evaluation.ab import comparisons
from tertulia.evaluation.ab.study import Studies, Vote
from tertulia.evaluation.ab.table import study_sheet
from tertulia.exchange.sheets import Sheet
from tertulia.exchange.transcripts.message import Message
from tertulia.exchange.transcripts.reading import read_transcript
from tertulia.exchange.transcripts.rooms import messages_of
from tertulia.files import decode
from tertulia.interfaces.web.access import OwnedHome, OwnedRoom
from tertulia.interfaces.web.bodies import RAW_BODY, Body, Text, download
from tertulia.review.measures import Measures
from tertulia.review.page import review_html, review_page
from tertulia.review.report import review_report
from tertulia.review.transcript import measure_transcript
from tertulia.room.signals import unwatched
from tertulia.text.html import to_html

router = APIRouter(prefix="/api", tags=["measures"])


@dataclass(frozen=True)
class Overview:
    comparisons: list[Sheet]
    experiments: list[Sheet]
    trends: list[Sheet]
    # How many pairs await a person's vote, by comparison.
    waiting: dict[str, int]


@dataclass(frozen=True)
class Bubble:
    author: str
    html: str


@dataclass(frozen=True)
class NextPair:
    """The next pair to vote on. `result` waits for the last vote, as it would reveal the arms."""

    waiting: int
    key: str | None
    context: list[Bubble]
    left: list[Bubble]
    right: list[Bubble]
    result: Sheet | None


class Ballot(Body):
    comparison: Text
    key: Text
    vote: Vote


@router.get("/rooms/{room}/review", response_model=None)
async def review_room(
    live: OwnedRoom, format: Literal["json", "html"] = "json"
) -> dict[str, Any] | Response:
    """Review a room: what `review --json` prints with the report as `html`, or the report file."""
    seen = await measure_transcript(messages_of(live.state), unwatched)
    if format == "html":
        page = await asyncio.to_thread(review_page, live.room.name, seen)
        return download(page, f"{live.room.name} review", format)
    return await asyncio.to_thread(_shown, seen, live.room.name)


@router.post("/reviews", openapi_extra=RAW_BODY)
async def review_file(_: OwnedHome, request: Request, name: str = "The file") -> dict[str, Any]:
    """Review the transcript in the body. It is not kept."""
    file = await request.body()
    messages = await asyncio.to_thread(lambda: read_transcript(decode(file, name), name))
    return await asyncio.to_thread(_shown, await measure_transcript(messages, unwatched), name)


@router.get("/measures")
async def show_measures(live_home: OwnedHome) -> Overview:
    home = live_home.home
    results = await comparisons.results(home)
    return Overview(
        [study_sheet(*each) for each in results],
        await measuring.experiment_results(home),
        await measuring.trends(home),
        {study.name: sum(each.awaits_vote for each in pairs) for study, pairs in results},
    )


@router.get("/pairs")
async def next_pair(live_home: OwnedHome, comparison: Text) -> NextPair:
    kept = Studies(live_home.home.store)
    study = await kept.named(comparison)
    if waiting := await kept.awaiting_votes(study):
        first = waiting[0]
        sides = (first.context, first.left, first.right)
        context, left, right = [await asyncio.to_thread(_bubbles, each) for each in sides]
        return NextPair(len(waiting), first.key, context, left, right, None)
    (result,) = await comparisons.results(live_home.home, comparison)
    return NextPair(0, None, [], [], [], study_sheet(*result))


@router.post("/votes", status_code=204)
async def vote(live_home: OwnedHome, ballot: Ballot) -> None:
    kept = Studies(live_home.home.store)
    await kept.vote(await kept.named(ballot.comparison), ballot.key, ballot.vote)


@router.delete("/votes", status_code=204)
async def take_vote_back(live_home: OwnedHome, comparison: Text, key: Text) -> None:
    kept = Studies(live_home.home.store)
    await kept.vote(await kept.named(comparison), key, None)


def _shown(seen: Measures, name: str) -> dict[str, Any]:
    return review_report(seen) | {"name": name, "html": review_html(seen, worded=for_a_page)}


def _bubbles(messages: list[Message]) -> list[Bubble]:
    return [Bubble(each.author, to_html(each.text)) for each in messages]
