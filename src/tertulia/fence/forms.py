"""Finds the JSON object in an answer that was asked to be one."""

import ast
import json
import warnings
from typing import Any

from tertulia.fence.thoughts import ThoughtFilter

_MOST_STARTS = 50


class Malformed(Exception):
    """The answer does not keep to its form. The message says how, for the model to repair it."""


def without_thoughts(answer: str) -> str:
    thoughts = ThoughtFilter()
    return thoughts.feed(answer)[0] + thoughts.flush()


def read_object(answer: str) -> dict[str, Any]:
    """With its keys in lower case. Of several the last counts, as a model may quote the form."""
    # Thinking comes first, so a tag inside the object is its text.
    text = answer if answer.lstrip().startswith(("{", "```")) else without_thoughts(answer)
    text = text.replace("\\\\", "\\u005c").replace("\\_", "_")
    decoder, found = json.JSONDecoder(strict=False, object_pairs_hook=_without_twins), None
    start = text.find("{")
    for _ in range(_MOST_STARTS):
        if start < 0:
            break
        try:
            found, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            end = start + 1
        start = text.find("{", end)
    found = _python_literal(text) if found is None else found
    if not isinstance(found, dict):
        raise Malformed("it holds no JSON object" if text.strip() else "it is empty")
    return found


def _without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if fields.setdefault(key.strip().casefold(), value) is not value:
            raise Malformed(f"it gives {key[:40]!a} twice")
    return fields


def _python_literal(text: str) -> object:
    try:
        with warnings.catch_warnings(action="ignore"):
            literal = ast.literal_eval(text[text.index("{") : text.rindex("}") + 1])
        return json.loads(json.dumps(literal), object_pairs_hook=_without_twins)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
