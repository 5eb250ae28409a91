"""Lets a bubble's sentences through one at a time, up to its ceiling."""

import re
from dataclasses import dataclass

from tertulia.fence.markup import closers
from tertulia.fence.recitals import Recitals
from tertulia.text.assent import is_assent, is_contrast
from tertulia.text.length import width
from tertulia.text.sentences import CLOSERS, LIST_MARKER, LOOKAHEAD, STOPS, first_sentence

# Widths in English letters. They bound text that a count of sentences does not.
SENTENCE_WIDTH = 480
BUBBLE_WIDTH_PER_SENTENCE = 240
CODE_LINES = 40
CODE_WIDTH = 2400

_CODE_OPENER = re.compile(r"(`{3,}|~{3,})[^`\n]{0,40}\n")
_LEAD_IN = re.compile(
    r"#{1,6} .*|.*[:：][*_]*|(?:\d+[.)] |- )?\*\*[^*.!?。！？]+\*\*|\|[-|: ]+"
    r"|(?:(?:And|But|So),? )?(?:[Mm]y|[Tt]he) (?:advice|take|view|verdict|answer|bet|guess|catch"
    r"|result|truth|secret|upside|downside|bottom line|short answer)\?"
    r"|(?:Here|There) are (?:two|three|four|five|some|a few|several)(?: \w+){1,5}\."
)
_FILLER = re.compile(r"(?:\d{1,2}[.)、])?[-\s.,:;!?*_#>+~`'\"()…。，！？•—]*")
_PLEASANTRY = re.compile(
    r"(?:hm+|ah|oh|well|okay|alright|look|(?:that's |what )?(?:an? )?"
    r"(?:great|good|excellent) question"
    r"|(?:so,? )?you(?:'re asking| want to know| wanna know|'re wondering) (?:if|whether) [^,;:]*"
    r"(?:, (?:huh|right|eh))?|嗯|好问题|问得好)\W*",
    re.I,
)
# With so few sentences, none is spent on a pleasantry.
_TIGHT = 2
_FINISHED = re.compile(rf"[{STOPS}][{CLOSERS}]*\W*\Z")
_PAUSE = re.compile(r"[,;:，；：、—]|\s")


@dataclass(frozen=True)
class _Unit:
    """A sentence, a list item, a heading or a code block, with the space before it."""

    gap: str
    text: str
    is_code: bool = False


class Meter:
    def __init__(self, ceiling: int | None, recitals: Recitals, *, contests: bool) -> None:
        self._contests = contests
        self._ceiling = ceiling
        self._recitals = recitals
        self._kept: list[_Unit] = []
        self._lead_ins: list[_Unit] = []
        # Said only if nothing else is.
        self._stand_by: _Unit | None = None
        self._buffer = ""
        self._gap = ""
        self._underway = ""
        self.trimmed = False

    @property
    def draft(self) -> str:
        """What is safe to show so far."""
        if self._underway:
            return _join([*self._kept, *self._lead_ins, _Unit(self._gap, self._underway)])
        return _join(self._kept)

    @property
    def sentences(self) -> list[str]:
        return [unit.text for unit in self._kept]

    def feed(self, text: str) -> None:
        self._buffer += text
        while not self.trimmed and self._advance(ended=False):
            pass

    def close(self, *, interrupted: bool, shut: bool) -> str:
        """The bubble. If the stream was `interrupted`, an unfinished last sentence is left out.

        `shut` means that someone else's line ended it.
        """
        unread = len(self._kept)
        while not self.trimmed and self._advance(ended=True):
            pass
        if interrupted and not self.trimmed:
            self.trimmed = True
            if len(self._kept) > unread:
                self._drop_fragment()
        if self._stand_by and not self._kept:
            self._kept.append(self._stand_by)
        text = _join(self._kept or ([] if self.trimmed else self._lead_ins))
        if not self._kept or self._kept[-1].is_code:
            return text
        due = closers(text.rpartition("\n")[2])
        return text + due if self.trimmed or shut or due == "**" else text

    def _drop_fragment(self) -> None:
        last = self._kept[-1]
        if last.is_code or _FINISHED.search(last.text):
            return
        self._kept.pop()
        while self._kept and _is_lead_in(self._kept[-1]):
            self._kept.pop()
        if not self._kept:
            self._kept.append(_Unit("", _trail_off(last.text)))

    def _advance(self, *, ended: bool) -> bool:
        """Take one unit off the buffer, if it is all there."""
        self._underway = ""
        text = self._buffer.lstrip()
        self._gap = (self._gap + self._buffer[: len(self._buffer) - len(text)])[-16:]
        self._buffer = text
        if not text:
            return False
        if self._is_full():
            self.trimmed = not _FILLER.fullmatch(text)
            return False
        opener = _CODE_OPENER.match(text)
        return self._read_code(opener, ended) if opener else self._read_prose(ended)

    def _read_prose(self, ended: bool) -> bool:
        line, newline, _ = self._buffer.partition("\n")
        end, is_whole = first_sentence(line, complete=ended or bool(newline))
        sentence = line[:end].rstrip()
        if width(sentence) > SENTENCE_WIDTH + (0 if is_whole else LOOKAHEAD):
            # With no ceiling it goes on as a new unit, so that it is not read again for each word.
            start = _up_to(sentence, SENTENCE_WIDTH)
            self.trimmed = self._ceiling is not None
            self._keep(_Unit(self._gap, _trail_off(start) if self.trimmed else start))
            self._buffer = self._buffer[len(start) :]
            return True
        if is_whole:
            self._buffer = self._buffer[len(sentence) :]
            self._weigh(_Unit(self._gap, sentence))
            return True
        if self._may_show(sentence):
            self._underway = sentence
        return False

    def _read_code(self, opener: re.Match[str], ended: bool) -> bool:
        mark, body = opener[1], self._buffer[opener.end() :]
        closer = re.search(rf"^ *{mark}+ *(?=\n)", body + ("\n" if ended else ""), re.M)
        code = body[: closer.start()] if closer else body
        too_long = code.rstrip().count("\n") >= CODE_LINES or len(code) > CODE_WIDTH
        if self._ceiling and too_long:
            lines = code[:CODE_WIDTH].split("\n")
            code = "\n".join(lines[: min(CODE_LINES, max(1, len(lines) - 1))])
            self.trimmed = True
        elif not closer and not ended:
            self._underway = (opener[0] + code[: code.rfind("\n") + 1]).rstrip()
            return False
        self._buffer = body[closer.end() :] if closer else ""
        if code.strip():
            gap = self._gap if "\n" in self._gap else "\n"
            self._keep(_Unit(gap, f"{opener[0]}{code.rstrip()}\n{mark}", is_code=True))
        return True

    def _weigh(self, unit: _Unit) -> None:
        if _FILLER.fullmatch(unit.text) or self._recitals.include(unit.text):
            # What follows takes this one's place, on a new line if it had one.
            self._gap = unit.gap if "\n" in unit.gap else ""
        elif self._is_pleasantry(unit.text):
            self._stand_by = unit
        elif self._has_agreed() and not is_contrast(unit.text):
            self.trimmed = True
        elif not _is_lead_in(unit):
            self._keep(unit)
        elif self._places() > 1:
            self._lead_ins.append(unit)
            self._gap = ""
        elif self._kept and not self._lead_ins:
            self.trimmed = True
        # Else it has no place, and the sentence that it leads to stands in for it.

    def _keep(self, unit: _Unit) -> None:
        if not self._kept and self._ceiling == 1 and (marker := LIST_MARKER.match(unit.text)):
            unit = _Unit("", unit.text[marker.end() :] or unit.text)
        self._kept += [*self._lead_ins, unit]
        self._lead_ins, self._gap = [], ""

    def _may_show(self, start: str) -> bool:
        """The last place is shown only whole: it may prove a lead-in to what will not fit."""
        may_go = (
            self._has_agreed() or self._is_pleasantry(start) or self._recitals.may_include(start)
        )
        return self._places() > 1 and not may_go

    def _is_pleasantry(self, text: str) -> bool:
        is_tight = self._ceiling is not None and self._ceiling <= _TIGHT
        return is_tight and not self._kept and _PLEASANTRY.fullmatch(text) is not None

    def _has_agreed(self) -> bool:
        """Room given for a second case shrinks to assent and a reason, unless a "but" comes."""
        kept = self.sentences
        has_agreed = self._contests and len(kept) == 2 and is_assent(kept[0])
        return has_agreed and not is_contrast(kept[1])

    def _places(self) -> float:
        return (self._ceiling or float("inf")) - len(self._kept) - len(self._lead_ins)

    def _is_full(self) -> bool:
        if self._ceiling is None:
            return False
        prose = sum(width(unit.text) for unit in self._kept if not unit.is_code)
        return self._places() < 1 or prose >= self._ceiling * BUBBLE_WIDTH_PER_SENTENCE


def _is_lead_in(unit: _Unit) -> bool:
    return not unit.is_code and _LEAD_IN.fullmatch(unit.text) is not None


def _join(units: list[_Unit]) -> str:
    return "".join(_tidy(unit.gap) + unit.text for unit in units).lstrip()


def _tidy(gap: str) -> str:
    """At most one blank line, and a nested item's indent."""
    breaks = gap.count("\n")
    return "\n" * min(breaks, 2) + gap.rpartition("\n")[2] if breaks else " " * bool(gap)


def _up_to(text: str, limit: int) -> str:
    """The start of a run-on, ending at a pause if it has one in its second half."""
    text = text[:limit]
    while (excess := width(text) - limit) > 0:
        text = text[: -max(1, excess // 3)]
    pauses = [pause.start() for pause in _PAUSE.finditer(text, len(text) // 2)]
    return text[: pauses[-1]] if pauses else text


def _trail_off(text: str) -> str:
    return text.rstrip(" ,;:，；：、—-") + "…"
