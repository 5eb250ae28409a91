"""Closes what a cut left open, so that a trimmed bubble still reads as whole."""

import re

_PAIRS = {"(": ")", "（": "）", "“": "”", "「": "」", "«": "»"}
_MARK = re.compile(r"`[^`]*`|\*{1,2}(?:kw)?args\b|\*\*|__|~~|[*_`\"()（）“”「」«»]")


def closers(line: str) -> str:
    """The marks that would close the emphasis, quotations and brackets open at a line's end."""
    due: list[str] = []
    for found in _MARK.finditer(line):
        mark = found[0]
        before, after = line[: found.start()][-1:], line[found.end() :][:1]
        if mark in due and before.strip() and not (mark == "_" and after.isalnum()):
            del due[len(due) - 1 - due[::-1].index(mark)]
        elif _opens(mark, before, after):
            due.append(_PAIRS.get(mark, mark))
    return "".join(reversed(due))


def _opens(mark: str, before: str, after: str) -> bool:
    inside_word = before.isascii() and before.isalnum()
    is_opener = mark in _PAIRS or mark in ("**", "__", "~~", "*", "_", "`", '"')
    return is_opener and bool(after.strip()) and not inside_word and before != ":"
