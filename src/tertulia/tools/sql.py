"""The `query` tool: read-only SQL on attached tables."""

import asyncio
import base64
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tertulia.room.documents import Table
from tertulia.text.printable import printable
from tertulia.tools.sandbox import run_code


async def query(tables: Sequence[Table], sql: str, characters: int) -> str:
    """Gives a table of text, or a failure that starts with "Error:", in at most `characters`."""
    sql = re.sub(r"^```(?:sql)?|```$", "", printable(sql).strip(), flags=re.I)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        paths = await asyncio.to_thread(_write, tables, Path(folder))
        result = printable(await run_code("sql", sql, tables=paths, characters=characters))
    return result if len(result) <= characters else f"{result[: characters - 1]}…"


def _write(tables: Sequence[Table], folder: Path) -> dict[str, str]:
    paths = {}
    for at, table in enumerate(tables):
        (path := folder / f"{at}.parquet").write_bytes(base64.b64decode(table.parquet))
        paths[table.name] = str(path)
    return paths
