"""A user's own test cases, from JSON Lines or a spreadsheet."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from tertulia.errors import InputError
from tertulia.evaluation.lab.tasks import Match, Task
from tertulia.exchange.json_files import json_values
from tertulia.material.tables import has_columns, read_table
from tertulia.text.printable import printable

FEWEST_CASES = 3
_ALIASES = dict.fromkeys(("question", "prompt", "task", "text"), "input")
_ALIASES |= dict.fromkeys(("answer", "output", "expected output", "target", "label"), "expected")
_ALIASES |= {"category": "family"}


def read_cases(text: str, source: str) -> list[Task]:
    tasks: dict[str, Task] = {}
    for place, fields in _records(text, source):
        task = _task(fields, place)
        if tasks.setdefault(task.key, task) != task:
            raise InputError(f"{place} repeats an input, but differs from it. Remove one.")
    if len(tasks) < FEWEST_CASES:
        raise InputError(f"{source} needs at least {FEWEST_CASES} cases, and 30 or more do better.")
    return list(tasks.values())


def _records(text: str, source: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    is_table = has_columns(text, ("input", "expected"), _ALIASES)
    if (values := json_values(text, source, past_any_title=not is_table)) is None:
        for row in read_table(text, source, ("input", "expected"), _ALIASES):
            place, expected = f"{source}, row {row.number}", row.cells["expected"]
            if row.delimiter == ";" and re.fullmatch(r"[-+]?[\d.]+,\d+", expected):
                raise InputError(f"{place}: “{expected}” may have a decimal comma. Use a point.")
            yield place, row.cells
        return
    for value, place in values:
        for number, each in enumerate(value if isinstance(value, list) else [value], 1):
            where = f"{place}, case {number}" if isinstance(value, list) else place
            if not isinstance(each, dict):
                raise InputError(f'{where} is not a case. Write {{"input": …, "expected": …}}.')
            fields = {key.strip().lower().replace("_", " "): cell for key, cell in each.items()}
            yield (
                where,
                {_ALIASES[k]: fields[k] for k in reversed(_ALIASES) if k in fields} | fields,
            )


def _task(fields: Mapping[str, Any], place: str) -> Task:
    expected = fields.get("expected")
    question = _text(fields.get("input"))
    answers = tuple(map(_text, expected if isinstance(expected, list) else [expected]))
    if not question or not answers or not all(answers):
        raise InputError(
            f"{place} has no {'expected answer' if question else 'input'}. Fill it in."
        )
    if any("\n" in each for each in answers):
        raise InputError(f"{place}: an answer is checked as one line. Shorten it to that.")
    match: Any = _text(fields.get("match")).lower() or "exact"
    if match not in get_args(Match):
        raise InputError(f"{place}: match must be one of {', '.join(get_args(Match))}.")
    family = " ".join(_text(fields.get("family")).lower().split())[:40] or "cases"
    if family == "efficiency":
        raise InputError(f"{place}: efficiency is measured on every case. Rename that family.")
    return Task(family, question, answers, match)


def _text(value: object) -> str:
    written = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return "" if value is None else printable(written).strip()
