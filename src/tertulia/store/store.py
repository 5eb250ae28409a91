"""The rooms of one home. Any number of processes may share it."""

import asyncio
import json
import sqlite3
import time
import uuid
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa

from tertulia.errors import InputError, LockLost, NotFound
from tertulia.room.council_events import CouncilCalled
from tertulia.room.events import Entry, Event, HumanSpoke, PersonaSpoke
from tertulia.store import codec
from tertulia.store.database import Access, Database
from tertulia.store.erasing import erase_removed
from tertulia.store.locks import RoomLocks, lock_count_of
from tertulia.store.schema import entries, rooms
from tertulia.store.sqlite import Sqlite

T = TypeVar("T")

_Encoded = tuple[str, int, str]

# Built once, as building these statements costs more than running them.
_IS_ROOM = rooms.c.id == sa.bindparam("key")
_NAME, _LOCK_COUNT = (sa.select(column).where(_IS_ROOM) for column in rooms.c["name", "floor"])
_UPDATE, _INSERT = rooms.update().where(_IS_ROOM), entries.insert()
_AFTER = (
    entries.select()
    .where(entries.c.room == sa.bindparam("key"), entries.c.seq > sa.bindparam("after"))
    .order_by(entries.c.seq)
)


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


@dataclass(frozen=True)
class Head:
    name: str
    updated: float
    is_owed: bool


class Store:
    def __init__(self, folder: Path | None, url: str | None = None) -> None:
        """Uses PostgreSQL given a `url`, else SQLite in the folder, or with neither, memory."""
        self.database = _postgres(url) if url else Sqlite(folder and folder / "rooms.sqlite")
        self.locks = RoomLocks(self.database, self._count_locking)
        self._opened: sa.Engine | None = None
        # One thread, so that writes land in the order in which they were asked for.
        self._thread = ThreadPoolExecutor(1, "tertulia-store")

    async def create(self, name: str, first: Sequence[Event]) -> str | None:
        """Makes a room and returns its id, or None if the name is taken."""

        def work(connection: sa.Connection) -> str | None:
            if room := _new_room(connection, name):
                _insert(connection, room, 0, time.time(), list(map(codec.encode, first)))
            return room

        return await self.transact(work)

    async def records(self, room: str) -> list[Record]:
        """A room's records as they are stored, damaged ones too."""
        query = sa.select(*entries.c["time", "kind", "version", "body"]).where(
            entries.c.room == room
        )
        rows = await self.read(lambda link: link.execute(query.order_by(entries.c.seq)).all())
        return [Record(*row) for row in rows]

    async def restore(self, name: str, records: Sequence[Record]) -> str | None:
        """Makes a room from records and returns its id, or None if the name is taken."""

        def work(connection: sa.Connection) -> str | None:
            if room := _new_room(connection, name):
                rows = [vars(each) | {"room": room, "seq": n} for n, each in enumerate(records, 1)]
                connection.execute(entries.insert(), rows)
                erase_removed(connection, room)
            return room

        return await self.transact(work)

    async def find(self, name: str) -> str | None:
        return await self.read(lambda connection: _find(connection, name))

    async def name_of(self, room: str) -> str | None:
        name: str | None = await self.read(lambda link: link.scalar(_NAME, {"key": room}))
        return name

    async def heads(self, known: Collection[str], since: float) -> dict[str, Head]:
        """The status of the `known` rooms, and of any that may be owed a turn `since` then."""
        is_wanted = rooms.c.id.in_(known) | (rooms.c.owed & (rooms.c.updated > since))
        query = sa.select(*rooms.c["id", "name", "updated", "owed"]).where(is_wanted)
        rows = await self.read(lambda connection: connection.execute(query).all())
        return {room: Head(*head) for room, *head in rows}

    async def append(
        self,
        room: str,
        events: Sequence[Event],
        *,
        after: int,
        settles: bool = False,
        removes: bool = False,
    ) -> list[Entry]:
        """Add events as one write. Gives every entry past `after`, which ends with these.

        If it `settles`, nothing is owed afterwards, unless there were other entries.
        If it `removes` something, that is overwritten in the same write.
        """
        lock_count, records, now = lock_count_of(room), list(map(codec.encode, events)), time.time()

        def work(connection: sa.Connection) -> Sequence[Any]:
            if records:
                _touch(connection, room, now, records, lock_count)
            missed = connection.execute(_AFTER, {"key": room, "after": after}).all()
            if _is_resent(events, missed):
                records.clear()
            if records:
                _insert(connection, room, missed[-1].seq if missed else after, now, records)
            if removes:
                erase_removed(connection, room)
            if settles and not missed:
                connection.execute(_UPDATE, {"key": room, "owed": False})
            return missed

        def write_and_read() -> list[Entry]:
            rows = self._transaction(work, "room" if records else "read")
            missed = [Entry(seq, when, codec.decode(*record)) for _, seq, when, *record in rows]
            last = missed[-1].seq if missed else after
            added = events[: len(records)]
            return missed + [Entry(seq, now, event) for seq, event in enumerate(added, last + 1)]

        found = await self._run(write_and_read)
        if removes:
            await self.flush()
        if records:
            self.database.tell({"room": room, "kind": "log", "seq": found[-1].seq})
        return found

    async def settle(self, room: str, seen: int) -> None:
        """Marks the room as owing no turn, unless there are entries past `seen`."""

        def work(connection: sa.Connection) -> None:
            connection.execute(_UPDATE, {"key": room, "owed": False})
            if connection.execute(_AFTER, {"key": room, "after": seen}).first():
                connection.execute(_UPDATE, {"key": room, "owed": True})

        await self.transact(work)

    async def summaries(self, search: str = "") -> list[RoomSummary]:
        """The rooms that have `search` in their name or in a message, latest first."""
        messages = sa.select(sa.func.count()).where(
            entries.c.room == rooms.c.id, entries.c.kind.in_(codec.MESSAGE_KINDS)
        )
        query = sa.select(rooms.c.id, rooms.c.name, messages.scalar_subquery(), rooms.c.updated)

        def work(connection: sa.Connection) -> list[RoomSummary]:
            rows = connection.execute(query.order_by(rooms.c.updated.desc()))
            found = [RoomSummary(*row) for row in rows]
            return [room for room in found if _mentions(connection, room, search)]

        return await self.read(work)

    async def said(self, part: str) -> list[HumanSpoke]:
        """People's messages that hold this text, in any room."""
        query = _records_holding(part).where(entries.c.kind == "human_spoke")

        def work(connection: sa.Connection) -> list[HumanSpoke]:
            found = (codec.decode(*record) for record in connection.execute(query))
            spoken = (each for each in found if isinstance(each, HumanSpoke))
            return [each for each in spoken if part.casefold() in each.text.casefold()]

        return await self.read(work)

    async def rename(self, room: str, name: str) -> None:
        def work(connection: sa.Connection) -> None:
            if _find(connection, name) not in (None, room):
                raise InputError(f"There is already a room called “{name}”. Choose another name.")
            connection.execute(rooms.update().where(rooms.c.id == room).values(name=name))

        await self.transact(work)

    async def erase(self, room: str) -> None:
        def delete(connection: sa.Connection) -> None:
            connection.execute(_UPDATE, {"key": room, "owed": False})
            connection.execute(entries.delete().where(entries.c.room == room))
            connection.execute(rooms.delete().where(rooms.c.id == room))

        await self.transact(delete)
        await self.scrub()

    async def scrub(self) -> None:
        await self._run(lambda: self.database.scrub(self._engine))

    async def flush(self) -> None:
        await self._run(lambda: self.database.flush(self._engine))

    async def close(self) -> None:
        await self.database.close()
        if self._opened:
            await self._run(self._opened.dispose)
        self._thread.shutdown()

    async def read(self, work: Callable[[sa.Connection], T]) -> T:
        return await self._run(lambda: self._transaction(work, "read"))

    async def transact(self, work: Callable[[sa.Connection], T]) -> T:
        return await self._run(lambda: self._transaction(work, "alone"))

    async def _count_locking(self, room: str) -> int:
        """Counts a taking of the room's lock, after which no earlier holder can write."""
        counting = _UPDATE.values(floor=rooms.c.floor + 1).returning(rooms.c.floor)

        def work(connection: sa.Connection) -> int:
            return connection.scalar(counting, {"key": room}) or 0

        return await self._run(lambda: self._transaction(work, "room"))

    @property
    def _engine(self) -> sa.Engine:
        if self._opened is None:
            self._opened = self.database.open()
        return self._opened

    def _transaction(self, work: Callable[[sa.Connection], T], access: Access, tries: int = 2) -> T:
        with self._engine.connect() as connection:
            try:
                self.database.begin(connection, access)
                result = work(connection)
            except sa.exc.DBAPIError as error:
                # Nothing was committed, so a connection that has gone stale costs nothing.
                if not error.connection_invalidated or tries == 1:
                    raise
            else:
                connection.commit()
                return result
        return self._transaction(work, access, tries - 1)

    async def _run(self, work: Callable[[], T]) -> T:
        try:
            # Shielded: a write that was asked for happens, even if its turn is stopped.
            return await asyncio.shield(asyncio.wrap_future(self._thread.submit(work)))
        except (sa.exc.DBAPIError, sqlite3.Error, OSError) as error:
            raise self.database.failure(error) from error


def _postgres(url: str) -> Database:
    try:
        from tertulia.store.postgres import Postgres
    except ImportError:
        raise InputError(
            "PostgreSQL needs an extra: pip install '.[postgres]' in Tertulia's folder. "
            "Or unset TERTULIA_DATABASE_URL."
        ) from None
    return Postgres(url)


def _new_room(connection: sa.Connection, name: str) -> str | None:
    if _find(connection, name):
        return None
    room = uuid.uuid4().hex
    connection.execute(rooms.insert().values(id=room, name=name, updated=time.time()))
    return room


def _find(connection: sa.Connection, name: str) -> str | None:
    room: str | None = connection.scalar(sa.select(rooms.c.id).where(rooms.c.name == name))
    return room


def _records_holding(search: str) -> sa.Select[str, int, str]:
    """A query for records whose stored JSON may hold this text, even in a field's name."""
    # A database knows the two cases of ASCII letters only, so any other cased letter is skipped.
    known = "".join(c if c.isascii() or c.lower() == c.upper() else "\0" for c in search)
    part = json.dumps(max(known.split("\0"), key=len), ensure_ascii=False)[1:-1]
    return sa.select(entries.c.kind, entries.c.version, entries.c.body).where(
        entries.c.body.icontains(part, autoescape=True)
    )


def _mentions(connection: sa.Connection, room: RoomSummary, search: str) -> bool:
    if search.casefold() in room.name.casefold():
        return True
    query = _records_holding(search).where(
        entries.c.room == room.id, entries.c.kind.in_(codec.MESSAGE_KINDS)
    )
    with connection.execute(query) as records:
        return any(
            isinstance(event, HumanSpoke | PersonaSpoke | CouncilCalled)
            and search.casefold() in event.text.casefold()
            for event in (codec.decode(*record) for record in records)
        )


def _is_resent(events: Sequence[Event], missed: Sequence[Any]) -> bool:
    """Whether another process has logged the same message since this one last looked."""
    if len(events) != 1 or not isinstance(new := events[0], HumanSpoke) or not new.nonce:
        return False
    earlier = (codec.decode(row.kind, row.version, row.body) for row in missed)
    marks = [(each.author, each.nonce) for each in earlier if isinstance(each, HumanSpoke)]
    return (new.author, new.nonce) in marks


def _touch(
    connection: sa.Connection,
    room: str,
    now: float,
    records: Sequence[_Encoded],
    lock_count: int | None,
) -> None:
    """Updates and locks the room's row, so entries are numbered and seen in one order."""
    asks = {"owed": True} if any(kind in codec.ASKING_KINDS for kind, _, _ in records) else {}
    if not connection.execute(_UPDATE, {"key": room, "updated": now, **asks}).rowcount:
        raise NotFound("This room has been deleted. Start another.")
    if lock_count is not None and connection.scalar(_LOCK_COUNT, {"key": room}) != lock_count:
        raise LockLost("Another process has taken over this room's turn.")


def _insert(
    connection: sa.Connection, room: str, last: int, now: float, records: Sequence[_Encoded]
) -> None:
    rows = [
        {"room": room, "seq": seq, "time": now, "kind": kind, "version": version, "body": body}
        for seq, (kind, version, body) in enumerate(records, last + 1)
    ]
    connection.execute(_INSERT, rows)
