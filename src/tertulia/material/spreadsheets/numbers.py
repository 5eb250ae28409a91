"""Numbers as people write them."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from tertulia.material.spreadsheets.sheet import Amount, Cell

CURRENCY = (
    r"(?:[A-Z]{1,2} ?)?\$|[€£¥￥₹₩₽₺₪₫₴₦฿₱元円]|zł|Kč|kr\.?|Ft|Fr\.|Rs\.?|руб\.?"
    r"|USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|ZAR|SGD|HKD|KRW"
)
_PLAIN = re.compile(r"-?(?:[1-9][0-9]{0,14}|0)(\.(?:[0-9]{1,2}|[0-9]{4,20}))?")
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{CURRENCY})? ?(?P<inner>[-(])?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]{0,40}[0-9])?)(?:[.,]-|\.)?"
    r"(?P<power>[eE][-+][0-9]{1,3}|e[0-9]{1,2}|(?<=[.,][0-9])E[0-9]{1,2})?"
    rf"(?P<early>\))? ?(?P<after>%|{CURRENCY})?(?P<close>[-)])?"
)
_WITH_POINT = re.compile(
    r"(?:\d*|[1-9]\d{0,2}([, '])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?"
)
_SIGNS = str.maketrans("−–’\xa0\u202f\u2009－．，％０１２３４５６７８９", "--'   -.,%0123456789")
_SWAPPED = str.maketrans(".,", ",.")
_GROUPING = str.maketrans("", "", ", '")


class Number(NamedTuple):
    """Its value if the decimal mark is a point, and if it is a comma. Either may be impossible."""

    with_point: str | None
    with_comma: str | None
    unit: str

    def value(self, mark: str) -> str:
        if mark == ",":
            return self.with_comma or self.with_point or ""
        return self.with_point or self.with_comma or ""


def read_number(cell: Cell) -> Number | None:
    if not isinstance(cell, str):
        value, unit = cell if isinstance(cell, Amount) else (cell, "")
        # A spreadsheet shows 15 digits. Those beyond are the noise of binary fractions.
        text = str(value) if isinstance(value, int) else f"{value:.15g}"
        text = f"{Decimal(text):f}" if "e" in text else text
        return Number(text, text, unit) if math.isfinite(value) else None
    if plain := _PLAIN.fullmatch(cell):
        return Number(cell, None if plain[1] else cell, "")
    if not (found := _NUMBER.fullmatch(cell if cell.isascii() else cell.translate(_SIGNS))):
        return None
    opening, sign, before, inner, digits, power, early, after, close = found.groups("")
    marks = opening + sign + inner + early + close
    if marks not in ("", "+", "-", "()") or (before and after):
        return None
    minus = "-" if marks in ("-", "()") else ""
    point = _value(minus, digits, power, after)
    comma = _value(minus, digits.translate(_SWAPPED), power, after)
    return Number(point, comma, before or after) if point or comma else None


def read_numbers(cells: Iterable[Cell]) -> dict[Cell, Number]:
    return {cell: number for cell in set(cells) if (number := read_number(cell))}


def marks_shown(numbers: Iterable[Number]) -> set[str]:
    """The decimal marks of those numbers that can be read in only one way."""
    return {"." if point else "," for point, comma, _ in numbers if not (point and comma)}


def _value(minus: str, digits: str, power: str, unit: str) -> str | None:
    if not _WITH_POINT.fullmatch(digits):
        return None
    text = minus + digits.translate(_GROUPING) + power
    return f"{Decimal(text).scaleb(-2 * (unit == '%')):f}" if power or unit == "%" else text
