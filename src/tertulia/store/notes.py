"""Values kept beside the rooms, by kind and key. One that quotes a room is erased with it."""

from collections.abc import Callable
from functools import cache
from typing import Any, Generic, TypeVar

import sqlalchemy as sa
from pydantic import TypeAdapter

from tertulia.store.schema import notes
from tertulia.store.store import Store

T = TypeVar("T")


class Notes(Generic[T]):
    """The notes of one kind. A note that cannot be read counts as missing."""

    def __init__(self, store: Store, kind: str, shape: type[T]) -> None:
        self._store, self._kind, self._shape = store, kind, shape

    async def get(self, key: str) -> T | None:
        return await self._store.read(lambda connection: self._get(connection, key))

    async def all(self, prefix: str = "") -> dict[str, T]:
        query = sa.select(notes.c.key, notes.c.body).where(self._under(prefix)).order_by("key")
        rows = await self._store.read(lambda connection: connection.execute(query).all())
        return {key: note for key, body in rows if (note := self._read(body)) is not None}

    async def put(self, key: str, note: T, room: str | None = None) -> None:
        await self.change(key, lambda _: note, room)

    async def change(
        self, key: str, change: Callable[[T | None], T | None], room: str | None = None
    ) -> T | None:
        """Reads, changes and writes a note in one transaction. None stands for no note."""

        def work(connection: sa.Connection) -> T | None:
            note = change(self._get(connection, key))
            connection.execute(notes.delete().where(self._at(key)))
            if note is not None:
                body = _adapter(self._shape).dump_json(note).decode()
                row = {"kind": self._kind, "key": key, "room": room, "body": body}
                connection.execute(notes.insert(), row)
            return note

        return await self._store.transact(work)

    async def erase(self, prefix: str) -> None:
        removal = notes.delete().where(self._under(prefix))
        await self._store.transact(lambda connection: connection.execute(removal))
        await self._store.scrub()

    def _get(self, connection: sa.Connection, key: str) -> T | None:
        body = connection.scalar(sa.select(notes.c.body).where(self._at(key)))
        return None if body is None else self._read(body)

    def _read(self, body: str) -> T | None:
        try:
            note: T = _adapter(self._shape).validate_json(body)
        except ValueError:
            return None
        return note

    def _at(self, key: str) -> sa.ColumnElement[bool]:
        return sa.and_(notes.c.kind == self._kind, notes.c.key == key)

    def _under(self, prefix: str) -> sa.ColumnElement[bool]:
        starts_so = sa.func.substr(notes.c.key, 1, len(prefix)) == prefix
        return sa.and_(notes.c.kind == self._kind, starts_so)


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
