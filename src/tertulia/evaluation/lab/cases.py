"""A user's own test cases and marks, from JSON Lines or a spreadsheet."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

import regex

from tertulia.errors import InputError
from tertulia.evaluation.lab.checks import json_in
from tertulia.evaluation.lab.tasks import INPUT_NAMES, Match, Task
from tertulia.exchange.json_files import json_values
from tertulia.material.spreadsheets.numbers import read_number
from tertulia.material.spreadsheets.totals import TOTAL
from tertulia.material.tables import has_columns, read_table
from tertulia.text.printable import printable

FEWEST_CASES, FEWEST_MARKS, MOST_MARKS = 3, 4, 200
_INPUT = dict.fromkeys(INPUT_NAMES, "input")
_ALIASES = _INPUT | {"category": "family"}
_ALIASES |= dict.fromkeys(("answer", "output", "expected output", "target", "label"), "expected")
_MARK_ALIASES = _INPUT | dict.fromkeys(("response", "output", "answer"), "reply")
_MARK_ALIASES |= dict.fromkeys(("score", "grade", "rating"), "mark")
_MARK_WORDS = dict.fromkeys(("pass", "good", "yes", "true"), "1")
_MARK_WORDS |= dict.fromkeys(("fail", "bad", "no", "false"), "0")
_FORMULA_ERROR = regex.compile(r"#[¡¿]?(?:\p{Lu}{3,}(?:/0)?[!?]|N/[AD]|NV|ERROR)|#{4,}|Err:\d{3}")


@dataclass(frozen=True)
class Marked:
    """A reply with the person's own mark."""

    task: Task
    reply: str
    mark: float


@dataclass(frozen=True)
class _Record:
    place: str
    fields: Mapping[str, Any]
    # Empty for JSON.
    delimiter: str = ""


def read_cases(
    text: str,
    source: str,
    usual: Match | None = None,
    rubric: str = "",
    warn: Callable[[str], None] = lambda notice: None,
) -> list[Task]:
    """`usual` is the match of a case that names none, and `rubric` is that of every case."""
    is_open = usual in ("rubric", "command") or has_columns(text, ("input", "rubric"), _ALIASES)
    required = ("input",) if is_open else ("input", "expected")
    tasks: dict[str, Task] = {}
    for record in _records(text, source, required, _ALIASES, warn):
        task = _task(record, usual, rubric)
        if tasks.setdefault(task.key, task) != task:
            raise InputError(f"{record.place} repeats an input, but differs from it. Remove one.")
    if len(tasks) < FEWEST_CASES:
        raise InputError(f"{source} needs at least {FEWEST_CASES} cases, and 30 or more do better.")
    return list(tasks.values())


def read_marks(text: str, source: str, cases: Sequence[Task], rubric: str) -> list[Marked]:
    known, marked = {case.question: case for case in cases if case.rubric}, list[Marked]()
    for record in _records(text, source, ("input", "reply", "mark"), _MARK_ALIASES, lambda _: None):
        asked, reply, mark = (_text(record.fields.get(n)) for n in ("input", "reply", "mark"))
        number = read_number(_MARK_WORDS.get(mark.lower(), mark))
        if not (asked and reply and number):
            raise InputError(
                f"{record.place} needs an input, a reply, and a mark that is a number, pass or "
                "fail. Fill it in."
            )
        if not (task := known.get(asked, Task("cases", asked, (), "rubric", rubric=rubric))).rubric:
            raise InputError(f"{record.place} has no rubric. Use the input of a case that has one.")
        marked.append(Marked(task, reply, float(number.value("."))))
    if not FEWEST_MARKS <= len(marked) <= MOST_MARKS or len({each.mark for each in marked}) < 2:
        raise InputError(
            f"{source} needs {FEWEST_MARKS} to {MOST_MARKS} marked replies, some good and some "
            "poor. Ten or more do better."
        )
    return marked


def _records(
    text: str,
    source: str,
    required: Sequence[str],
    aliases: Mapping[str, str],
    warn: Callable[[str], None],
) -> Iterator[_Record]:
    is_table = has_columns(text, required, aliases)
    if (values := json_values(text, source, past_any_title=not is_table)) is None:
        for row in read_table(text, source, required, aliases):
            place, read = f"{source}, row {row.number}", {*required, *aliases.values()}
            if _is_total(row.cells):
                warn(f"{place} is a total, so it is left out.")
                continue
            if error := next(
                (c for n, c in row.cells.items() if n in read and _FORMULA_ERROR.fullmatch(c)), ""
            ):
                raise InputError(
                    f"{place}: {error} is a spreadsheet's error. Mend the formula, or delete the "
                    "row. If that text is meant, use JSON Lines."
                )
            yield _Record(place, row.cells, row.delimiter)
        return
    for value, place in values:
        for number, each in enumerate(value if isinstance(value, list) else [value], 1):
            where = f"{place}, case {number}" if isinstance(value, list) else place
            if not isinstance(each, dict):
                raise InputError(f'{where} is not a case. Write {{"input": …, "expected": …}}.')
            fields = {key.strip().lower().replace("_", " "): cell for key, cell in each.items()}
            named = {aliases[k]: fields[k] for k in reversed([*aliases]) if k in fields}
            yield _Record(where, named | fields)


def _is_total(cells: Mapping[str, str]) -> bool:
    """Whether a row holds the word for a total, and otherwise only figures."""
    words = [
        (name, cell)
        for name, cell in cells.items()
        if cell and name not in ("family", "match")
        if not (read_number(cell) or _FORMULA_ERROR.fullmatch(cell))
    ]
    labels = [cell.partition("(")[0].strip(" :：*") for _, cell in words]
    is_answer = any(name == "expected" for name, _ in words)
    return bool(labels) and not is_answer and all(map(TOTAL.fullmatch, labels))


def _task(record: _Record, usual: Match | None, rubric: str) -> Task:
    fields, place = record.fields, record.place
    expected, question = fields.get("expected"), _text(fields.get("input"))
    answers = tuple(map(_text, expected if isinstance(expected, list) else [expected]))
    are_objects = all(isinstance(found := json_in(each), dict) and found for each in answers)
    own_rubric = _text(fields.get("rubric"))
    match: Any = _text(fields.get("match")).lower() or ("rubric" if own_rubric else usual)
    match = match or ("json" if are_objects else "exact")
    if match not in get_args(Match):
        raise InputError(f"{place}: match must be one of {', '.join(get_args(Match))}.")
    if match in ("rubric", "command"):
        answers = tuple(filter(None, answers))
    elif question and not (answers and all(answers)):
        raise InputError(f"{place} has no expected answer. Fill it in.")
    if not question:
        raise InputError(f"{place} has no input. Fill it in.")
    if match == "json" and not are_objects:
        raise InputError(f'{place}: write the expected fields as JSON, such as {{"total": 12}}.')
    family = " ".join(_text(fields.get("family")).lower().split())[:40] or "cases"
    if family == "efficiency":
        raise InputError(f"{place}: efficiency is measured on every case. Rename that family.")
    read = {"input", "family", "match", "rubric", "expected", *_ALIASES}
    columns = tuple((name, _text(cell)) for name, cell in fields.items() if name not in read)
    task = Task(family, question, answers, match, columns=columns)
    return _completed(task, record, "\n".join(filter(None, [rubric.strip(), own_rubric])))


def _completed(task: Task, record: _Record, rubric: str) -> Task:
    if task.match == "rubric":
        if not rubric:
            raise InputError(f"{record.place} has no rubric. Give it one, or write rubric.md.")
        return replace(task, rubric=rubric)
    for pattern in task.answers if task.match == "pattern" else ():
        try:
            regex.compile(pattern)
        except (regex.error, RecursionError) as error:
            raise InputError(f"{record.place}: the pattern is faulty: {error}. Mend it.") from None
    written = task.answers[0] if record.delimiter and task.match in ("exact", "contains") else ""
    if not (re.fullmatch(r"[-+]?[\d.]+,\d+", written) and (number := read_number(written))):
        return task
    if not number.with_point:
        return replace(task, answers=(written, number.value(",")))
    if number.with_comma and record.delimiter != ",":
        raise InputError(
            f"{record.place}: “{written}” may have a decimal comma. Write {number.with_comma} or "
            f"{number.with_point}."
        )
    return task


def _text(value: object) -> str:
    written = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return "" if value is None else printable(written).strip()
