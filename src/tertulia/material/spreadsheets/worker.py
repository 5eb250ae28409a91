"""Turns a file into a document. Run as a program, it does so for the process that started it."""

import gc
import pickle
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from tertulia.errors import InputError
from tertulia.files import decode
from tertulia.material.documents.cutting import MOST_TOKENS, cut, span
from tertulia.material.documents.limits import check_length
from tertulia.material.spreadsheets import limits
from tertulia.material.spreadsheets.building import build_table
from tertulia.material.spreadsheets.headers import is_value
from tertulia.material.spreadsheets.layout import Block, find_tables
from tertulia.material.spreadsheets.names import numbered, sql_name
from tertulia.material.spreadsheets.notes import some
from tertulia.material.spreadsheets.reading import is_workbook
from tertulia.material.spreadsheets.separated import read_separated
from tertulia.material.spreadsheets.sheet import Row, Sheet, shown
from tertulia.material.spreadsheets.workbooks import read_sheets
from tertulia.room.documents import Document, Passage
from tertulia.text.length import estimate_tokens

_SMALL_TOKENS = 3000
_AROUND_CHARACTERS = 3000


def convert(data: bytes, name: str, folder: Path) -> tuple[Document | None, list[str]]:
    """Gives the document, or None for text that is no table, and the warnings."""
    warnings: list[str] = []
    if is_workbook(data):
        sheets: Iterable[Sheet] = read_sheets(data, name, warnings.append)
    elif sheet := read_separated(decode(data, name), name):
        sheets = [sheet]
    else:
        return None, []
    found: list[tuple[Sheet, Block]] = []
    passages: list[Passage] = []
    for sheet in sheets:
        before = len(found)
        for block in find_tables(sheet, name):
            is_text = bool(sheet.name) and _is_text(block)
            passages += _passages(sheet, block.rows, ()) if is_text else _quotable(sheet, block)
            found += [] if is_text else [(sheet, block)]
            if len(found) > limits.TABLES:
                raise limits.too_large(name, f"{limits.TABLES} tables")
        if len(starts := [block.rows[0].number for _, block in found[before:]]) > 1:
            line = f"The sheet holds {len(starts)} tables, which start in rows {some(starts)}."
            sheet.notes.append(line)
            warnings.append(f"{_source(name, sheet)}: {line}")
    check_length(sum(len(passage.text) for passage in passages), name)
    stem = PurePosixPath(name.replace("\\", "/")).stem[:40]
    several = len({sheet.name for sheet, _ in found}) > 1
    names = (sql_name(f"{stem} {sheet.name * several}", "t") or "sheet" for sheet, _ in found)
    tables = []
    for (sheet, block), table in zip(found, numbered(names), strict=True):
        source = _source(name, sheet)
        origin = f"{source}, {span('row', block.rows[0].number, block.rows[-1].number)}"
        block.notes.lines += sheet.notes
        tables.append(build_table(block, table, origin, sheet.separator, folder))
        if block.notes.doubts:
            warnings.append(f"{source}: {some(block.notes.doubts, 6, ' ', characters=700)}")
    return Document(name, tuple(passages), tables=tuple(tables)), warnings


def _source(name: str, sheet: Sheet) -> str:
    return f"{name}, sheet {sheet.name}" if sheet.name else name


def _is_text(block: Block) -> bool:
    """Whether a sheet holds only remarks, such as how to use the others."""
    rows = block.rows[:50]
    if any(row.filled > 1 or any(map(is_value, row.cells)) for row in rows):
        return False
    return len(rows) < 3 or sum(len(row.text.split()) for row in rows) >= 5 * len(rows)


def _quotable(sheet: Sheet, block: Block) -> list[Passage]:
    """All of a small table. The text around any table goes in its notes, as far as it fits."""
    around = " ".join(f"[row {row.number}] {row.text}" for row in block.around)
    if around:
        rest = "… (the rest is in the file's text)" * (len(around) > _AROUND_CHARACTERS)
        block.notes.lines.insert(0, f"Text around the table: {around[:_AROUND_CHARACTERS]}{rest}")
    is_short = len(block.rows) * len(block.headings) < 2 * _SMALL_TOKENS
    if is_short and estimate_tokens("\n".join(map(_line, block.rows))) < _SMALL_TOKENS:
        return list(_passages(sheet, block.rows, block.header))
    return list(_passages(sheet, block.around, ())) if len(around) > _AROUND_CHARACTERS else []


def _passages(sheet: Sheet, rows: Sequence[Row], header: Sequence[Row]) -> Iterator[Passage]:
    """Each passage repeats the header, so that it can be read alone."""
    groups: list[list[Row]] = [[]]
    tokens = 0
    for row in rows:
        size = estimate_tokens(_line(row))
        if (tokens := tokens + size) > 2 * MOST_TOKENS and groups[-1]:
            groups.append([])
            tokens = size
        groups[-1].append(row)
    for group in groups:
        place = f"{sheet.name}, " * bool(sheet.name) + span(
            "row", group[0].number, group[-1].number
        )
        above = [row for row in header if row.number < group[0].number]
        text = "\n".join(map(_line, [*above, *group]))
        is_long = estimate_tokens(text) > _SMALL_TOKENS
        yield from (Passage(place, piece) for _, piece in (cut(text) if is_long else [(0, text)]))


def _line(row: Row) -> str:
    return " | ".join(" ".join(shown(cell).split()) for cell in row.cells).rstrip(" |")


if __name__ == "__main__":
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Millions of cells, and no cycles among them.
    gc.disable()
    exchange = Path(sys.argv[1])
    content, label = pickle.loads(exchange.read_bytes())
    try:
        answer: object = convert(content, label, exchange.parent)
    except InputError as error:
        answer = error
    exchange.write_bytes(pickle.dumps(answer))
