"""Reads JSON or JSON Lines as people save them."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tertulia.errors import InputError

_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{\[\]"])')
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_LINES_OF_A_TITLE = 10


def json_values(
    text: str, source: str, *, past_any_title: bool = False
) -> Iterator[tuple[object, str]] | None:
    """Each value with the place that an error should name; None if the text is not JSON."""
    start = _start_of_json(text, past_any_title)
    return None if start is None else _values(text, start, source)


def as_object(value: object) -> dict[str, Any]:
    """Empty if another program wrote something else there."""
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _start_of_json(text: str, past_any_title: bool) -> int | None:
    """Where the JSON starts. A title may come before it, but not a message that quotes it."""
    at = 0
    for line in text.split("\n", _LINES_OF_A_TITLE)[:_LINES_OF_A_TITLE]:
        if _JSON.match(text, at):
            return at
        if not past_any_title and re.search(r"[:：,;\t]|-{10}", line):
            break
        at += len(line) + 1
    return None


def _values(text: str, at: int, source: str) -> Iterator[tuple[object, str]]:
    decoder, line, counted = json.JSONDecoder(strict=False), 1, 0
    while (gap := _BETWEEN_VALUES.match(text, at)) and gap.end() < len(text):
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        try:
            value, at = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            is_one_a_line = line > 1 or not isinstance(error, json.JSONDecodeError)
            where = line if is_one_a_line else getattr(error, "lineno", line)
            raise InputError(
                f"{source}, line {where}: this is not valid JSON. Mend it, or export it again."
            ) from None
        is_whole_file = line == 1 and text.find("\n", counted, at) >= 0
        yield value, source if is_whole_file else f"{source}, line {line}"
