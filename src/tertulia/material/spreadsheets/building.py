"""Stores a table's records as Parquet, and describes them for a prompt."""

import base64
import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import duckdb

from tertulia.material.spreadsheets.columns import Column, read_columns
from tertulia.material.spreadsheets.layout import Block
from tertulia.material.spreadsheets.names import numbered, sql_name
from tertulia.material.spreadsheets.notes import brief, some
from tertulia.room.documents import Table

_FIRST_ROWS, _FEW_VALUES = 5, 20
# Past so many, a column is given only by its name and type.
_DETAILED_COLUMNS = 40
_MOST_NOTES = 60


def build_table(block: Block, name: str, origin: str, separator: str, folder: Path) -> Table:
    """`origin` says where the table is. `folder` is for temporary files."""
    columns = _columns(block, separator)
    source, target = folder / "table.csv", folder / "table.parquet"
    with source.open("w", encoding="utf-8", newline="") as file:
        rows = zip(*(column.values for column in columns), strict=True)
        csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
    with duckdb.connect(config={"threads": 2, "temp_directory": str(folder)}) as database:
        database.execute(
            "CREATE TABLE records AS FROM read_csv(?, columns = ?, auto_detect = false, "
            "header = false, delim = ',', quote = '\"', escape = '\"', new_line = '\\n', "
            "max_line_size = 8000000)",
            [str(source), {column.name: column.type for column in columns}],
        )
        database.table("records").write_parquet(str(target), compression="zstd")
        figures = [_figures(database, column) for column in columns]
    size = f"{len(block.records):,} rows, from {origin}."
    notes = [f"- {line}" for line in block.notes.lines]
    notes = ["Notes:", some(notes, _MOST_NOTES, "\n", characters=4000)] if notes else []
    return Table(
        name,
        "\n".join([size, *_outline(columns), *notes]),
        "\n".join([size, *figures, *notes]),
        base64.b64encode(target.read_bytes()).decode(),
    )


def _columns(block: Block, separator: str) -> list[Column]:
    names = (sql_name(text, "c") or f"column_{at}" for at, text in enumerate(block.headings, 1))
    headings = dict(zip(numbered(names), block.headings, strict=True))
    cells = list(zip(*(row.cells for row in block.records), strict=True)) or [()] * len(headings)
    rows = [row.number for row in block.records]
    columns = read_columns(headings, cells, rows, separator, block.notes)
    apart = numbered(column.name for column in columns)
    return [replace(column, name=name) for column, name in zip(columns, apart, strict=True)]


def _outline(columns: Sequence[Column]) -> Iterator[str]:
    yield "Columns:"
    for at, column in enumerate(columns):
        line = f"- {column.name} {column.type}"
        if column.heading.lower().replace(" ", "_") not in (column.name, ""):
            line += f", headed “{brief(column.heading, 120)}”"
        if at < _DETAILED_COLUMNS:
            if empty := column.values.count(""):
                line += f", NULL in {empty:,} rows"
            values = set(column.values) - {""} if column.type == "VARCHAR" else set()
            if 0 < len(values) <= _FEW_VALUES:
                line += f": {', '.join(_quoted(value) for value in sorted(values))}"
        yield line
    detailed = columns[:_DETAILED_COLUMNS]
    yield "First rows:"
    yield " | ".join(column.name for column in detailed)
    for row in zip(*(column.values[:_FIRST_ROWS] for column in detailed), strict=True):
        yield " | ".join(brief(value) or "NULL" for value in row)


def _quoted(value: str) -> str:
    return "'" + brief(value).replace("'", "''") + "'"


def _figures(database: duckdb.DuckDBPyConnection, column: Column) -> str:
    count = len(column.values) - column.values.count("")
    line = f"{column.name}: {count:,} values"
    if not count:
        return line
    if column.type == "VARCHAR":
        counts = Counter(filter(None, column.values))
        most = counts.most_common(_FEW_VALUES if len(counts) <= _FEW_VALUES else 3)
        common = ", ".join(f"{_quoted(value)} {times:,}" for value, times in most)
        return f"{line}, {len(counts):,} different; most often {common}"
    is_date = column.type in ("DATE", "TIMESTAMP")
    total = "0" if is_date else "fsum(x)" if column.type == "DOUBLE" else "sum(x)"
    ((least, greatest, added),) = database.sql(
        f'SELECT min(x), max(x), {total} FROM (SELECT "{column.name}" AS x FROM records)'
    ).fetchall()
    if is_date:
        return f"{line}, from {least} to {greatest}"
    mean = float(Decimal(added) / count)
    named = {"sum": added, "mean": mean, "minimum": least, "maximum": greatest}
    return ", ".join([line, *(f"{word} {_plain(value)}" for word, value in named.items())])


def _plain(value: float | Decimal) -> str:
    return f"{value:.15g}" if isinstance(value, float) else f"{Decimal(value):f}"
