"""Where a text is cut into passages."""

import re
from collections.abc import Iterator

from tertulia.text.length import estimate_tokens

MOST_TOKENS = 200
_CHARACTERS_IN_A_TOKEN = 7

_HEADING = re.compile(r"\n\n(?=#{1,6} |[^\n]+\n[=*~-]{3,}\n)")
_PARAGRAPH = re.compile(r"[^:：\n]\n[ \t]*\n(?=\S)")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_SENTENCE_AND_LINE = re.compile(r"[.!?。！？][\"'”’)]?[ \t]*\n")
_SENTENCE = re.compile(r"[.!?][\"'”’)]? +(?=[^a-z\s])|[。！？][”」）]?")
_LINE = re.compile(r"\n")
_WORD = re.compile(r"[ \t，、；]")

_BREAKS = (_HEADING, _PARAGRAPH, _BLANK_LINE, _SENTENCE_AND_LINE)


def cut(text: str, *, wrapped: bool = False) -> Iterator[tuple[int, str]]:
    """Yields each passage's offset and text. If `wrapped`, line ends are not sentence ends."""
    breaks = (*_BREAKS, *((_SENTENCE, _LINE) if wrapped else (_LINE, _SENTENCE)), _WORD)
    start = 0
    while start < len(text):
        end = _furthest_end(text, start)
        if end < len(text):
            end = _best_break(text, start, end, breaks)
        piece = text[start:end].rstrip()
        if piece:
            # Blank lines go, but the first line keeps its indent.
            blank = piece.rfind("\n", 0, len(piece) - len(piece.lstrip())) + 1
            yield start + blank, piece[blank:]
        start = end


def span(unit: str, first: int, last: int) -> str:
    return f"{unit} {first}" if first == last else f"{unit}s {first}-{last}"


def _furthest_end(text: str, start: int) -> int:
    window = text[start : start + MOST_TOKENS * _CHARACTERS_IN_A_TOKEN]
    while (tokens := estimate_tokens(window)) > MOST_TOKENS:
        window = window[: len(window) * MOST_TOKENS // tokens]
    return start + len(window)


def _best_break(text: str, start: int, end: int, breaks: tuple[re.Pattern[str], ...]) -> int:
    for kind in breaks:
        # A new section is worth a shorter passage.
        least = start + (end - start) // (4 if kind is _HEADING else 2)
        if found := [match.end() for match in kind.finditer(text, least, end)]:
            return found[-1]
    return end
