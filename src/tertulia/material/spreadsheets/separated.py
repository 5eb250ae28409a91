"""Reads CSV and TSV text into a sheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice

from tertulia.errors import InputError
from tertulia.material.spreadsheets import limits
from tertulia.material.spreadsheets.headers import is_value
from tertulia.material.spreadsheets.sheet import Sheet

# The first wins a tie: commas are common inside cells.
_SEPARATORS = "\t;|,"
_RARE_SEPARATORS = "^~: "
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.I)
_FENCED = re.compile(r"\s*```\w*\n(.*)```\s*", re.S)
_MARKUP = re.compile(r'\s*(?:<[!?a-zA-Z][^,;\t]*>\s*[<\n]|\{\s*"|\[\s*[{\[])')
_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 200_000, 300


def read_separated(text: str, name: str) -> Sheet | None:
    """Gives None if the text is no table."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    if not (separator := declared[1] if declared else _separator(text[:_SAMPLE_CHARACTERS])):
        return None
    limits.check_cells(text.count("\n") + (0 if '"' in text else text.count(separator)), name)
    rows: list[list[str]] = []
    try:
        _gather(_rows(text, separator, strict=True), rows, name)
    except csv.Error:
        # Stray quotes are harmless, unless one runs on and takes the next rows into its cell.
        start, rows = len(rows), []
        _gather(_rows(text, separator), rows, name)
        if any("\n" in cell for cell in rows[start]):
            raise InputError(
                f"{name}, row {start + 1}: a quotation mark is not closed. Close or remove it."
            ) from None
    if '="' in text:
        rows = [[re.sub(r'^="(.*)"$', r"\1", cell) for cell in row] for row in rows]
    return Sheet("", rows, separator)


def _gather(source: Iterator[list[str]], rows: list[list[str]], name: str) -> None:
    width = 0
    for row in source:
        rows.append(list(map(str.strip, row)))
        width = max(width, len(row))
        limits.check_cells(width * len(rows), name)


def _rows(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _separator(sample: str) -> str | None:
    lines = [line.strip() for line in sample.split("\n")[:_SAMPLE_ROWS] if line.strip()]
    if not lines or _MARKUP.match(sample):
        return None
    if not set(lines[0]) & set(_SEPARATORS) and lines[1:] and all(map(is_value, lines[1:])):
        # One column, whose commas are inside its numbers. Decoded text never has this character.
        return "\x1f"
    widths = {each: _widths(sample, each) for each in _SEPARATORS + _RARE_SEPARATORS}
    best = max(_SEPARATORS, key=lambda each: _fit(widths[each]))
    sentences = [line[-1] in ".!?。！？" for line in lines]
    if sum(sentences) * 2 > len(lines) and (sentences[0] or len(set(widths[best])) > 1):
        header, *_ = (row for row in _rows(sample, best) if row)
        if len(header) < 2 or sentences[0] or _fit(widths[best]) < 1.6 * len(widths[best]):
            return None
    if sum(width > 1 for width in widths[best]) * 3 > len(widths[best]):
        return best
    for rare in _RARE_SEPARATORS:
        is_even = len(set(widths[rare])) == 1 and widths[rare][0] > 1
        if is_even and any(map(is_value, lines[-1].split(rare))):
            return rare
    if _fit(widths[best]) >= 6:
        return best
    is_list = len(lines) > 1 and sum(len(line.split()) for line in lines) < 5 * len(lines)
    return "\x1f" if is_list else None


def _widths(sample: str, separator: str) -> list[int]:
    with suppress(csv.Error):
        return [len(row) for row in islice(_rows(sample, separator), _SAMPLE_ROWS) if row]
    return []


def _fit(widths: list[int]) -> int:
    """The longest run of rows that a separator divides, plus the most that it divides alike."""
    runs = [len(list(run)) for divided, run in groupby(widths, lambda n: n > 1) if divided]
    return max(runs, default=0) + max(Counter(n for n in widths if n > 1).values(), default=0)
