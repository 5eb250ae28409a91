"""Passages with the places that replies cite: lines of a text, or paragraphs under a heading."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from tertulia.material.documents import limits
from tertulia.material.documents.cutting import cut, span
from tertulia.room.documents import Document, Passage
from tertulia.text.printable import printable

_HEADING_CHARACTERS = 40
# A longer run of white space gets passages of its own, so that no passage is vast.
_BLANK_CHARACTERS = 400
_LINES = re.compile(r"lines? (\d+)(?:-\d+)?")


class Paragraph(NamedTuple):
    text: str
    is_heading: bool = False


def by_lines(text: str, name: str) -> Iterator[Passage]:
    """Passages that, end to end, are exactly the text."""
    limits.check_length(len(text), name)
    if not (pieces := list(cut(text))):
        return
    edges = [0]
    for (start, piece), (following, _) in pairwise([(0, ""), *pieces, (len(text), "")]):
        edges += range(start + len(piece) + _BLANK_CHARACTERS, following, _BLANK_CHARACTERS)
        if piece or following > _BLANK_CHARACTERS:
            edges.append(following)
    line = 1
    for start, end in pairwise(edges):
        piece = text[start:end]
        yield Passage(span("line", line, line + piece.rstrip().count("\n")), piece)
        line += piece.count("\n")


def exact_texts(document: Document) -> list[str]:
    """Each passage's text with the white space that follows it, to be joined with nothing."""
    texts = []
    for passage, following in zip(document.passages, document.passages[1:], strict=False):
        text = passage.text
        here, there = (_LINES.fullmatch(each.place) for each in (passage, following))
        # A stored room may hold passages whose white space was stripped.
        if not here or not there:
            text += "" if text[-1:].isspace() else "\n"
        elif missing := int(there[1]) - int(here[1]) - text.count("\n"):
            text += "\n" * missing
        elif _ends_at_a_word(text) and not following.text[:1].isspace():
            text += " "
        texts.append(text)
    return texts + [passage.text for passage in document.passages[-1:]]


def _ends_at_a_word(text: str) -> bool:
    """Whether it was cut at a space that it has lost. Only unspaced text is cut inside a word."""
    return "!" <= text[-1:] <= "~" and " " in text.strip()[-len(text.strip()) // 4 :]


def by_paragraphs(found: Iterable[Paragraph], name: str) -> Iterator[Passage]:
    paragraphs, characters = [], 0
    for text, is_heading in found:
        limits.check_length(characters := characters + len(text), name)
        if clean := printable(text).strip():
            paragraphs.append(Paragraph(clean, is_heading))
    starts = [i for i, paragraph in enumerate(paragraphs) if paragraph.is_heading or not i]
    for start, end in pairwise([*starts, len(paragraphs)]):
        yield from _section(paragraphs[start:end], start)


def _section(paragraphs: list[Paragraph], before: int) -> Iterator[Passage]:
    title, is_heading = paragraphs[0]
    title = " ".join(title.lstrip("#").split())
    if len(title) > _HEADING_CHARACTERS:
        title = f"{title[: _HEADING_CHARACTERS - 1]}…"
    offsets = list(accumulate((len(text) + 1 for text, _ in paragraphs), initial=0))
    for start, piece in cut("\n".join(text for text, _ in paragraphs)):
        first, last = (before + bisect_right(offsets, at) for at in (start, start + len(piece) - 1))
        numbers = span("paragraph", first, last)
        yield Passage(f"{title}, {numbers}" if is_heading else numbers, piece)
