"""A home: a folder of rooms, and the models that they may use."""

import os
import random
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, Self

from platformdirs import user_data_path

from tertulia.api.room import Room
from tertulia.casts.shelf import DEFAULT_CAST, load_cast
from tertulia.errors import InputError
from tertulia.exchange.cases import read_cases
from tertulia.formats import panel
from tertulia.models.registry import Registry
from tertulia.producer.rules import turn_seed
from tertulia.readers.producers import PRODUCERS, Ladder, Producer
from tertulia.room import events, limits
from tertulia.room.card import Presence
from tertulia.room.settings import Settings
from tertulia.room.staging import Staging
from tertulia.runtime.loop import RoomLoop
from tertulia.store.store import RoomSummary, Store


class Home:
    def __init__(self, path: Path | None = None, producers: Sequence[Producer] = PRODUCERS) -> None:
        if os.environ.get("TERTULIA_DATABASE_URL"):
            raise InputError("This version keeps rooms in SQLite. Unset TERTULIA_DATABASE_URL.")
        default = os.environ.get("TERTULIA_HOME") or user_data_path("tertulia", appauthor=False)
        self.path = Path(path or default).expanduser()
        self.models = Registry(self.path / "models.toml")
        self._store = Store(self.path)
        self._producers = producers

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
        **changes: Any,
    ) -> Room:
        """Make a room, or continue it. The cast and settings change only where they are given."""
        changes = self._checked(changes)
        chosen = None if cast is None else load_cast(cast, self.models.check)
        if name is not None:
            name = limits.checked_name(name, "The room's name")
        if name is None or not await self._store.find(name):
            fresh = {"seed": random.randrange(2**31), **changes}
            fresh.setdefault("model", self.models.default)
            settings = Settings(**self._checked(fresh))
            seated = chosen or load_cast(DEFAULT_CAST)
            for persona in presence:
                seated.card(persona)
            name = await self._create(name, [events.CastSet(seated), events.SettingsSet(settings)])
        room, loop = await self._load(name)
        settings = replace(room.state.settings, **changes)
        if settings != room.state.settings:
            await loop.append(events.SettingsSet(settings))
        if chosen and chosen != room.state.cast:
            await loop.append(events.CastSet(chosen))
        for persona, wanted in presence.items():
            await room.set_presence(persona, wanted)
        return room

    async def room(self, name: str) -> Room:
        """A room that exists."""
        return (await self._load(name))[0]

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
        self, cases: str, source: str, **changes: Any
    ) -> AsyncIterator[tuple[Staging, Mapping[str, str]]]:
        """Each case's staging, made as a live turn's is, with the names for its ids."""
        ladder = Ladder(self._producers)
        for room in list(read_cases(cases, source, Settings(**self._checked(changes)))):
            view = room.public_view()
            produced = await ladder.produce(view, turn_seed(view))
            yield produced.staging, view.names

    def _checked(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        checked = {key: value for key, value in changes.items() if value is not None}
        if "model" in checked:
            checked["model"] = self.models.check(checked["model"])
        if brief := checked.get("brief"):
            checked["brief"] = limits.checked_text(brief, "The brief", limits.BRIEF_CHARACTERS)
        return checked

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
        ladder = Ladder(self._producers)
        loop = RoomLoop(self._store, await self._id_of(name), panel.next_step, self.models, ladder)
        await loop.append()
        return Room(name, loop), loop

    async def _id_of(self, name: str) -> str:
        if room_id := await self._store.find(limits.checked_name(name, "The room's name")):
            return room_id
        raise InputError(f"There is no room called “{name}”. `tertulia rooms` lists them.")
