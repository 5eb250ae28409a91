"""Finds the JSON object in an answer that was asked to be one."""

import ast
import json
import re
import warnings
from typing import Any

from tertulia.fence.thoughts import ThoughtFilter

_MOST_STARTS = 50
_START = re.compile(r"\{\s*[\"']")
# It opens with a tag, or its first tag is a closing one.
_THINKS_FIRST = re.compile(
    r"\s*[<\[]th|\s*<reasoning|(?:[^<]|<(?!/?(?:think|thought|reasoning)))*+</", re.I
)
# Models forget to double the backslash in LaTeX and paths, and JSON reads \frac as a form feed.
_ESCAPE = re.compile(
    r'\\(?:(["\\/]|u[0-9a-fA-F]{4}|n(?!eq\b)|r(?!ight|ho\b)|t(?!imes|ext|heta|ilde)|[bf](?![a-z]))'
    r"|(_))?"
)


class Malformed(Exception):
    """The answer does not keep to its form. The message says how, for the model to repair it."""


def without_thoughts(answer: str) -> str:
    """Thinking comes first, so a later tag is part of the text."""
    if not _THINKS_FIRST.match(answer):
        return answer
    closing = re.search(r"[<\[]/(?:think|thinking|thought|reasoning)[>\]]", answer, re.I)
    return answer[closing.end() :] if closing else ThoughtFilter().feed(answer)[0]


def spoken_lines(answer: str) -> str:
    """For an answer that is read line by line, where thinking may come between the lines."""
    return ThoughtFilter().feed(f"{without_thoughts(answer)}\n")[0]


def read_object(answer: str) -> dict[str, Any]:
    """With its keys in lower case. Of several the longest counts: the rest are talk about it."""
    spoken = without_thoughts(answer)
    text = _ESCAPE.sub(lambda found: found[0] if found[1] else found[2] or r"\\", spoken)
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_without_twins)
    # Each with how far it reached. What is inside a broken object is no answer either.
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


def _without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if fields.setdefault(key.strip().casefold(), value) != value:
            raise Malformed(f"it gives {key[:40]!a} twice")
    return fields


def _python_literal(text: str) -> dict[str, Any] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            literal = ast.literal_eval(text[text.index("{") : text.rindex("}") + 1])
        fields = json.loads(json.dumps(literal), object_pairs_hook=_without_twins)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    return fields if isinstance(fields, dict) else None
