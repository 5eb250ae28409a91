"""A room's standing facts, as one person may see them. Fields may be added, never renamed."""

import re
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Literal

from tertulia.engine.live.remedies import for_a_page
from tertulia.formats.council.report import status
from tertulia.formats.meeting.report import meeting_view
from tertulia.room.card import Presence
from tertulia.room.cast import Style
from tertulia.room.council import Council
from tertulia.room.events import Attached, Rating
from tertulia.room.reports import usage_report
from tertulia.room.settings import Attendance, ProducerName, WriterName
from tertulia.room.staging import DIALS, Dials
from tertulia.room.state import RoomState

Role = Literal["owner", "guest"]

_ROWS = re.compile(r"([\d,]+) rows?\b")


@dataclass(frozen=True)
class You:
    id: str
    name: str
    role: Role


@dataclass(frozen=True)
class PersonaView:
    id: str
    name: str
    card: str
    aliases: tuple[str, ...]
    presence: Presence
    # The persona's own model, if it has one. A guest is not told.
    model: str | None
    # True if it neither spoke nor conferred in the last turn.
    benched: bool
    may_have_avatar: bool


@dataclass(frozen=True)
class PersonView:
    id: str
    name: str
    guest: bool


@dataclass(frozen=True)
class DialView:
    level: int
    auto: bool
    suggestion: int | None


@dataclass(frozen=True)
class FileView:
    name: str
    # The one persona that may read it, if it is private.
    persona: str | None
    kind: Literal["text", "table", "picture", "link"]
    # The folder or glob that brought it. To detach that name detaches all of its files.
    group: str
    # Of all its tables.
    rows: int | None


@dataclass(frozen=True)
class ArtifactView:
    number: int
    title: str
    versions: int


@dataclass(frozen=True)
class InstructionView:
    id: str
    author: str
    text: str


@dataclass(frozen=True)
class CouncilView:
    number: int
    # `sitting`, or how its last sitting ended.
    status: str
    why: str
    # It grows whenever the record does.
    progress: int
    # The ids of the personas who sit on it.
    founders: list[str]
    # Whether its decision is, or is to be, written up.
    implement: bool


@dataclass(frozen=True)
class SettingsView:
    model: str
    small: bool
    brief: str
    budget: float | None
    writer: WriterName
    attendance: Attendance
    producer: ProducerName
    shares_brief: bool
    history_tokens: int
    web: bool
    # Each is NAME, or @PERSONA=NAME.
    mcp: tuple[str, ...]


@dataclass(frozen=True)
class RoomView:
    id: str
    name: str
    style: Style
    language: str
    you: You
    personas: list[PersonaView]
    people: list[PersonView]
    # The people in an imported transcript, until the owner has said who they are.
    unclaimed: list[str]
    # The brief, if guests may see it.
    shared_brief: str
    examples: tuple[str, ...]
    dials: dict[str, DialView]
    files: list[FileView]
    artifacts: list[ArtifactView]
    # A guest is shown only their own instructions.
    instructions: list[InstructionView]
    ratings: dict[int, Rating]
    editable: int | None
    meeting: dict[str, Any] | None
    councils: list[CouncilView]
    # The number of the council that has or had the latest turn.
    last_council: int | None
    # These three are empty for a guest.
    warnings: list[str]
    settings: SettingsView | None
    spending: dict[str, Any] | None


def room_view(room_id: str, name: str, room: RoomState, you: You, warnings: list[str]) -> RoomView:
    is_owner, last = you.role == "owner", room.last_message
    asked = {each.began for each in room.councils.values()}
    is_on_record = room.meeting or room.last_council or (last and last.seq in asked)
    return RoomView(
        id=room_id,
        name=name,
        style=room.cast.style,
        language=room.language,
        you=you,
        personas=_personas(room, is_owner),
        people=[PersonView(key, known, key in room.guests) for key, known in room.people.items()],
        unclaimed=_unclaimed(room) if is_owner else [],
        shared_brief=room.settings.brief if room.settings.shares_brief else "",
        examples=room.cast.examples,
        dials={dial: _dial(room, dial) for dial in DIALS},
        files=[_file(each, is_owner) for each in room.files.values() if is_owner or not each.owner],
        artifacts=[
            ArtifactView(number, versions[-1].title, len(versions))
            for number, versions in room.artifacts.items()
        ],
        instructions=[
            InstructionView(each.id, each.author, each.text)
            for each in room.standing or ()
            if is_owner or each.author == you.id
        ],
        ratings={item: rating for item, rating in room.ratings.get(you.id, {}).items() if rating},
        editable=last.seq if last and last.author == you.id and not is_on_record else None,
        councils=[_council(room, each, is_owner) for each in room.councils.values()],
        last_council=room.last_council.number if room.last_council else None,
        meeting=meeting_view(room, room.meeting) if room.meeting else None,
        warnings=list(map(for_a_page, warnings)) if is_owner else [],
        settings=_settings(room) if is_owner else None,
        spending=usage_report(room.spending) if is_owner else None,
    )


def _file(file: Attached, is_owner: bool) -> FileView:
    document = file.document
    counts = [int(n[1].replace(",", "")) for e in document.tables if (n := _ROWS.match(e.outline))]
    is_picture = document.pictures and not document.passages
    return FileView(
        document.name,
        file.owner,
        "table" if counts else "picture" if is_picture else "link" if document.url else "text",
        # The rest is a path on the owner's machine.
        document.group if is_owner else PurePath(document.group).name or document.group[:1],
        sum(counts) if counts else None,
    )


def _unclaimed(room: RoomState) -> list[str]:
    if room.people.keys() - room.guests:
        return []
    return [name for key, name in room.humans.items() if key not in room.guests]


def _council(room: RoomState, council: Council, is_owner: bool) -> CouncilView:
    ended, why = status(room, council)
    progress = len(council.submissions) + len(council.closed)
    why, founders = for_a_page(why) if is_owner else "", [each.id for each in council.call.founders]
    return CouncilView(council.number, ended, why, progress, founders, council.call.implement)


def _personas(room: RoomState, is_owner: bool) -> list[PersonaView]:
    staged = {slot.persona for turn in room.turns[-1:] for slot in turn.staging.slots}
    staged |= {persona for turn in room.turns[-1:] for persona in turn.staging.conferring}
    return [
        PersonaView(
            *(card.id, card.name, card.lane, card.aliases),
            presence=room.presence.get(card.id, Presence.ACTIVE),
            model=room.cast.persona(card.id).model if is_owner else None,
            benched=bool(staged) and card.id not in staged,
            may_have_avatar=bool(room.cast.persona(card.id).original),
        )
        for card in (persona.card for persona in room.cast.personas)
    ]


def _dial(room: RoomState, dial: str) -> DialView:
    # A turn that ended before it was staged has no reading.
    staging = next((turn.staging for turn in reversed(room.turns) if turn.staging.slots), None)
    suggestion = staging.suggestions.get(dial) if staging else None
    if (level := room.settings.dials.get(dial)) is not None:
        return DialView(level, auto=False, suggestion=None if suggestion == level else suggestion)
    reading = getattr(staging.dials if staging else Dials(), dial)
    return DialView(reading if suggestion is None else suggestion, auto=True, suggestion=None)


def _settings(room: RoomState) -> SettingsView:
    settings = room.settings
    return SettingsView(
        *(settings.model, settings.is_embedded, settings.brief, settings.budget),
        *(settings.writer, settings.attendance, settings.producer, settings.shares_brief),
        *(settings.history_tokens, settings.web, settings.mcp),
    )
