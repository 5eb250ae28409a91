"""Finds the tables in a sheet, and tells their records from the text around them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from tertulia.errors import InputError
from tertulia.material.spreadsheets import limits
from tertulia.material.spreadsheets.columns import ERROR, MISSING
from tertulia.material.spreadsheets.headers import Spans, find_header, is_heading, is_value, joined
from tertulia.material.spreadsheets.notes import Notes, some
from tertulia.material.spreadsheets.sheet import Row, Sheet, shown
from tertulia.material.spreadsheets.totals import TOTAL, without_totals

_FOOTNOTE = re.compile(
    r"(?i)[*†©]|# |(?:sources?|notes?|page|generated|exported|printed|end of|quelle|fuente)\b"
    r"|\(?\d+ (?:rows?|records?)\b|[-=_+| ]{3,}$|注|备注"
)


@dataclass
class Block:
    """One table. `rows` has all of it, with the text around it, and `records` only the data."""

    rows: Sequence[Row]
    header: Sequence[Row]
    headings: list[str]
    records: list[Row] = field(default_factory=list)
    around: list[Row] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)


def find_tables(sheet: Sheet, name: str) -> Iterator[Block]:
    width = max(map(len, sheet.rows), default=0)
    limits.check_cells(width * len(sheet.rows), name)
    rows = [
        Row(number, cells if len(cells) == width else [*cells, *[""] * (width - len(cells))])
        for number, cells in enumerate(sheet.rows, 1)
        if cells.count("") < len(cells)
    ]
    if len(used := _used(rows)) > limits.COLUMNS:
        raise limits.too_large(name, f"{limits.COLUMNS:,} columns")
    for columns in _side_by_side(rows, used) if rows else ():
        for part in _stacked(_narrowed(rows, columns)):
            kept = _used(part)
            places = {columns[at]: new for new, at in enumerate(kept)}
            spans = {(r + 1, places[c]): n for (r, c), n in sheet.spans.items() if c in places}
            block = _block(_narrowed(part, kept), spans)
            if sheet.separator and block.header:
                _check_widths(block, sheet, name)
            yield block


def _used(rows: Sequence[Row]) -> list[int]:
    width = len(rows[0].cells) if rows else 0
    return [at for at in range(width) if any(row.cells[at] != "" for row in rows)]


def _narrowed(rows: Sequence[Row], columns: Sequence[int]) -> Sequence[Row]:
    if len(columns) == len(rows[0].cells):
        return rows
    narrow = (Row(number, [cells[at] for at in columns]) for number, cells in rows)
    return [row for row in narrow if row.filled]


def _side_by_side(rows: Sequence[Row], used: list[int]) -> list[list[int]]:
    """An empty column parts two tables if each has its own labels and its own run of rows."""
    runs = [[at for _, at in run] for _, run in groupby(enumerate(used), lambda p: p[1] - p[0])]
    groups = runs[:1]
    for run in runs[1:]:
        left, right = (
            [row for row in _narrowed(rows, side) if row.filled > 1] for side in (groups[-1], run)
        )
        lefts, rights = ({row.number for row in side} for side in (left, right))
        if (
            left
            and len(right) > 1
            and lefts != rights
            and all(not is_value(row.cells[0]) and row.cells[0] != "" for row in right[:9])
            and any(map(is_value, right[1].cells))
            and not any(right[0].number < each < right[-1].number for each in lefts - rights)
        ):
            groups.append(run)
        else:
            groups[-1] += run
    return groups


def _stacked(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """Another table starts where an empty row is followed by a header that differs."""
    start = 0
    for gap in (at for at in range(1, len(rows)) if rows[at].number > rows[at - 1].number + 1):
        at = next((at for at, row in enumerate(rows[gap : gap + 4], gap) if row.filled > 1), None)
        if at is None or not (below := rows[at + 1 : at + 6]):
            continue
        if not is_heading(rows[at], below) or not _names_values(rows[at], below):
            continue
        above = rows[start : min(gap, start + 60)]
        first, end = find_header(above, {})
        has_data = any(row.filled > 1 and any(map(is_value, row.cells)) for row in above[end:])
        is_table = end > first or len(above) - end > 8
        is_new = all(row.text != rows[at].text for row in above[first:end])
        if (
            has_data
            and is_table
            and is_new
            and not _is_record(rows[at], rows[gap - 1], above[end:])
        ):
            yield rows[start:gap]
            start = gap
    yield rows[start:]


def _names_values(row: Row, below: Sequence[Row]) -> bool:
    return any(
        not (MISSING.fullmatch(text := shown(cell)) or ERROR.fullmatch(text))
        and any(is_value(each.cells[at]) for each in below[:2])
        for at, cell in enumerate(row.cells)
    )


def _is_record(row: Row, last: Row, records: Sequence[Row]) -> bool:
    """Whether a row of words is only a record with a word in place of its figure."""
    seen = {(at, cell) for each in (*records, last) for at, cell in enumerate(each.cells)}
    is_pending = re.search(r"(?i)\b(?:tb[acd]|pending|unknown)\b", row.text)
    return bool(is_pending) or any(pair in seen for pair in enumerate(row.cells) if pair[1] != "")


def _block(rows: Sequence[Row], spans: Spans) -> Block:
    first, end = find_header(rows, spans)
    header, width = rows[first:end], len(rows[0].cells)
    block = Block(rows, header, joined(header, spans) or [""] * width, around=list(rows[:first]))
    if not header:
        block.notes.doubt("No header was found, so the first row is data. Add one if it is not.")
    elif len(header) > 1:
        block.notes.add(f"The header is rows {header[0].number}-{header[-1].number}, joined.")
    repeats = {tuple(row.cells) for row in rows[:end]}
    body = [row for row in rows[end:] if tuple(row.cells) not in repeats]
    if repeated := len(rows) - end - len(body):
        block.notes.add(f"Repeats of the header or title were left out: {repeated:,}.")
    lone = {row.number for row in body if width > 1 and _is_lone(row)}
    footnotes = _footnotes(body, lone, width) if lone else set()
    block.around += [row for row in body if row.number in footnotes]
    body = [row for row in body if row.number not in footnotes]
    lone -= footnotes
    block.records = without_totals(body, lone, block.notes)
    if lone and width > 2 and body[0].number in lone and 1 < len(lone) <= len(body) / 2:
        _add_sections(block, lone)
    elif lone and width > 2:
        texts = [f"row {row.number}: {row.text}" for row in body if row.number in lone]
        block.notes.add(f"Rows with only one cell count as records: {some(texts, 8, '; ')}")
    if empty := [at for at, text in enumerate(block.headings) if not text and header]:
        unused = set(empty) - set(_used(block.records))
        kept = [at for at in range(len(block.headings)) if at not in unused]
        block.headings = [block.headings[at] for at in kept]
        block.records = list(_narrowed(block.records, kept)) if block.records else []
    return block


def _is_lone(row: Row) -> bool:
    return row.filled == 1 and not any(map(is_value, row.cells))


def _footnotes(body: Sequence[Row], lone: set[int], width: int) -> set[int]:
    """The rows of text among or under the records."""
    found = {row.number for row in body if row.number in lone and _FOOTNOTE.match(row.text)}
    start = len(body)
    while start and (body[start - 1].number in lone or _is_remark(body[start - 1])):
        start -= 1
    for at, (above, row) in enumerate(pairwise(body[max(start, 1) - 1 :]), max(start, 1)):
        is_sentence = len(row.text.split()) > (3 if width > 2 else 6)
        is_apart = row.number > above.number + 1 or TOTAL.search(above.text)
        if is_apart or is_sentence or row.number in found:
            return found | {each.number for each in body[at:]}
    return found


def _is_remark(row: Row) -> bool:
    label = shown(row.cells[0])
    is_short = row.filled == 2 < len(row.cells)
    return (
        is_short and bool(label.endswith(":") or _FOOTNOTE.match(label)) and not TOTAL.search(label)
    )


def _add_sections(block: Block, lone: set[int]) -> None:
    section, records = "", []
    for row in block.records:
        if row.number in lone:
            section = row.text
        else:
            records.append(Row(row.number, [*row.cells, section]))
    block.records = records
    block.headings.append("section")
    block.notes.add("Rows with only one cell were read as headings, and fill the last column.")


def _check_widths(block: Block, sheet: Sheet, name: str) -> None:
    """A separator that is not in quotes moves the rest of its row into the wrong columns."""
    width = max(len(sheet.rows[row.number - 1]) for row in block.header)
    lines = {row.number: sheet.rows[row.number - 1] for row in block.records}
    long = [number for number, cells in lines.items() if len(cells) > width]
    spilt = [number for number in long if any(lines[number][width:])]
    remedy = f"Put quotes round any cell that holds “{sheet.separator}”, or name every column."
    if spilt and len(long) < len(lines):
        raise InputError(f"{name}, row {spilt[0]}: it has more cells than the header. {remedy}")
    if spilt or 0 < len(long) < len(lines):
        block.notes.doubt(f"Rows have more cells than the header: {some(long)}. {remedy}")
    if short := [number for number, cells in lines.items() if len(cells) < width]:
        block.notes.add(f"Rows with fewer cells than the header end in NULL: {some(short)}.")
