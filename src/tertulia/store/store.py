"""The rooms of one home. Any number of processes may share it."""

import asyncio
import json
import sqlite3
import time
import uuid
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import sqlalchemy as sa
from filelock import FileLock, Timeout

from tertulia.errors import InputError, NotFound, TertuliaError
from tertulia.room.deliberation import CouncilCalled
from tertulia.room.events import Entry, Event, HumanSpoke, PersonaSpoke
from tertulia.store import codec
from tertulia.store.database import open_database, run_bare
from tertulia.store.schema import entries, rooms

T = TypeVar("T")

_FLOOR_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class RoomSummary:
    id: str
    name: str
    messages: int
    updated: float


@dataclass(frozen=True)
class Record:
    time: float
    kind: str
    version: int
    body: str


class Store:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, it is in memory."""
        self._path = folder and folder / "rooms.sqlite"
        self._floors: set[str] = set()
        self._opened: sa.Engine | None = None
        # One thread, so that writes land in the order in which they were asked for.
        self._thread = ThreadPoolExecutor(1, "tertulia-store")

    async def create(self, name: str, first: Sequence[Event]) -> str | None:
        """The new room's id, or None if the name is taken."""

        def work(connection: sa.Connection) -> str | None:
            if room := _new_room(connection, name):
                _append(connection, room, first)
            return room

        return await self.transact(work)

    async def records(self, room: str) -> list[Record]:
        """As they are stored, damaged ones too."""
        query = sa.select(*entries.c["time", "kind", "version", "body"]).where(
            entries.c.room == room
        )
        rows = await self.transact(lambda link: link.execute(query.order_by(entries.c.seq)).all())
        return [Record(*row) for row in rows]

    async def restore(self, name: str, records: Sequence[Record]) -> str | None:
        """The new room's id, or None if the name is taken."""

        def work(connection: sa.Connection) -> str | None:
            if room := _new_room(connection, name):
                rows = [vars(each) | {"room": room, "seq": n} for n, each in enumerate(records, 1)]
                connection.execute(entries.insert(), rows)
            return room

        return await self.transact(work)

    async def find(self, name: str) -> str | None:
        return await self.transact(lambda connection: _find(connection, name))

    async def name_of(self, room: str) -> str | None:
        query = sa.select(rooms.c.name).where(rooms.c.id == room)
        name: str | None = await self.transact(lambda connection: connection.scalar(query))
        return name

    async def append(self, room: str, events: Sequence[Event], *, after: int) -> list[Entry]:
        """Add events as one write. Gives every entry past `after`, which ends with these."""

        def work(connection: sa.Connection) -> list[Entry]:
            query = entries.select().where(entries.c.room == room, entries.c.seq > after)
            rows = connection.execute(query.order_by(entries.c.seq))
            missed = [Entry(seq, when, codec.decode(*record)) for _, seq, when, *record in rows]
            return missed + (_append(connection, room, events) if events else [])

        return await self.transact(work)

    async def summaries(self, search: str = "") -> list[RoomSummary]:
        """Latest first; only those that have `search` in their name or in a message."""
        messages = sa.select(sa.func.count()).where(
            entries.c.room == rooms.c.id, entries.c.kind.in_(codec.MESSAGE_KINDS)
        )
        query = sa.select(rooms.c.id, rooms.c.name, messages.scalar_subquery(), rooms.c.updated)

        def work(connection: sa.Connection) -> list[RoomSummary]:
            rows = connection.execute(query.order_by(rooms.c.updated.desc()))
            found = [RoomSummary(*row) for row in rows]
            return [room for room in found if _mentions(connection, room, search)]

        return await self.transact(work)

    async def rename(self, room: str, name: str) -> None:
        def work(connection: sa.Connection) -> None:
            if _find(connection, name) not in (None, room):
                raise InputError(f"There is already a room called “{name}”. Choose another name.")
            connection.execute(rooms.update().where(rooms.c.id == room).values(name=name))

        await self.transact(work)

    async def erase(self, room: str) -> None:
        def delete(connection: sa.Connection) -> None:
            connection.execute(entries.delete().where(entries.c.room == room))
            connection.execute(rooms.delete().where(rooms.c.id == room))

        await self.transact(delete)
        await self.scrub()

    async def scrub(self) -> None:
        """Old copies of deleted text remain in moved pages and in the write-ahead log."""

        def scrub() -> None:
            run_bare(self._engine, "VACUUM")
            is_blocked, *_ = run_bare(self._engine, "PRAGMA wal_checkpoint(TRUNCATE)")
            if is_blocked:
                raise TertuliaError(
                    f"It is deleted, but another program is reading {self._path}, "
                    "so traces stay on disk until that program closes it."
                )

        if self._path:
            await self._run(scrub)

    @asynccontextmanager
    async def floor(self, room: str, on_wait: Callable[[], None]) -> AsyncIterator[None]:
        """The sole right to run a room's turns. The system takes it back from a dead process."""
        has_waited = False
        with ExitStack() as held:
            while not self._take_floor(room, held):
                if not has_waited:
                    on_wait()
                has_waited = True
                await asyncio.sleep(_FLOOR_POLL_SECONDS)
            yield

    def _take_floor(self, room: str, held: ExitStack) -> bool:
        if room in self._floors:
            return False
        if self._path:
            try:
                lock = FileLock(self._path.with_name("locks") / room, blocking=False)
                held.enter_context(lock)
            except Timeout:
                return False
        self._floors.add(room)
        held.callback(self._floors.remove, room)
        return True

    async def close(self) -> None:
        if self._opened:
            await self._run(self._opened.dispose)
        self._thread.shutdown()

    @property
    def _engine(self) -> sa.Engine:
        if self._opened is None:
            self._opened = open_database(self._path)
        return self._opened

    async def transact(self, work: Callable[[sa.Connection], T]) -> T:
        def transaction() -> T:
            with self._engine.begin() as connection:
                return work(connection)

        return await self._run(transaction)

    async def _run(self, work: Callable[[], T]) -> T:
        try:
            # Shielded: a write that was asked for happens, even if its turn is stopped.
            return await asyncio.shield(asyncio.wrap_future(self._thread.submit(work)))
        except (sa.exc.DBAPIError, sqlite3.Error, OSError) as error:
            raise TertuliaError(
                f"Cannot use {self._path}: {getattr(error, 'orig', error)}. "
                "Check the file and the disk, or set TERTULIA_HOME to another folder."
            ) from error


def _new_room(connection: sa.Connection, name: str) -> str | None:
    if _find(connection, name):
        return None
    room = uuid.uuid4().hex
    connection.execute(rooms.insert().values(id=room, name=name, updated=time.time()))
    return room


def _find(connection: sa.Connection, name: str) -> str | None:
    room: str | None = connection.scalar(sa.select(rooms.c.id).where(rooms.c.name == name))
    return room


def _mentions(connection: sa.Connection, room: RoomSummary, search: str) -> bool:
    if search.casefold() in room.name.casefold():
        return True
    # The database sifts the records as they are stored, field names and all.
    query = sa.select(entries.c.kind, entries.c.version, entries.c.body).where(
        entries.c.room == room.id,
        entries.c.kind.in_(codec.MESSAGE_KINDS),
        entries.c.body.icontains(json.dumps(search, ensure_ascii=False)[1:-1], autoescape=True),
    )
    with connection.execute(query) as records:
        return any(
            isinstance(event, HumanSpoke | PersonaSpoke | CouncilCalled)
            and search.casefold() in event.text.casefold()
            for event in (codec.decode(*record) for record in records)
        )


def _append(connection: sa.Connection, room: str, events: Sequence[Event]) -> list[Entry]:
    now = time.time()
    if not connection.execute(rooms.update().where(rooms.c.id == room), {"updated": now}).rowcount:
        raise NotFound("This room has been deleted. Start another.")
    last = connection.scalar(sa.select(sa.func.max(entries.c.seq)).where(entries.c.room == room))
    added = [Entry(seq, now, event) for seq, event in enumerate(events, (last or 0) + 1)]
    rows = [
        {"room": room, "seq": entry.seq, "time": now, "kind": kind, "version": v, "body": body}
        for entry in added
        for kind, v, body in [codec.encode(entry.event)]
    ]
    connection.execute(entries.insert(), rows)
    return added
