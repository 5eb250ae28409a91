"""Dates as people write them."""

import re
from contextlib import suppress
from datetime import date, time, timedelta
from functools import cache, lru_cache
from typing import NamedTuple

from tertulia.material.spreadsheets.sheet import Cell, shown

_TIME = re.compile(
    r"(?:T|,? +(?:at )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?\s?(?:([AaPp])\.?[Mm]\.?)?"
    r" ?(Z|UTC|GMT|[-+][01]\d(?::?[0-5]\d)?)?$"
)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)[日일.]?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_FILLERS = frozenset({"st", "nd", "rd", "th", "of", "de", "er", "г"})
_LANGUAGES = ("ru", "pl", "nl", "it", "pt", "es", "fr", "de", "en")


class Date(NamedTuple):
    """As ISO text if the day comes first, and if the month does. Either may be impossible."""

    day_first: str | None
    month_first: str | None
    time: str = ""
    zone: str = ""


def read_date(cell: Cell) -> Date | None:
    if not isinstance(cell, str) or not 6 <= len(cell) <= 60:
        return None
    if ":" not in cell or not (found := _TIME.search(cell)):
        return _day(cell)
    hour, minute, second, fraction, half, zone = found.groups("")
    hours = int(hour) % 12 + 12 * (half in "Pp") if half else int(hour)
    with suppress(ValueError):
        clock = time(hours, int(minute), int(second or 0), int(fraction[:6].ljust(6, "0")))
        if day := _day(cell[: found.start()]):
            return Date(day.day_first, day.month_first, clock.isoformat(), zone)
    return None


def read_serial(cell: Cell) -> Date | None:
    """A date that has lost its format is the number of days since the end of 1899."""
    if not re.fullmatch(r"[2-5]\d{4}", text := shown(cell)):
        return None
    day = (date(1899, 12, 30) + timedelta(int(text))).isoformat()
    return Date(day, day)


@lru_cache(maxsize=8192)
def _day(text: str) -> Date | None:
    first = second = None
    if found := _YEAR_FIRST.fullmatch(text):
        first = second = _iso(*found.groups())
    elif found := _YEAR_LAST.fullmatch(text):
        one, mark, two, year = found.groups()
        # 1.2.10 is a version or a clause.
        if mark != "." or len(year) == 4 or len(one + two) == 4:
            first, second = _iso(year, two, one), _iso(year, one, two)
    elif len(figures := re.findall(r"\d+", text)) == 2:
        months, weekdays = _names()
        words = [word for word in re.findall(r"[^\W\d]+", text.lower()) if word not in _FILLERS]
        if words and words[-1] in months and weekdays.issuperset(words[:-1]):
            day, year = reversed(figures) if len(figures[0]) == 4 else figures
            first = second = _iso(year, str(months[words[-1]]), day)
    return Date(first, second) if first or second else None


def _iso(year: str, month: str, day: str) -> str | None:
    # As a spreadsheet reads a year of two digits.
    century = 0 if len(year) == 4 else 2000 if int(year) < 50 else 1900
    with suppress(ValueError, OverflowError):
        if len(year) in (2, 4):
            return date(century + int(year), int(month), int(day)).isoformat()
    return None


@cache
def _names() -> tuple[dict[str, int], set[str]]:
    from babel.dates import get_day_names, get_month_names

    months, weekdays = {"sept": 9, "mrz": 3, "mär": 3}, set[str]()
    for language in _LANGUAGES:
        for width in ("wide", "abbreviated"):
            for number, name in get_month_names(width, locale=language).items():
                months[name.lower().rstrip(".")] = number
            days = get_day_names(width, locale=language).values()
            weekdays.update(name.lower().rstrip(".") for name in days)
    return months, weekdays
