"""A home: a folder of rooms, and the models that they may use."""

import os
import random
from collections.abc import AsyncIterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, Self

from platformdirs import user_data_path

from tertulia.api.room import Room, unwatched
from tertulia.api.settings import changed
from tertulia.casts.shelf import DEFAULT_CAST, load_cast
from tertulia.errors import InputError
from tertulia.exchange.cases import read_cases
from tertulia.formats import panel
from tertulia.models.caller import Caller
from tertulia.models.registry import Registry
from tertulia.readers.base import Reader, RulesReader
from tertulia.readers.embedding import LocalReader
from tertulia.readers.ladder import Ladder
from tertulia.readers.local.senses import Senses
from tertulia.readers.utility import ModelReader
from tertulia.recall.finder import Finder
from tertulia.room import events, limits
from tertulia.room.card import Presence
from tertulia.room.cast import Style
from tertulia.room.evidence import Document
from tertulia.room.settings import Settings
from tertulia.room.signals import Viewer
from tertulia.room.staging import Staging
from tertulia.runtime.loop import RoomLoop
from tertulia.store.store import RoomSummary, Store
from tertulia.writers.casting import draft_cast
from tertulia.writers.desk import Desk


class Home:
    def __init__(self, path: Path | None = None, readers: Sequence[Reader] | None = None) -> None:
        if os.environ.get("TERTULIA_DATABASE_URL"):
            raise InputError("This version keeps rooms in SQLite. Unset TERTULIA_DATABASE_URL.")
        default = os.environ.get("TERTULIA_HOME") or user_data_path("tertulia", appauthor=False)
        self.path = Path(path or default).expanduser()
        self.models = Registry(self.path / "models.toml")
        self._store = Store(self.path)
        self._finder = Finder()
        self._readers = readers or (
            ModelReader(self.models.get),
            LocalReader(Senses()),
            RulesReader(),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.models.close()
        await self._store.close()

    async def enter(
        self,
        name: str | None = None,
        cast: str | None = None,
        presence: Mapping[str, Presence] = {},
        files: Sequence[tuple[Document, str | None]] = (),
        show: Viewer = unwatched,
        **changes: Any,
    ) -> Room:
        """Make a room, or continue it. The cast and settings change only where they are given.

        Each of `files` comes with the name of the one persona that may see it, or None.
        """
        names = [document.name for document, _ in files]
        if twice := next((each for each in names if names.count(each) > 1), None):
            raise InputError(f"Two attachments are called {twice}. Rename one.")
        changes = {key: value for key, value in changes.items() if value is not None}
        chosen = None if cast is None else load_cast(cast, self.models.check)
        if name is not None:
            name = limits.checked_name(name, "The room's name")
        if name is None or not await self._store.find(name):
            settings = self._new_settings({"seed": random.randrange(2**31), **changes})
            seated = chosen or load_cast(DEFAULT_CAST)
            for persona in (*presence, *(owner for _, owner in files if owner)):
                seated.card(persona)
            name = await self._create(name, [events.CastSet(seated), events.SettingsSet(settings)])
        room, loop = await self._load(name)
        await room.change(**changes)
        if chosen and chosen != room.state.cast:
            await loop.append(events.CastSet(chosen))
        for persona, wanted in presence.items():
            await room.set_presence(persona, wanted)
        for document, owner in files:
            await room.attach(document, owner, show)
        return room

    async def room(self, name: str) -> Room:
        """A room that exists."""
        return (await self._load(name))[0]

    async def branch(self, name: str, new_name: str, before: int) -> Room:
        """Copies a room up to the message with this sequence number, unless `new_name` exists."""
        entries = await self._store.append(await self._id_of(name), (), after=0)
        kept = [entry.event for entry in entries if entry.seq < before]
        if any(isinstance(event, events.Damaged) for event in kept):
            raise InputError(f"“{name}” has a damaged record, so it cannot be copied.")
        await self._store.create(limits.checked_name(new_name, "The new name"), kept)
        return await self.room(new_name)

    async def rooms(self) -> list[RoomSummary]:
        return await self._store.summaries()

    async def rename(self, name: str, new_name: str) -> str:
        new_name = limits.checked_name(new_name, "The new name")
        await self._store.rename(await self._id_of(name), new_name)
        return new_name

    async def erase(self, *names: str) -> None:
        for room_id in [await self._id_of(name) for name in names]:
            await self._store.erase(room_id)

    async def stage(
        self, cases: str, source: str, show: Viewer = unwatched, **changes: Any
    ) -> AsyncIterator[tuple[Staging, Mapping[str, str]]]:
        """Each case's staging, made as a live turn's is, with the names for its ids."""
        ladder = Ladder(self._readers)
        caller = Caller.unlogged(show)
        for room in list(read_cases(cases, source, self._new_settings(changes))):
            view = room.public_view()
            produced = await ladder.produce(view, caller)
            yield produced.staging, view.names

    async def draft_cast(
        self, wish: str, size: int, model: str | None, show: Viewer, *, fiction: bool
    ) -> str:
        """A cast file's text."""
        wish = limits.checked_text(wish, "The description", limits.CARD_CHARACTERS * 4)
        if not 1 <= size <= limits.PERSONAS:
            raise InputError(f"A cast has 1 to {limits.PERSONAS} personas.")
        chosen = self.models.get(model or self.models.default)
        style: Style = "fiction" if fiction else "advice"
        return await draft_cast(wish, size, style, chosen, Caller.unlogged(show))

    def _new_settings(self, changes: Mapping[str, Any]) -> Settings:
        model = changes.get("model") or self.models.default
        return changed(Settings(), {**changes, "model": model}, self.models)

    async def _create(self, name: str | None, first: Sequence[events.Event]) -> str:
        if name:
            # If another process has just made it, we join that one.
            await self._store.create(name, first)
            return name
        numbers = count(len(await self.rooms()) + 1)
        while not await self._store.create(unused := f"room-{next(numbers)}", first):
            pass
        return unused

    async def _load(self, name: str) -> tuple[Room, RoomLoop]:
        ladder = Ladder(self._readers)
        loop = RoomLoop(
            self._store,
            await self._id_of(name),
            panel.next_step,
            self.models,
            ladder,
            Desk(self._finder),
        )
        await loop.append()
        return Room(name, loop, self.models, self._finder), loop

    async def _id_of(self, name: str) -> str:
        if room_id := await self._store.find(limits.checked_name(name, "The room's name")):
            return room_id
        raise InputError(f"There is no room called “{name}”. `tertulia rooms` lists them.")
