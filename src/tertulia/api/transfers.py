"""Rooms into and out of a home."""

import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import PurePath

from tertulia.api.home import Home
from tertulia.api.room import Room
from tertulia.errors import InputError
from tertulia.exchange.archive import Archive, read_archive
from tertulia.exchange.transcripts.reading import read_transcript
from tertulia.exchange.transcripts.rooms import cast_of, history_of
from tertulia.room import events, limits
from tertulia.store.moving import copy_store
from tertulia.store.store import Store
from tertulia.text.encoding import printable


@dataclass(frozen=True)
class Arrival:
    room: str
    id: str
    messages: int
    notes: list[str]


async def archive_of(home: Home, room: Room) -> str:
    cards = [file for each in room.state.cast.personas if (file := home.album.original(each))]
    return Archive(room.name, await home.store.records(room.id), cards).as_text()


async def import_room(
    home: Home,
    text: str,
    source: str,
    name: str | None = None,
    cast: str | None = None,
    model: str | None = None,
) -> Arrival:
    """An archive or a transcript, by its content. No room is overwritten."""
    settings = home.new_settings({"model": model, "seed": random.randrange(2**31)})
    if archive := read_archive(text, source):
        if cast:
            raise InputError("An archive brings its own cast. Leave out --cast.")
        title, create = archive.name, partial(home.store.restore, records=archive.records)
        for file in archive.cards:
            home.album.keep(file)
    else:
        messages = read_transcript(text, source)
        log = history_of(messages, home.load_cast(cast or cast_of(messages)), settings)
        title, create = PurePath(source).stem, partial(home.store.create, first=log)
    name = await _create(create, name, title)
    room = await home.room(name)
    notes = await _settle(room, model, settings.model) if archive else []
    return Arrival(name, room.id, len(room.state.lines), [*room.warnings, *notes])


async def _create(
    create: Callable[[str], Awaitable[str | None]], name: str | None, title: str
) -> str:
    if name is not None:
        if not await create(name := limits.checked_name(name, "The room's name")):
            raise InputError(f"There is already a room called “{name}”. Choose another name.")
        return name
    name = title = (
        " ".join(printable(title).split())[: limits.NAME_CHARACTERS - 6].strip() or "room"
    )
    numbers = count(2)
    while not await create(name):
        name = f"{title} {next(numbers)}"
    return name


async def _settle(room: Room, model: str | None, usual: str) -> list[str]:
    """A file must not set a turn running, nor choose a provider without the user's knowing."""
    state = room.state
    if state.open_turn or state.unanswered is not None:
        await room.set_aside("The archive ends here.")
    if model:
        personas = tuple(replace(each, model=None) for each in state.cast.personas)
        await room.log(events.CastSet(replace(state.cast, personas=personas)))
        await room.change(model=model, producer_model=state.settings.producer_model and model)
        return []
    specs = {state.settings.model, state.settings.producer_model}
    specs |= {each.model for each in state.cast.personas}
    others = sorted(filter(None, specs - {usual}))
    note = f"This room talks to {', '.join(others)}. To change that, import it with --model."
    return [printable(note)] if others else []


async def move_to_postgres(home: Home) -> int:
    """Gives the number of rooms. The SQLite file stays as it was."""
    if not home.store.database.is_shared:
        raise InputError("Set TERTULIA_DATABASE_URL to the database that the rooms should move to.")
    if not (home.path / "rooms.sqlite").is_file():
        raise InputError(f"{home.path} has no rooms to move. Check TERTULIA_HOME.")
    source = Store(home.path)
    try:
        return await copy_store(source, home.store)
    finally:
        await source.close()
