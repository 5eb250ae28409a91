"""Marks a reply with no model: by its answer, a pattern, its JSON fields, or a command's output."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

import regex

from tertulia.errors import InputError
from tertulia.evaluation.lab.tasks import Task, answer_in, plain, unmarked
from tertulia.exchange.sheets import quoted

_FENCED = re.compile(r"```\w*\n(.*)```", re.S)
_SCORE = re.compile(
    r"(?:(1(?:\.0*)?|0?\.\d+(?:e-\d+)?|0)|(pass|true)|fail|false)(?!\S)(.*)", re.I | re.S
)
_PATTERN_SECONDS = 2


@dataclass(frozen=True)
class Mark:
    # From 0 to 100.
    score: float
    # What fell short, where the reply and the expected answer would not show it.
    why: str = ""


def mark_answer_line(task: Task, reply: str) -> Mark:
    if answer_in(reply) is None:
        return Mark(0, "It lacks the ANSWER line, and only that line is checked.")
    return Mark(100.0 * task.accepts(reply))


def mark_reply(task: Task, reply: str, *, may_have_line: bool) -> Mark:
    """Marks the whole reply. If the agent was asked for an ANSWER line, that may stand for it."""
    line = answer_in(reply) if may_have_line else None
    if task.match == "contains" and line and reply not in task.answers:
        return _marked(task, line)
    marks = [_marked(task, each) for each in (line, reply) if each is not None]
    return max(marks, key=lambda mark: mark.score)


def read_score(output: str) -> Mark:
    """What the person's scorer printed: a score, and then any reason."""
    if not (found := _SCORE.match(output)):
        raise InputError(
            f"The scorer printed {quoted(output)}. Have it print a number from 0 to 1, or pass or "
            "fail, and then any reason."
        )
    return Mark(100 * float(found[1] or bool(found[2])), found[3].strip())


def json_in(text: str) -> dict[str, Any] | list[Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict | list) else None


def _marked(task: Task, given: str) -> Mark:
    if task.match == "pattern":
        is_found = any(_has_pattern(each, given) for each in task.answers)
        return Mark(100) if is_found else Mark(0, "It does not match that pattern.")
    if task.match == "json":
        found = json_in(fenced[1] if (fenced := _FENCED.fullmatch(given)) else given)
        marks = (_fields_marked(json.loads(each), found) for each in task.answers)
        return max(marks, key=lambda mark: mark.score)
    if task.matches(given) or (task.match == "exact" and task.matches(unmarked(given))):
        return Mark(100)
    if task.match == "verbatim" and replace(task, match="exact").matches(given):
        return Mark(0, "It must match letter for letter, and differs in case, spacing or marks.")
    if replace(task, match="contains").matches(given):
        return Mark(0, "It holds the answer among other words, and must be the answer alone.")
    return Mark(0)


def _has_pattern(pattern: str, given: str) -> bool:
    try:
        return bool(regex.search(pattern, given, timeout=_PATTERN_SECONDS))
    except TimeoutError:
        raise InputError(f"The pattern {quoted(pattern)} takes too long. Simplify it.") from None


def _fields_marked(expected: dict[str, Any], found: object) -> Mark:
    if not isinstance(found, dict):
        return Mark(0, "It is not a JSON object with nothing around it.")
    wrong = [name for name in expected if name not in found or not _is(found[name], expected[name])]
    why = f"Wrong or missing: {', '.join(wrong)}." if wrong else ""
    return Mark(100 * (1 - len(wrong) / len(expected)), why)


def _is(given: Any, expected: Any) -> bool:
    if isinstance(expected, dict):
        return isinstance(given, dict) and (not expected or not _fields_marked(expected, given).why)
    if isinstance(expected, list):
        is_as_long = isinstance(given, list) and len(given) == len(expected)
        return is_as_long and all(map(_is, given, expected))
    if isinstance(expected, str):
        return isinstance(given, str) and plain(given) == plain(expected)
    return isinstance(given, bool) == isinstance(expected, bool) and bool(given == expected)
