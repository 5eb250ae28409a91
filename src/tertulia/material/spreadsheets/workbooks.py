"""Reads the sheets of an XLSX, XLS or ODS file."""

import io
import zipfile
from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Any

import python_calamine as calamine

from tertulia.errors import InputError
from tertulia.material.spreadsheets import limits
from tertulia.material.spreadsheets.notes import some
from tertulia.material.spreadsheets.sheet import Cell, Sheet
from tertulia.material.spreadsheets.xlsx import Appearance
from tertulia.text.printable import printable


def read_sheets(data: bytes, name: str, warn: Callable[[str], None]) -> Iterator[Sheet]:
    try:
        yield from _sheets(data, name, warn)
    except calamine.PasswordError:
        raise InputError(
            f"{name} is encrypted. Save a copy without the password, and attach that."
        ) from None
    except (InputError, MemoryError):
        raise
    # A panic in the library's Rust is not an Exception.
    except BaseException as error:
        raise InputError(
            f"{name} is damaged, or declares a grid too large to read ({str(error)[:120]}). "
            "Delete any stray cell far from the data, and save it again."
        ) from None


def _sheets(data: bytes, name: str, warn: Callable[[str], None]) -> Iterator[Sheet]:
    appearance = None
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        most = min(limits.LEAST_INFLATED + limits.INFLATION * len(data), limits.MOST_INFLATED)
        if sum(part.file_size for part in archive.infolist()) > most:
            raise limits.too_large(name, f"{most // 10**6} MB when unpacked")
        if "xl/workbook.xml" in archive.namelist():
            appearance = Appearance(archive)
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
    hidden = [each.name for each in sheets if each.visible != calamine.SheetVisibleEnum.Visible]
    if hidden:
        warn(f"{name}: hidden sheets were left out ({some(hidden)}). Unhide any that is needed.")
    cells = 0
    for title in (each.name for each in sheets if each.name not in hidden):
        source = book.get_sheet_by_name(title)
        bottom, right = source.end or (0, 0)
        limits.check_cells(cells := cells + (bottom + 1) * (right + 1), name)
        rows = [
            [cell if type(cell) is float else _cell(cell) for cell in row]
            for row in source.to_python(skip_empty_area=False)
        ]
        sheet = Sheet(printable(title), rows)
        if hidden:
            sheet.notes.append(f"The file's hidden sheets were left out: {some(hidden)}.")
        if not appearance:
            sheet.notes.append("Number formats and errors were not read: 12% is 0.12 here.")
        elif hiding := appearance.apply(title, rows):
            sheet.notes.append(hiding)
            warn(f"{name}, sheet {sheet.name}: {hiding} Delete them if they should not count.")
        _merge(source, rows, sheet)
        yield sheet


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        return (value if value.isprintable() else printable(value)).strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value if isinstance(value, int) else str(value)


def _merge(source: calamine.CalamineSheet, rows: list[list[Cell]], sheet: Sheet) -> None:
    """Text that is merged down a column belongs to each row. A number must count only once."""
    for (top, left), (bottom, right) in source.merged_cell_ranges or ():
        if top < len(rows) and left < len(rows[top]):
            if right > left:
                sheet.spans[top, left] = right - left + 1
            elif isinstance(text := rows[top][left], str):
                for row in rows[top + 1 : bottom + 1]:
                    row[left] = text
