"""Asks a model for an answer of a given form, checks it, and has a faulty one repaired."""

import ast
import json
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any, TypeVar

from pydantic import ValidationError

from tertulia.models.base import Collector, Finish, Model
from tertulia.models.caller import Caller
from tertulia.models.request import Form, Request
from tertulia.prompts import render
from tertulia.text.printable import printable
from tertulia.text.thoughts import without_thoughts

T = TypeVar("T")
F = TypeVar("F", bound=Form)

_SEEDS_A_TRY = 1000
_MOST_STARTS = 50
_START = re.compile(r"\{\s*[\"']")
# Models forget to double the backslash in LaTeX and paths, and JSON reads \frac as a form feed.
_ESCAPE = re.compile(
    r'\\(?:(["\\/]|u[0-9a-fA-F]{4}|n(?!eq\b)|r(?!ight|ho\b)|t(?!imes|ext|heta|ilde)|[bf](?![a-z]))'
    r"|(_))?"
)


class Malformed(Exception):
    """The answer does not keep to its form. The message says how, for the model to repair it."""

    def __init__(self, problem: str) -> None:
        super().__init__(printable(problem))


@dataclass(frozen=True)
class Answer:
    """One try's reply, not yet checked."""

    text: str
    finish: Finish
    seconds: float


async def ask(
    caller: Caller,
    model: Model,
    request: Request,
    schema: type[Form] | None,
    read: Callable[[Answer], T],
    *,
    tries: int = 2,
    persona: str | None = None,
    listener: Collector | None = None,
    on_answer: Callable[[Answer, str], None] = lambda answer, problem: None,
) -> T:
    """What `read` makes of the first answer that it accepts.

    The server is given `schema`, if it takes one. When `read` raises `Malformed`, the model is told
    why and asked again; after the last try, that error is raised. `on_answer` sees every answer.
    """
    request, problem = replace(request, output=schema, must_finish=True), ""
    reply = listener or Collector()
    for attempt in range(tries):
        repair = f"\n\n{render('repair', 'en', problem=problem)}" if problem else ""
        seed, began = request.seed + _SEEDS_A_TRY * attempt, monotonic()
        asked = replace(request, cue=request.cue + repair, seed=seed)
        finish = await caller.call(model, asked, reply, persona) or Finish()
        answer = Answer(request.opening + reply.text, finish, round(monotonic() - began, 2))
        try:
            value = read(answer)
        except Malformed as error:
            problem = "it ran out of room before its end" if finish.hit_cap else str(error)
            on_answer(answer, problem)
        else:
            on_answer(answer, "")
            return value
    raise Malformed(problem)


def read_json(answer: str, schema: type[F]) -> F:
    """The answer's JSON object, checked against the schema."""
    try:
        return schema.model_validate(read_object(answer))
    except ValidationError as error:
        first = error.errors()[0]
        place = f"{'.'.join(map(str, first['loc']))[:60]!a} is wrong: " if first["loc"] else ""
        raise Malformed(place + first["msg"].removeprefix("Value error, ")) from None


def read_object(answer: str) -> dict[str, Any]:
    """Finds the answer's JSON object and lower-cases its keys. Of several, the longest counts."""
    spoken = without_thoughts(answer)
    text = _ESCAPE.sub(lambda found: found[0] if found[1] else found[2] or r"\\", spoken)
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_tidied)
    # Each try with its length. An object inside a broken one is not taken as the answer.
    tries: list[tuple[int, dict[str, Any] | str]] = []
    at = 0
    while len(tries) < _MOST_STARTS and (start := _START.search(text, at)):
        try:
            found, at = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            found, at = f"it is not valid JSON ({error.msg.lower()})", max(error.pos, start.end())
        except (ValueError, RecursionError):
            found, at = "it is not valid JSON", len(text)
        tries.append((at - start.start(), found))
    _, best = max(reversed(tries), key=lambda each: each[0], default=(0, "it holds no JSON object"))
    if isinstance(best, dict):
        return best
    if literal := _python_literal(spoken):
        return literal
    raise Malformed(best if text.strip() else "it is empty")


def _tidied(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Lower-cases keys, and removes the control characters that JSON's escapes can spell."""
    fields: dict[str, Any] = {}
    for key, given in pairs:
        value = _printable(given)
        if fields.setdefault(key.strip().casefold(), value) != value:
            raise Malformed(f"it gives {key[:40]!a} twice")
    return fields


def _printable(value: object) -> object:
    if isinstance(value, list):
        return list(map(_printable, value))
    return printable(value) if isinstance(value, str) else value


def _python_literal(text: str) -> dict[str, Any] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            literal = ast.literal_eval(text[text.index("{") : text.rindex("}") + 1])
        fields = json.loads(json.dumps(literal), object_pairs_hook=_tidied)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    return fields if isinstance(fields, dict) else None
