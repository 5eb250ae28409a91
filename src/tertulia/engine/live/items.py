"""A room's timeline, as one person may see it. Fields may be added, never renamed."""

import asyncio
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Literal

from tertulia.engine.live.remedies import for_a_page
from tertulia.engine.live.views import You
from tertulia.room import events
from tertulia.room.council_events import CouncilCalled
from tertulia.room.meeting_events import CHECK_IN_FAILED
from tertulia.room.removals import REMOVED
from tertulia.room.state import RoomState
from tertulia.text.html import to_html

PAGE = 50

# A cause can name the owner's servers, files and money.
_FOR_GUESTS = {
    "failure": "The room's owner can see why.",
    "held": "The panel stayed out of this one.",
    "failed": "Your message is kept.",
    "stopped": "This turn was stopped.",
}

_html = lru_cache(maxsize=8 * PAGE)(to_html)


@dataclass(frozen=True)
class _Item:
    id: int
    time: float


@dataclass(frozen=True)
class MessageItem(_Item):
    author: str
    name: str
    role: Literal["human", "persona"]
    text: str
    html: str
    trimmed: bool = False
    nonce: str = ""
    kind: Literal["message"] = "message"


@dataclass(frozen=True)
class Note(_Item):
    """What a persona sent the lead before it answered. Only the owner is shown one."""

    author: str
    name: str
    text: str
    html: str
    # True if it is the lead's own note.
    is_draft: bool
    kind: Literal["note"] = "note"


@dataclass(frozen=True)
class Lookup(_Item):
    """A persona's use of a tool. It comes before the reply that it fed, and only to the owner."""

    author: str
    name: str
    tool: str
    input: str
    result: str
    kind: Literal["lookup"] = "lookup"


@dataclass(frozen=True)
class Earlier(_Item):
    """An answer that another has replaced, with its documents."""

    text: str
    html: str
    kind: Literal["earlier"] = "earlier"


@dataclass(frozen=True)
class Delivery(_Item):
    author: str
    number: int
    version: int
    title: str
    kind: Literal["artifact"] = "artifact"


@dataclass(frozen=True)
class Calling(_Item):
    """A question that was put to a council."""

    author: str
    name: str
    text: str
    number: int
    kind: Literal["council"] = "council"


@dataclass(frozen=True)
class Notice(_Item):
    text: str
    urgent: bool
    kind: Literal["notice"] = "notice"


@dataclass(frozen=True)
class Pass(_Item):
    author: str
    name: str
    kind: Literal["pass"] = "pass"


@dataclass(frozen=True)
class Failure(_Item):
    author: str
    name: str
    text: str
    fault: str
    # Empty for a guest.
    model: str
    kind: Literal["failure"] = "failure"


@dataclass(frozen=True)
class Outcome(_Item):
    status: events.Status
    why: str
    aside: bool
    # The last message that the turn answers, if it answers any.
    answers: int | None
    kind: Literal["outcome"] = "outcome"


Item = (
    MessageItem | Note | Lookup | Earlier | Delivery | Calling | Notice | Pass | Failure | Outcome
)


@dataclass(frozen=True)
class Page:
    items: list[Item]
    more: bool


def position(room: RoomState, seq: int) -> int:
    """How many entries of the timeline come before this sequence number."""
    return bisect_left(room.timeline, seq, key=lambda entry: entry.seq)


def find(room: RoomState, seq: int) -> events.Event | None:
    found = room.timeline[position(room, seq) : position(room, seq + 1)]
    return found[0].event if found else None


async def page(room: RoomState, you: You, before: int) -> Page:
    """Only what this person may see is counted, so a guest's page is as full as the owner's."""
    earlier = (room.timeline[at] for at in reversed(range(position(room, before))))
    found = list(islice(_seen(earlier, room, you), PAGE + 1))
    return Page(await _rendered(found[:PAGE][::-1]), more=len(found) > PAGE)


async def items(room: RoomState, you: You, start: int) -> list[Item]:
    return await _rendered(list(_seen(room.timeline[start:], room, you)))


def lookups(room: RoomState, uses: Iterable[events.ToolUsed]) -> list[Lookup]:
    """The items of these uses."""
    wanted = set(map(id, uses))
    found = (_item(each, room, False) for each in room.timeline if id(each.event) in wanted)
    return [each for each in found if isinstance(each, Lookup)]


def _seen(entries: Iterable[events.Entry], room: RoomState, you: You) -> Iterator[Item]:
    return filter(None, (_item(entry, room, you.role == "guest") for entry in entries))


async def _rendered(shown: list[Item]) -> list[Item]:
    return await asyncio.to_thread(lambda: list(map(_with_html, shown))) if shown else []


def _with_html(item: Item) -> Item:
    if isinstance(item, MessageItem | Note | Earlier):
        return replace(item, html=_html(item.text))
    return item


def _as_markdown(part: events.PersonaSpoke | events.ArtifactWritten) -> str:
    if isinstance(part, events.ArtifactWritten):
        return f"---\n\n{part.markdown}\n\n---"
    return f"{part.name}:\n\n{part.text}"


def _item(entry: events.Entry, room: RoomState, is_guest: bool) -> Item | None:
    head = entry.seq, entry.time
    match entry.event:
        case events.HumanSpoke(author, name, text, nonce):
            return MessageItem(*head, author, name, "human", text, "", nonce=nonce)
        case events.PersonaSpoke(author, name, text, trimmed):
            return MessageItem(*head, author, name, "persona", text, "", trimmed)
        case events.NoteWritten(persona, name, text, is_draft) if not is_guest:
            return Note(*head, persona, name, text, "", is_draft)
        case events.ToolUsed(persona, tool, asked, result, files=files) if not is_guest:
            # A loaded room still holds what the log has erased.
            texts = (asked, result) if room.files.keys() >= {*files} else (REMOVED, REMOVED)
            return Lookup(*head, persona, room.name_of(persona), tool, *texts)
        case events.SetAside(given):
            return Earlier(*head, "\n\n".join(map(_as_markdown, given)), "")
        case events.ArtifactWritten(number, version, author, title):
            return Delivery(*head, author, number, version, title)
        case CouncilCalled(number, author, name, text):
            return Calling(*head, author, name, text, number)
        case events.Withheld(persona, name):
            return Pass(*head, persona, name)
        case events.SeatFailed(persona, name, model, fault, why):
            shown = (
                (_FOR_GUESTS["failure"], fault, "") if is_guest else (for_a_page(why), fault, model)
            )
            return Failure(*head, persona, name, *shown)
        case events.Noticed(text, urgent):
            notice = Notice(*head, for_a_page(text), urgent)
            return _for_a_guest(notice, room) if is_guest else notice
        case events.TurnClosed(status, why):
            turn = room.closed[entry.seq]
            why = _FOR_GUESTS.get(status, "") if is_guest else for_a_page(why)
            answers = turn.messages[-1].seq if turn.messages else None
            return Outcome(*head, status, why, turn.staging.aside, answers)
    return None


def _for_a_guest(notice: Notice, room: RoomState) -> Notice | None:
    # Notices that are not urgent are advice on settings, which is for the owner.
    if not notice.urgent or any(name in notice.text for name in room.private_file_names):
        return None
    if notice.text.startswith(CHECK_IN_FAILED):
        return replace(notice, text=f"{CHECK_IN_FAILED} {_FOR_GUESTS['failure']}")
    return notice
