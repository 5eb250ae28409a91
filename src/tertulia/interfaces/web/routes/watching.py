"""Seeing a room: once, page by page, or as it happens."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from time import monotonic
from typing import Annotated

from fastapi import APIRouter, Header
from pydantic import TypeAdapter
from starlette.exceptions import HTTPException
from starlette.responses import StreamingResponse

from tertulia.engine.live.items import Page, page
from tertulia.engine.live.live_home import LiveHome
from tertulia.engine.live.member import Member
from tertulia.engine.live.updates import Update, follow, update
from tertulia.interfaces.web.access import Looking, TheSite

router = APIRouter(prefix="/api/rooms/{room}", tags=["watching"])

PING_SECONDS = 15.0

_GUEST_STREAMS = 8
_UPDATE = TypeAdapter(Update)


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


@router.get("")
async def show_room(member: Looking, after: int | None = None) -> Update:
    """The room and its newest items; with `after`, the items since that `seq`."""
    return await update(member, after)


@router.get("/items")
async def list_items(member: Looking, before: int) -> Page:
    return await page(member.live.state, member.you, before)


@router.get("/events", response_class=EventStream, status_code=200)
async def stream_room(
    member: Looking,
    site: TheSite,
    after: int | None = None,
    last_event_id: Annotated[int | None, Header()] = None,
) -> EventStream:
    """Server-sent events: `update` at once and on each change, `ping`, and `gone` for good."""
    if member.guest and member.live.online.streams[member.guest] >= _GUEST_STREAMS:
        raise HTTPException(429, "You have this room open too many times. Close a tab.")
    events = _events(member, after if last_event_id is None else last_event_id, site.live_home)
    return EventStream(events, headers={"X-Accel-Buffering": "no"})


async def _events(member: Member, after: int | None, live_home: LiveHome) -> AsyncIterator[str]:
    last_sent = monotonic()
    async with aclosing(follow(member, after)) as updates:
        async for news in updates:
            if news:
                yield f"event: update\nid: {news.seq}\ndata: {_UPDATE.dump_json(news).decode()}\n\n"
            elif monotonic() - last_sent >= PING_SECONDS:
                # An event, as a page cannot see a comment, so could not notice its absence.
                yield "event: ping\ndata: {}\n\n"
            else:
                continue
            last_sent = monotonic()
    if not live_home.is_closed:
        yield "event: gone\ndata: {}\n\n"
