"""Finds the rows that name a table's columns."""

import re
from collections.abc import Mapping, Sequence

from tertulia.material.spreadsheets.columns import MISSING
from tertulia.material.spreadsheets.dates import read_date
from tertulia.material.spreadsheets.numbers import read_number
from tertulia.material.spreadsheets.sheet import Cell, Row, shown

_ROWS_SEARCHED = 60
_YEAR = re.compile(r"19\d\d|20\d\d")
# A comment, or a label such as "Prepared by:".
_REMARK = re.compile(r"#+ *\w+ .*|//.*|.*[:：]")
# The widths of merged cells, by row number and column.
Spans = Mapping[tuple[int, int], int]


def is_value(cell: Cell) -> bool:
    return bool(read_number(cell) or read_date(cell))


def is_heading(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row has only words, or words and the years or dates of the figures below it."""
    values = {at: cell for at, cell in enumerate(row.cells) if is_value(cell)}
    if not values:
        return True
    under = [each.cells[at] for each in below for at in values if each.cells[at] != ""]
    if not all(map(_is_period, values.values())) or sum(map(_is_period, under)) * 2 >= len(under):
        return False
    others = (at for at, cell in enumerate(row.cells) if cell != "" and at not in values)
    names_figures = any(is_value(each.cells[at]) for at in others for each in below)
    return len(values) > 1 or names_figures or row.cells[0] == ""


def find_header(rows: Sequence[Row], spans: Spans) -> tuple[int, int]:
    """Where the header starts and ends. They are equal, at the first record, if there is none."""
    rows = rows[:_ROWS_SEARCHED]
    full = max(row.filled for row in rows)
    headings: list[int] = []
    record = None
    for at, row in enumerate(rows):
        is_remark = _REMARK.fullmatch(shown(row.cells[0])) and row.filled < max(full, 3)
        if row.filled < min(2, full) or (is_remark and not headings):
            if row.filled == 1 and full == 2 and row.cells[0] == "" and not is_value(row.cells[1]):
                headings.append(at)
            continue
        has_header = any(rows[each].filled >= 0.7 * full for each in headings)
        if is_heading(row, rows[at + 1 : at + 6]):
            headings.append(at)
        elif has_header or row.filled >= 0.7 * full:
            record = at
            break
    if not headings:
        return record or 0, record or 0
    first = _likeliest(rows, headings, record)
    if (
        record is not None
        and rows[first].filled * 2 < full
        and rows[first].number + 1 < (rows[record].number)
    ):
        return record, record
    end = first + 1
    if end in headings and end + 1 == record and _is_lower(rows[first], rows[end]):
        end += 1
    while first and end - first < 3 and _is_upper(rows[first - 1], rows[first], spans):
        first -= 1
    return first, end


def joined(header: Sequence[Row], spans: Spans) -> list[str]:
    """Each column's heading, with those of the groups above it."""
    levels = [[shown(cell) for cell in row.cells] for row in header]
    for row, level in zip(header[:-1], levels, strict=False):
        reach = 0
        for at, text in enumerate(level):
            if text:
                # Where merged cells are not known, a group runs on to the next one.
                reach = at + spans.get((row.number, at), 1 if spans or not at else len(level))
            elif at < reach and levels[-1][at]:
                level[at] = level[at - 1]
    return [" ".join(filter(None, dict.fromkeys(parts))) for parts in zip(*levels, strict=True)]


def _likeliest(rows: Sequence[Row], headings: list[int], record: int | None) -> int:
    """Of the rows of words above the first with a figure, the one that names the columns."""
    full = max(row.filled for row in rows)
    if record is None or record - headings[0] > 12:
        wide = (at for at in headings if rows[at].filled >= full * 0.6)
        return next(wide, headings[0])

    def rank(at: int) -> tuple[int, bool, bool]:
        row, under = rows[at], rows[at + 1]
        is_gapped = at > headings[0] and any(MISSING.fullmatch(shown(c)) for c in row.cells if c)
        names = {
            cell for cell, below in zip(row.cells, under.cells, strict=True) if is_value(below)
        }
        is_over_figures = len(names - {""}) > 1 and not _is_lower(rows[at - 1], row)
        return 0 if is_gapped else row.filled, is_over_figures, under.number == row.number + 1

    return max(headings, key=rank)


def _is_period(cell: Cell) -> bool:
    return bool(_YEAR.fullmatch(shown(cell)) or read_date(cell))


def _is_lower(upper: Row, row: Row) -> bool:
    """Whether a row of words under the header belongs to it, as units and subheadings do."""
    return row.cells != upper.cells and row.cells[0] in ("", upper.cells[0])


def _is_upper(row: Row, lower: Row, spans: Spans) -> bool:
    """Whether a row groups the columns of the header under it."""
    places = [at for at, cell in enumerate(row.cells) if cell != ""]
    if row.number + 1 != lower.number or places == [0] or _REMARK.fullmatch(shown(row.cells[0])):
        return False
    if any(is_value(cell) and not _is_period(cell) for cell in row.cells):
        return False
    is_merged = any(1 < spans.get((row.number, at), 1) < len(row.cells) for at in places)
    has_repeats = len(set(lower.cells) - {""}) < lower.filled
    is_spread = len(places) > 1 and places != list(range(len(places)))
    return is_merged or has_repeats or is_spread
