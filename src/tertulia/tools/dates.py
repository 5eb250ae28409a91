"""The `date_calc` tool."""

import calendar
import re
from datetime import date, timedelta

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_SHIFT = re.compile(r"([+-]) *(\d{1,7}) *(?:(day|week|month|year)s?)?\b", re.I)
_FILLER = re.compile(
    r"\b(?:day of the week|what|which|is|was|the|of|date|weekday)\b|[\s?:,.=]", re.I
)


def date_calc(request: str) -> str:
    try:
        dates = [date.fromisoformat(each) for each in _DATE.findall(request)]
        rest = _DATE.sub("", request)
        if len(dates) == 2 and not _SHIFT.search(rest):
            return f"{abs(dates[1] - dates[0]).days} days"
        # What is not understood must not be dropped in silence.
        if len(dates) != 1 or _FILLER.sub("", _SHIFT.sub("", rest)):
            return "Error: write 2024-03-01, or 2024-03-01 + 45 days, or 2024-03-01 to 2024-12-25."
        day = dates[0]
        for sign, count, unit in _SHIFT.findall(rest):
            day = _shifted(day, int(sign + count), unit.lower())
    except (ValueError, OverflowError) as error:
        return f"Error: {error}."
    return f"{day}, a {WEEKDAYS[day.weekday()]}"


def _shifted(day: date, count: int, unit: str) -> date:
    if unit not in ("month", "year"):
        return day + timedelta(count * (7 if unit == "week" else 1))
    year, month = divmod(day.year * 12 + day.month - 1 + count * (12 if unit == "year" else 1), 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))
