"""Overwrites what people have removed from a room, so that no view, search or copy can find it."""

import json
from collections.abc import Iterable
from itertools import chain, count

import sqlalchemy as sa

from tertulia.room.events import Entry, HumanSpoke
from tertulia.room.removals import replacements
from tertulia.room.titles import is_named_after, title_of
from tertulia.store import codec
from tertulia.store.schema import entries, notes, rooms


def erase_removed(connection: sa.Connection, room: str) -> None:
    rows = connection.execute(entries.select().where(entries.c.room == room).order_by("seq"))
    log = [Entry(seq, when, codec.decode(*record)) for _, seq, when, *record in rows.all()]
    found = replacements(log)
    for seq, event in found.items():
        kind, version, body = codec.encode(event)
        at = entries.update().where(entries.c.room == room, entries.c.seq == seq)
        connection.execute(at.values(kind=kind, version=version, body=body))
    said = {e.seq: e.event.text for e in log if isinstance(e.event, HumanSpoke)}
    for seq in said.keys() & found.keys():
        _erase_pairs(connection, room, said[seq])
    name = connection.scalar(sa.select(rooms.c.name).where(rooms.c.id == room)) or ""
    if any(is_named_after(name, said[seq]) for seq in said.keys() & found.keys()):
        first = next((text for seq, text in said.items() if seq not in found), None)
        if first is None or not is_named_after(name, first):
            _rename(connection, room, _names_after(first))


def _erase_pairs(connection: sa.Connection, room: str, text: str) -> None:
    """Erases the comparison pairs that hold a copy of this message."""
    own = notes.c.room == room, notes.c.kind == "pair"
    for key, body in connection.execute(sa.select(notes.c.key, notes.c.body).where(*own)).all():
        if any(each["text"] == text for each in json.loads(body)["context"]):
            connection.execute(notes.delete().where(*own, notes.c.key == key))


def _names_after(text: str | None) -> Iterable[str]:
    if text is None:
        return (f"room-{number}" for number in count(1))
    return chain([title := title_of(text)], (f"{title} ({number})" for number in count(2)))


def _rename(connection: sa.Connection, room: str, names: Iterable[str]) -> None:
    taken = set(connection.scalars(sa.select(rooms.c.name)))
    free = next(name for name in names if name not in taken)
    connection.execute(rooms.update().where(rooms.c.id == room).values(name=free))
