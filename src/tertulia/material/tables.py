"""Reads a table as a spreadsheet saves it: any delimiter, any header case, titles, blank rows."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from tertulia.errors import InputError
from tertulia.room.limits import MESSAGE_CHARACTERS
from tertulia.text.names import fold

_DELIMITERS = ",;\t|"
_ROWS_SEARCHED = 30


@dataclass(frozen=True)
class Row:
    # As the spreadsheet numbers it.
    number: int
    cells: dict[str, str]
    delimiter: str


def has_columns(text: str, required: Sequence[str], aliases: Mapping[str, str]) -> bool:
    return set(required) <= set(_header(text, required, aliases)[2])


def read_table(
    text: str, source: str, required: Sequence[str], aliases: Mapping[str, str] = {}
) -> list[Row]:
    """Reads the rows. Cells are keyed by their column's lower-case name, with aliases resolved."""
    at, delimiter, header = _header(text, required, aliases)
    if missing := [name for name in required if name not in header]:
        raise InputError(
            f"{source} has no column called {', '.join(missing)}. "
            f"Its header row must name these: {', '.join(required)}."
        )
    if twice := next((name for name in header if name and header.count(name) > 1), None):
        raise InputError(f"{source}, row {at}: two columns are called {twice}. Remove one.")
    rows = []
    for number, cells in enumerate(_rows(text, source, delimiter, strict_from=at + 1), 1):
        cells = [cell.strip() for cell in cells]
        is_blank = not "".join(cells).strip("`")
        if number <= at or is_blank or _names(cells, required, aliases) == header:
            continue
        if any(cells[len(header) :]):
            raise InputError(
                f"{source}, row {number}: it has more cells than the header. "
                f"Put quotes round any cell that holds “{delimiter}”."
            )
        padded = [*cells, *[""] * len(header)]
        rows.append(Row(number, dict(zip(header, padded, strict=False)), delimiter))
    return rows


def _header(
    text: str, required: Sequence[str], aliases: Mapping[str, str]
) -> tuple[int, str, list[str]]:
    """Finds the header, and returns its row number, the delimiter and the columns' names."""
    candidates = [
        (len(set(names) & set(required)), -number, delimiter, names)
        for delimiter in _DELIMITERS
        for number, cells in enumerate(islice(_rows(text, "", delimiter), _ROWS_SEARCHED), 1)
        for names in [_names(cells, required, aliases)]
    ]
    _, earliness, delimiter, names = max(candidates, default=(0, 0, ",", []))
    return -earliness, delimiter, names


def _names(cells: Sequence[str], required: Sequence[str], aliases: Mapping[str, str]) -> list[str]:
    """The columns' names. An alias counts only while no other column has taken the name."""
    wanted = {_plain(name): name for name in required}
    names = [wanted.get(plain, plain) for cell in cells for plain in [_plain(cell[:200])]]
    for alias, name in aliases.items():
        if alias in names and name not in names and alias not in required:
            names[names.index(alias)] = name
    return names


def _plain(name: str) -> str:
    """A column's name without any unit or scale in brackets, as in "Risk (1-10)"."""
    return re.sub(r"[\s_-]+", " ", re.sub(r"[(\[].*|[:?*.]+ *$", "", fold(name))).strip(" #")


def _rows(
    text: str, source: str, delimiter: str, strict_from: int | None = None
) -> Iterator[list[str]]:
    """Yields the rows. Stray quotes are allowed in a title, before the row `strict_from`."""
    # The module's own limit is below that of a message.
    csv.field_size_limit(max(csv.field_size_limit(), 4 * MESSAGE_CHARACTERS))
    lines = io.StringIO(text)
    loose, strict = (
        csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=is_strict)
        for is_strict in (False, True)
    )
    number = 0
    try:
        for row in chain(islice(loose, strict_from and strict_from - 1), strict):
            number += 1
            yield row
    except csv.Error as error:
        if strict_from:
            raise InputError(
                f"{source}, row {number + 1}: {error}. Check its quotes, or save it again."
            ) from None
