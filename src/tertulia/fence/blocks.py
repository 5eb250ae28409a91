"""Which lines of a reply belong together as one table, list or quoted text."""

import re
from dataclasses import dataclass

_NUMBER = r"(?:(?:step|week|day|phase|option) \d{1,2}\b|\d{1,2}(?:[.)]\**\s|、|\.(?=[一-鿿])))"
_ITEM = re.compile(rf"[-*+•] |(?:#{{1,6}} )?\**(?=\d){_NUMBER}|(?:#{{1,6}} |\*\*){_NUMBER}", re.I)
# An item that is only a title has its text in the next paragraph.
_TITLE = re.compile(r"#.*|(?:\S+ )?\*\*[^*]+\*\*:?")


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
    """At most one blank line, and a nested item's indent."""
    breaks = gap.count("\n")
    return "\n" * min(breaks, 2) + gap.rpartition("\n")[2] if breaks else " " * bool(gap)
