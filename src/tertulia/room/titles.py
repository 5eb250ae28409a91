"""A room that has only a number takes its name from its first message."""

import re
import textwrap

UNNAMED = re.compile(r"room-\d+")

_CHARACTERS = 60


def title_of(text: str) -> str:
    text = _without_calls(text)
    first, *rest = textwrap.wrap(text[: _CHARACTERS * 4], _CHARACTERS) or [text]
    return " ".join(first.split()) + "…" * bool(rest)


def without_copy_number(name: str) -> str:
    return re.sub(r" \(\d+\)$", "", name)


def is_named_after(name: str, text: str) -> bool:
    title = title_of(text)
    return name == title or without_copy_number(name) in (title, title_of(title))


def _without_calls(text: str) -> str:
    return re.sub(r"\A(?:@\S+\s+)+", "", text)
