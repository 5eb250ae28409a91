"""Markdown in a reply: which lines make one block, and how to close what a cut left open."""

import re
from dataclasses import dataclass

_NUMBER = r"(?:(?:step|week|day|phase|option) \d{1,2}\b|\d{1,2}(?:[.)]\**\s|、|\.(?=[一-鿿])))"
_ITEM = re.compile(rf"[-*+•] |(?:#{{1,6}} )?\**(?=\d){_NUMBER}|(?:#{{1,6}} |\*\*){_NUMBER}", re.I)
# An item that is only a title has its text in the next paragraph.
_TITLE = re.compile(r"#.*|(?:\S+ )?\*\*[^*]+\*\*:?")
_PAIRS = {"(": ")", "（": "）", "“": "”", "「": "」", "«": "»"}
_MARK = re.compile(r"`[^`]*`|\*{1,2}(?:kw)?args\b|\*\*|__|~~|[*_`\"()（）“”「」«»]")


@dataclass(frozen=True)
class Unit:
    """A sentence, a heading or a code block, with the space before it."""

    gap: str
    text: str
    is_code: bool = False


def opens_block(unit: Unit) -> bool:
    starts_line = "\n" in unit.gap
    return unit.is_code or (starts_line and bool(unit.text[:1] in "|>" or _ITEM.match(unit.text)))


def continues_block(block: list[Unit], unit: Unit) -> bool:
    if block[0].is_code:
        return False
    if "\n" not in unit.gap:
        return True
    if block[0].text[:1] in "|>":
        return unit.text[:1] == block[0].text[:1]
    is_indented, is_next_line = not unit.gap.endswith("\n"), unit.gap.count("\n") == 1
    return (
        is_indented or is_next_line or opens_block(unit) or bool(_TITLE.fullmatch(block[-1].text))
    )


def joined(units: list[Unit]) -> str:
    return "".join(_tidy(unit.gap) + unit.text for unit in units).lstrip()


def _tidy(gap: str) -> str:
    """Reduces a gap to at most one blank line, keeping a nested item's indent."""
    breaks = gap.count("\n")
    return "\n" * min(breaks, 2) + gap.rpartition("\n")[2] if breaks else " " * bool(gap)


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
