"""The `query` tool: read-only SQL on attached tables."""

from collections.abc import Sequence

from tertulia.room.documents import Table


async def query(tables: Sequence[Table], sql: str, characters: int) -> str:
    raise NotImplementedError
