"""Decides each column's type from all of its cells, and reads them as that type."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar
from unicodedata import normalize

from tertulia.material.spreadsheets.dates import Date, read_date, read_serial
from tertulia.material.spreadsheets.notes import Notes, brief, some
from tertulia.material.spreadsheets.numbers import Number, marks_shown, read_number
from tertulia.material.spreadsheets.sheet import NOT_CALCULATED, Cell, shown

MISSING = re.compile(r"(?i)n/?a|n\.a\.|null|none|nan|nil|\\N|[$€£]? ?[-–—]+ ?€?|[?.]+|")
ERROR = re.compile(rf"#[A-ZÀ-Я/0_¡¿]+[!?]|#N/?[AVD]|#{{3,}}|Err:\d+|{NOT_CALCULATED}")
_CODE = re.compile(r"0\d+|0\d*(?: \d+)+|\+\d{10,}|\d{16,}")
_DATE_HEADING = re.compile(r"(?i)(?:^|[ _])(?:date|datum|fecha)$|日期$")
_MOST_DECIMALS = 9
_MARKS = {".": "point", ",": "comma"}
_Value = TypeVar("_Value", Number, Date)


@dataclass(frozen=True)
class Column:
    name: str
    heading: str
    type: str
    # As SQL casts them to the type. An empty one is NULL.
    values: Sequence[str]


def read_columns(
    headings: Mapping[str, str],
    cells: Sequence[Sequence[Cell]],
    rows: Sequence[int],
    separator: str,
    notes: Notes,
) -> list[Column]:
    """`headings` is keyed by the columns' names, and `rows` has the number of each row."""
    drafts = [
        _Draft(name, heading, column, rows, notes)
        for (name, heading), column in zip(headings.items(), cells, strict=True)
    ]
    marks = {mark for draft in drafts for mark in draft.marks}
    orders = {order for draft in drafts for order in draft.orders}
    return [column for draft in drafts for column in draft.read(marks, orders, separator)]


class _Draft:
    def __init__(
        self, name: str, heading: str, cells: Sequence[Cell], rows: Sequence[int], notes: Notes
    ) -> None:
        self.name, self.heading, self.cells, self.rows = name, heading, cells, rows
        self.notes, self.counts = notes, Counter(cells)
        self.keeps_text = False
        self.numbers, self.dates = self._most(read_number), dict[Cell, Date]()
        self.is_code = any(isinstance(c, str) and _CODE.fullmatch(c) for c in self.numbers)
        if self.is_code:
            notes.add(f"{name} is text, so that its codes keep every digit.")
            self.numbers = {}
        elif _DATE_HEADING.search(heading) and self.numbers and all(map(read_serial, self.numbers)):
            notes.add(f"The numbers of {name} were read as dates: 45292 is 2024-01-01.")
            self.numbers, self.dates = {}, self._most(lambda c: read_serial(c) or read_date(c))
        elif not self.numbers:
            self.dates = self._most(read_date)
        self.marks = marks_shown(self.numbers.values())
        self.orders = {
            "day" if first else "month"
            for first, second, _, _ in self.dates.values()
            if not (first and second)
        }

    def _most(self, read: Callable[[Cell], _Value | None]) -> dict[Cell, _Value]:
        """What `read` makes of the cells, if it can read at least half of those with a value."""
        found, others = {}, 0
        for cell, count in self.counts.items():
            if value := read(cell):
                found[cell] = value
            elif not _is_absent(cell) and (others := others + count) * 2 > len(self.cells):
                return {}
        return found if sum(map(self.counts.__getitem__, found)) >= others else {}

    def read(self, marks: set[str], orders: set[str], separator: str) -> list[Column]:
        """What the table's other columns show settles what this one leaves open."""
        if len(self.orders) > 1:
            self.notes.doubt(
                f"{self.name} is text, since some of its dates put the day first and some the "
                "month. Write them as 2024-12-31."
            )
        if errors := self._where(
            {c for c in self.counts if isinstance(c, str) and ERROR.fullmatch(c)}
        ):
            remedy = " Open the file in a spreadsheet program and save it, to calculate them."
            self.notes.doubt(
                f"{self.name} has formulas with no value, which count as empty: {errors}."
                + remedy * (NOT_CALCULATED in self.counts)
            )
        if self.numbers:
            kind, values = self._as_numbers(self.marks or marks, separator)
        elif self.dates and len(self.orders) < 2:
            kind, values = self._as_dates(self.orders or orders, "," in marks or separator == ";")
        else:
            return [self._as_text()]
        rest = {cell for cell in self.counts if cell not in values and cell != ""}
        if blanks := sorted(text for text in map(shown, rest) if MISSING.fullmatch(text)):
            self.notes.add(f"In {self.name}, these count as empty: {some(blanks)}")
        if strays := self._where({cell for cell in rest if not _is_absent(cell)}):
            what = "numbers" if self.numbers else "dates"
            self._doubt(f"has cells that are not {what}, and count as empty: {strays}.")
        columns = [Column(self.name, self.heading, kind, [values.get(c, "") for c in self.cells])]
        if self.keeps_text:
            self.notes.add(f"{self.name}_as_written has the cells of {self.name} as text.")
            written = list(map(shown, self.cells))
            columns.append(Column(f"{self.name}_as_written", "", "VARCHAR", written))
        return columns

    def _as_text(self) -> Column:
        texts = {
            cell: text.replace("\xa0", " ")
            for cell in self.counts
            if not ERROR.fullmatch(text := shown(cell))
        }
        sample = [text for text in self.cells[:200] if not _is_absent(text)]
        if not self.is_code and sum(map(bool, map(read_number, sample))) * 5 > len(sample):
            self.notes.add(f"{self.name} is text, since only some of its cells are plain numbers.")
        spellings: dict[str, str] = {}
        for text in texts.values():
            other = spellings.setdefault(normalize("NFKC", text).casefold().rstrip("."), text)
            if text and other and other != text:
                self.notes.add(
                    f"{self.name} has values spelt in several ways: {some([other, text])}"
                )
                break
        return Column(self.name, self.heading, "VARCHAR", [texts.get(c, "") for c in self.cells])

    def _as_numbers(self, marks: set[str], separator: str) -> tuple[str, dict[Cell, str]]:
        units = {number.unit for number in self.numbers.values()}
        mark = self._decimal_mark(marks, units, separator)
        values = {cell: number.value(mark) for cell, number in self.numbers.items()}
        if "%" in units:
            self.notes.add(f"{self.name} holds percentages as fractions: 12% is 0.12.")
        if currencies := sorted(units - {"", "%"}):
            self.notes.add(f"{self.name} is in {' and '.join(currencies)}.")
        bare = (values[cell] for cell, number in self.numbers.items() if not number.unit)
        if len(units - {""}) > 1 or ("%" in units and any(abs(float(each)) > 1 for each in bare)):
            mixed = some([unit or "plain numbers" for unit in sorted(units)])
            self._doubt(f"mixes units ({mixed}), so its values cannot simply be added.")
        decimals = max(len(value.partition(".")[2]) for value in values.values())
        digits = max(len(value.partition(".")[0]) for value in values.values())
        if decimals > _MOST_DECIMALS or digits > 18:
            return "DOUBLE", values
        return f"DECIMAL(38,{decimals})" if decimals else "BIGINT", values

    def _decimal_mark(self, marks: set[str], units: set[str], separator: str) -> str:
        unclear = (c for c, n in self.numbers.items() if n.value(".") != n.value(","))
        example = min(map(shown, unclear), default="")
        if len(marks) == 1:
            (mark,) = marks
        else:
            mark = "," if separator == ";" or ("€" in units and "." in example) else "."
        is_usual = "," in example and mark == "." and (separator == "," or units & {"$", "£"})
        if example and len(marks) != 1 and (self.marks or not is_usual):
            number = self.numbers[example]
            self._doubt(
                f"has numbers such as {example}, which could be {number.with_point} or "
                f"{number.with_comma}. It was read as {number.value(mark)}. If that is wrong, "
                "save the numbers without a thousands separator."
            )
        elif len(self.marks) > 1:
            self._doubt("has both decimal points and decimal commas. Each was read as written.")
        elif example or "," in self.marks:
            self.notes.add(f"{self.name} was read with a decimal {_MARKS[mark]}.")
        return mark

    def _as_dates(self, orders: set[str], is_european: bool) -> tuple[str, dict[Cell, str]]:
        unclear = [shown(c) for c, date in self.dates.items() if date.day_first != date.month_first]
        # Nobody writes the month first with dots.
        if not self.orders and all("." in text[:3] for text in unclear):
            orders = {"day"}
        order = min(orders) if len(orders) == 1 else "day" if is_european else "month"
        if unclear and len(orders) != 1:
            self._doubt(
                f"has dates such as {unclear[0]}, which could put the day or the month first. "
                f"They were read {order} first. If that is wrong, write them as 2024-12-31."
            )
        elif unclear:
            self.notes.add(f"The dates of {self.name} were read {order} first.")
        if any(not re.search(r"\d{4}", shown(cell)) for cell in self.dates):
            self.notes.add(f"In {self.name}, a year of two digits lies from 1950 to 2049.")
        zones = {date.zone for date in self.dates.values()} - {""}
        if zones:
            zone = "UTC, to which they were converted" if len(zones) > 1 else min(zones)
            self.notes.add(f"The times of {self.name} are in {zone}.")
        values = {cell: _moment(date, order, len(zones) > 1) for cell, date in self.dates.items()}
        return "TIMESTAMP" if any(" " in each for each in values.values()) else "DATE", values

    def _doubt(self, line: str) -> None:
        self.keeps_text = True
        self.notes.doubt(f"{self.name} {line}")

    def _where(self, found: Collection[Cell]) -> str:
        cells = zip(self.rows, self.cells, strict=True) if found else ()
        return some(
            [f"“{brief(shown(cell))}” in row {row}" for row, cell in cells if cell in found]
        )


def _is_absent(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(MISSING.fullmatch(cell) or ERROR.fullmatch(cell))


def _moment(date: Date, order: str, in_utc: bool) -> str:
    day = (date.day_first if order == "day" else date.month_first) or ""
    if in_utc and date.zone[:1] in ("+", "-"):
        moment = datetime.fromisoformat(f"{day}T{date.time}{date.zone}").astimezone(UTC)
        return str(moment.replace(tzinfo=None))
    return day if date.time in ("", "00:00:00") else f"{day} {date.time}"
