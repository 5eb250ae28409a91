"""Making, finding and keeping rooms."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response

from tertulia.engine.transfers import archive_of, transcript_of
from tertulia.exchange.export import ExportFormat
from tertulia.interfaces.web.access import OwnedHome, OwnedRoom
from tertulia.interfaces.web.bodies import Body, Named, Text, download
from tertulia.room.card import Presence
from tertulia.room.settings import Attendance, ProducerName, WriterName
from tertulia.store.store import RoomSummary

router = APIRouter(prefix="/api/rooms", tags=["rooms"])

Dial = int | Literal["auto"] | None


class NewRoom(Body):
    cast: str | None = None
    name: str | None = None
    brief: str | None = None
    model: Text | None = None
    you: str | None = None


class RoomChanges(Body):
    """Changes to a room. Only the fields that are given change; a null budget is no budget."""

    name: str | None = None
    brief: str | None = None
    shares_brief: bool | None = None
    model: Text | None = None
    budget: float | None = None
    history_tokens: int | None = None
    web: bool | None = None
    mcp: list[Text] | None = None
    writer: WriterName | None = None
    attendance: Attendance | None = None
    producer: ProducerName | None = None
    debate: Dial = None
    personality: Dial = None
    challenge: Dial = None


class Branch(Body):
    through: int


class Newcomer(Body):
    cast: str
    name: str


class PersonaChanges(Body):
    """Only the fields that are given change. A model of "" is the room's."""

    presence: Presence | None = None
    model: Text | None = None


@router.get("")
async def list_rooms(
    live_home: OwnedHome, q: Annotated[str, Query(max_length=200)] = ""
) -> list[RoomSummary]:
    """List the rooms, latest first. `q` searches names and messages."""
    return await live_home.home.rooms(q)


@router.post("", status_code=201)
async def create_room(live_home: OwnedHome, new: NewRoom) -> Named:
    live = await live_home.create(new.cast, new.name, new.you, brief=new.brief, model=new.model)
    return Named.of(live)


@router.patch("/{room}", status_code=204)
async def change_room(live_home: OwnedHome, live: OwnedRoom, changes: RoomChanges) -> None:
    settings = changes.model_dump(exclude_unset=True, exclude={"name"})
    if settings.get("budget", 0) is None:
        settings["budget"] = "none"
    await live_home.change(live, **settings)
    if changes.name is not None:
        await live_home.rename(live, changes.name)


@router.delete("/{room}", status_code=204)
async def delete_room(live_home: OwnedHome, live: OwnedRoom) -> None:
    await live_home.erase(live)


@router.get("/{room}/export", response_class=Response)
async def export_room(
    live_home: OwnedHome, live: OwnedRoom, format: Literal[ExportFormat, "archive"] = "jsonl"
) -> Response:
    if format == "archive":
        return download(
            await archive_of(live_home.home, live.room), live.room.name, "tertulia.json"
        )
    return download(await transcript_of(live.room, format), live.room.name, format)


@router.post("/{room}/branches", status_code=201)
async def branch_room(live_home: OwnedHome, live: OwnedRoom, branch: Branch) -> Named:
    """Copy the room up to and including a message."""
    return Named.of(await live_home.branch(live, branch.through))


@router.get("/{room}/backstage")
async def show_backstage(live: OwnedRoom, turn: int | None = None) -> dict[str, Any]:
    """How the latest turn came about, or the one that ended with the item `turn`."""
    return live.room.backstage(turn)


@router.post("/{room}/personas", status_code=204)
async def add_persona(live_home: OwnedHome, live: OwnedRoom, newcomer: Newcomer) -> None:
    async with live.acting:
        await live.room.join(live_home.home.saved_casts.load(newcomer.cast), newcomer.name)


@router.patch("/{room}/personas/{persona}", status_code=204)
async def change_persona(
    live_home: OwnedHome, live: OwnedRoom, persona: str, changes: PersonaChanges
) -> None:
    name = live.room.card(persona).name
    if changes.model is not None:
        await live_home.set_models(live, {name: changes.model})
    if changes.presence is not None:
        await live.room.set_presence(name, changes.presence)


@router.delete("/{room}/personas/{persona}", status_code=204)
async def remove_persona(live: OwnedRoom, persona: str) -> None:
    async with live.acting:
        await live.room.leave(live.room.card(persona).name)
