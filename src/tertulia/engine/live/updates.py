"""What a person must be sent to be up to date with a live room, once or as it goes on."""

import asyncio
from collections.abc import AsyncGenerator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from tertulia.engine.live.approvals import ApprovalView
from tertulia.engine.live.items import PAGE, Item, items, page, position
from tertulia.engine.live.live_room import LiveRoom
from tertulia.engine.live.member import Member
from tertulia.engine.live.views import RoomView, room_view
from tertulia.formats.panel.rules import conferring
from tertulia.room.signals import Progress
from tertulia.text.html import to_html

# A draft is rendered whole each time, so a longer one is sent less often.
_LEAST_PAUSE_SECONDS = 0.05
_CHARACTERS_A_SECOND = 30_000
_INPUT_CHARACTERS = 200

# Cached, as every viewer of a draft needs the same HTML.
_html = lru_cache(maxsize=32)(to_html)

Phase = Literal["idle", "gathering", "thinking", "speaking"]


@dataclass(frozen=True)
class LookupView:
    tool: str
    # Its start. All of it comes with the reply, as an item.
    input: str


@dataclass(frozen=True)
class DraftView:
    author: str
    name: str
    # Empty while its persona thinks.
    text: str
    html: str
    # Empty for a guest.
    lookups: list[LookupView]


@dataclass(frozen=True)
class Live:
    phase: Phase
    drafts: list[DraftView]
    next: list[str]
    progress: Progress | None
    present: list[str]
    typing: list[str]
    # The personas whose notes are still to come.
    conferring: list[str]
    # The call that waits for the owner's word. A guest is not told of it.
    approval: ApprovalView | None


@dataclass(frozen=True)
class Update:
    seq: int
    # The items replace all earlier ones, and `more` says whether there are older.
    reset: bool
    more: bool
    items: list[Item]
    # None when it has not changed.
    room: RoomView | None
    live: Live


async def update(member: Member, after: int | None = None) -> Update:
    """What has changed since the sequence number `after`; without it, the newest page."""
    live, you = member.live, member.you
    state = live.state
    if you.id not in live.online.present:
        live.wake()
    live.online.saw(you.id)
    warnings = [*live.room.warnings, *filter(None, [live.last_error])]
    room, now = room_view(live.id, live.room.name, state, you, warnings), _live(member)
    seq, start = state.seq, position(state, (after or 0) + 1)
    if (
        after is not None
        and state.corrected <= after <= seq
        and len(state.timeline) - start <= PAGE
    ):
        return Update(seq, False, False, await items(state, you, start), room, await _rendered(now))
    newest = await page(state, you, seq + 1)
    return Update(seq, True, newest.more, newest.items, room, await _rendered(now))


async def follow(member: Member, after: int | None) -> AsyncGenerator[Update | None, None]:
    """Yields an update at once and on each change, and None about once a second between."""
    live, room, now, seen = member.live, None, None, None
    with live.online.watched_by(member.you.id):
        live.wake()
        while not live.is_closed and member.guest not in live.state.absent:
            changed, mark = live.changed, (live.state.seq, live.room.name, live.last_error)
            if mark != seen:
                news = await update(member, after)
                yield replace(news, room=None) if news.room == room else news
                room, now, after, seen = news.room, news.live, news.seq, mark
            else:
                # Most wake-ups are for a draft or a tick, and need nothing else recomputed.
                earlier, now = now, await _rendered(_live(member))
                yield None if now == earlier else Update(mark[0], False, False, [], None, now)
            length = sum(len(draft.text) for draft in now.drafts)
            await asyncio.sleep(_LEAST_PAUSE_SECONDS + length / _CHARACTERS_A_SECOND)
            await changed.wait()


async def _rendered(live: Live) -> Live:
    drafts = [
        replace(each, html=await asyncio.to_thread(_html, each.text)) if each.text else each
        for each in live.drafts
    ]
    return replace(live, drafts=drafts)


def _live(member: Member) -> Live:
    live, progress = member.live, member.live.progress
    if progress and member.guest:
        # A label can name the owner's models and paths.
        progress = replace(progress, label="Getting ready.")
    drafts = [
        DraftView(each.author, each.name, each.text, "", _lookups(member, each.author))
        for each in live.drafts.values()
    ]
    waiting = []
    if turn := live.state.open_turn:
        begun = {line.author for line in turn.replies} | turn.silent | set(live.drafts)
        waiting = [slot.persona for slot in turn.staging.slots if slot.persona not in begun]
    present, typing = sorted(live.online.present), sorted(live.online.typing)
    approval = live.approvals.waiting if live.state.open_turn and not member.guest else None
    return Live(
        _phase(live), drafts, waiting, progress, present, typing, conferring(live.state), approval
    )


def _lookups(member: Member, author: str) -> list[LookupView]:
    made = [each for each in member.live.lookups if each.author == author and not member.guest]
    return [LookupView(each.tool, each.input[:_INPUT_CHARACTERS]) for each in made]


def _phase(live: LiveRoom) -> Phase:
    if live.is_gathering:
        return "gathering"
    if any(draft.text for draft in live.drafts.values()):
        return "speaking"
    is_owed = live.state.unanswered is not None and not live.last_error
    return "thinking" if is_owed or live.is_running else "idle"
