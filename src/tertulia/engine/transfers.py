"""Imports rooms into a home, and exports them from it."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import PurePath

from tertulia.engine.home import Home
from tertulia.engine.people import DEFAULT_AUTHOR
from tertulia.engine.room import Room
from tertulia.errors import InputError
from tertulia.exchange.archive import Archive, read_archive
from tertulia.exchange.export import ExportFormat, export
from tertulia.exchange.transcripts.message import Message
from tertulia.exchange.transcripts.reading import NO_CHOICES, Choices, speakers_note, transcript_in
from tertulia.exchange.transcripts.rooms import cast_of, history_of
from tertulia.room import events, limits
from tertulia.room.settings import Settings
from tertulia.store.moving import copy_store
from tertulia.store.store import Record, Store
from tertulia.text.printable import printable


@dataclass(frozen=True)
class Arrival:
    room: str
    id: str
    messages: int
    notes: list[str]
    # If a transcript has several people, their names: the user may be any of them, or none.
    people: list[str]
    # Who speaks in it, in the order of their first messages.
    speakers: list[str]


async def transcript_of(room: Room, export_format: ExportFormat) -> str:
    return await asyncio.to_thread(export, room.name, await room.copy_of_state(), export_format)


async def archive_of(home: Home, room: Room) -> str:
    personas, records = room.state.cast.personas, await home.store.records(room.id)

    def written() -> str:
        cards = [file for each in personas if (file := home.original_cards.original(each))]
        return Archive(room.name, records, cards).as_text()

    return await asyncio.to_thread(written)


async def import_room(
    home: Home,
    text: str,
    source: str,
    name: str | None = None,
    cast: str | None = None,
    model: str | None = None,
    choices: Choices = NO_CHOICES,
) -> Arrival:
    """Makes a room from an archive or a transcript. No room is overwritten."""
    settings = home.new_settings({"model": model, "seed": random.randrange(2**31)})
    if archive := await asyncio.to_thread(read_archive, text, source):
        if cast:
            raise InputError("An archive brings its own cast. Leave out --cast.")
        settle = partial(_with_chosen_models, archive, home, settings, is_given=bool(model))
        records, notes = await asyncio.to_thread(settle)
        title, create = archive.name, partial(home.store.restore, records=records)
        for file in archive.cards:
            await asyncio.to_thread(home.original_cards.keep, file)
    else:
        found = await asyncio.to_thread(transcript_in, text, source, choices)
        log = await asyncio.to_thread(_transcript_log, home, found.messages, source, cast, settings)
        title, create = found.title or PurePath(source).stem, partial(home.store.create, first=log)
        notes = [speakers_note(found), *found.notes]
    title = " ".join(printable(title).split())
    room = await home.open(taken := await _create(create, name, title))
    if name is None and not taken.startswith(title):
        notes.append(f"Its name was too long for a room, so it is called “{taken}”.")
    state = room.state
    # A file must not set a turn running.
    if state.open_turn or state.unanswered is not None:
        await room.set_aside("The archive ends here.")
    await room.people.keep_guests(())
    people = (
        [] if archive else [state.humans[each] for each in state.humans if each in state.absent]
    )
    if (
        not archive
        and (name := next(iter(state.people.values()), DEFAULT_AUTHOR)) != DEFAULT_AUTHOR
    ):
        notes.append(
            f"You go on as {name}, the only person in it. If you are not, change your name."
        )
    speakers = [*dict.fromkeys(line.name for line in state.lines)]
    return Arrival(taken, room.id, len(state.lines), [*room.warnings, *notes], people, speakers)


def _transcript_log(
    home: Home, messages: list[Message], source: str, cast: str | None, settings: Settings
) -> list[events.Event]:
    """The log for a transcript. If it has several people, none is taken for the importer."""
    for number, message in enumerate(messages, 1):
        _check_length(message.text, f"Message {number} of {source}")
    log = history_of(messages, home.load_cast(cast or cast_of(messages), settings.model), settings)
    people = dict.fromkeys(each.author for each in log if isinstance(each, events.HumanSpoke))
    return [*log, *map(events.HumanLeft, people)] if len(people) > 1 else log


def _check_length(text: str, what: str) -> None:
    if len(text) > limits.MESSAGE_CHARACTERS:
        raise InputError(
            f"{what} has {len(text):,} characters, and the limit is "
            f"{limits.MESSAGE_CHARACTERS:,}. Shorten or split it."
        )


def _with_chosen_models(
    archive: Archive, home: Home, usual: Settings, *, is_given: bool
) -> tuple[list[Record], list[str]]:
    """An archive's records with unchosen providers replaced, and notes that say so."""
    replaced: set[str] = set()

    def kept(spec: str | None) -> str | None:
        if spec and not is_given and not home.models.is_chosen(spec):
            replaced.add(spec)
        return None if is_given or spec in replaced else spec

    def safe(event: events.Event) -> events.Event:
        match event:
            case events.HumanSpoke():
                _check_length(event.text, "A message in the archive")
            case events.CastSet(cast):
                personas = tuple(replace(each, model=kept(each.model)) for each in cast.personas)
                return events.CastSet(replace(cast, personas=personas))
            case events.SettingsSet(old):
                reader = old.producer_model and (kept(old.producer_model) or usual.model)
                # Only the person who is here can turn on the web, or a program.
                new = replace(old, producer_model=reader, web=False, mcp=())
                is_kept = kept(old.model)
                moved = replace(new, model=usual.model, redirected=usual.redirected)
                return events.SettingsSet(new if is_kept else moved)
        return event

    settled = archive.with_events(safe)
    state = settled.state
    specs = {state.settings.model, state.settings.producer_model}
    others = sorted(filter(None, specs | {each.model for each in state.cast.personas}))
    notes = [f"This room talks to {', '.join(others)}."] * (others != [usual.model])
    if replaced:
        named = ", ".join(sorted(replaced))
        notes.append(f"It named {named}, which you have not chosen, so {usual.model} stands in.")
    return list(settled.records), list(map(printable, notes))


async def _create(
    create: Callable[[str], Awaitable[str | None]], name: str | None, title: str
) -> str:
    if name is not None:
        if not await create(name := limits.checked_name(name, "The room's name")):
            raise InputError(f"There is already a room called “{name}”. Choose another name.")
        return name
    name = title = title[: limits.NAME_CHARACTERS - 6].strip() or "room"
    numbers = count(2)
    while not await create(name):
        name = f"{title} {next(numbers)}"
    return name


async def move_to_postgres(home: Home) -> int:
    """Copies the home's rooms to PostgreSQL and returns how many. The SQLite file is kept."""
    if not home.store.database.is_shared:
        raise InputError("Set TERTULIA_DATABASE_URL to the database that the rooms should move to.")
    if not (home.path / "rooms.sqlite").is_file():
        raise InputError(f"{home.path} has no rooms to move. Check TERTULIA_HOME.")
    source = Store(home.path)
    try:
        return await copy_store(source, home.store)
    finally:
        await source.close()
