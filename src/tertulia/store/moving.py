"""Copies one store into another, whole or not at all."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from tertulia.errors import InputError
from tertulia.store.schema import metadata, rooms
from tertulia.store.store import Store

_ROWS_AT_ONCE = 2000


async def copy_store(source: Store, target: Store) -> int:
    """Copies every table into an empty store, and returns the number of rooms."""

    def read(connection: sa.Connection) -> dict[sa.Table, Sequence[sa.RowMapping]]:
        return {t: connection.execute(t.select()).mappings().all() for t in metadata.sorted_tables}

    def write(connection: sa.Connection) -> None:
        if any(connection.execute(table.select().limit(1)).first() for table in tables):
            raise InputError("That database is in use already. Move into an empty one.")
        for table, rows in tables.items():
            for at in range(0, len(rows), _ROWS_AT_ONCE):
                connection.execute(table.insert(), [*map(_clean, rows[at : at + _ROWS_AT_ONCE])])

    tables = await source.transact(read)
    await target.transact(write)
    return len(tables[rooms])


def _clean(row: sa.RowMapping) -> dict[str, Any]:
    """Replaces the bytes and NULs that PostgreSQL refuses, which only a damaged record holds."""
    texts = {k: v.decode(errors="replace") if isinstance(v, bytes) else v for k, v in row.items()}
    return {k: v.replace("\0", "\ufffd") if isinstance(v, str) else v for k, v in texts.items()}
