"""Lets a bubble through a sentence at a time, up to its budget of words and of sentences."""

import re
from dataclasses import dataclass
from math import inf

from tertulia.languages.assent import is_assent, is_contrast
from tertulia.replies.fence.blocks import Unit, closers, continues_block, joined, opens_block
from tertulia.replies.fence.recitals import Recitals
from tertulia.text.length import reading_time, width
from tertulia.text.sentences import CLOSERS, LIST_MARKER, LOOKAHEAD, STOPS, first_sentence

# In English letters. It bounds text that has no full stop.
SENTENCE_WIDTH = 480
# For a bubble that is given sentences alone.
WORDS_A_SENTENCE = 40
# A block may take the bubble this far past its words before it is moved to the pane.
BLOCK_ALLOWANCE = 1.25
# Where there is no pane, a code block is cut at these.
CODE_LINES = 40
CODE_WIDTH = 2400
# A full bubble reads this far on, in case what comes introduces a block.
_LONGEST_LEAD_IN = 120
_MOST_LEAD_INS = 3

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
class Bubble:
    text: str
    trimmed: bool
    # A table, list or code block that did not fit, and what followed it. It goes to the pane.
    moved: str = ""


class Meter:
    def __init__(
        self,
        ceiling: int | None,
        words: int | None,
        recitals: Recitals,
        *,
        contests: bool,
        has_pane: bool,
    ) -> None:
        """With a pane, a block counts by its words alone, and is never cut."""
        self._contests, self._has_pane, self._recitals = contests, has_pane, recitals
        self._ceiling = ceiling or inf
        self._budget = words or self._ceiling * WORDS_A_SENTENCE
        self._kept: list[Unit] = []
        self._moved: list[Unit] = []
        self._lead_ins: list[Unit] = []
        self._block: list[Unit] = []
        self._sentences, self._words, self._block_words = 0, 0.0, 0.0
        # A pleasantry that is said only if nothing else is.
        self._fallback: Unit | None = None
        self._buffer = ""
        self._gap = "\n"
        self._underway = ""
        self.trimmed = False

    @property
    def draft(self) -> str:
        """What is safe to show so far."""
        if self._moved or not self._block_fits():
            return joined(self._kept)
        coming = [*self._block, Unit(self._gap, self._underway)] if self._underway else self._block
        return joined([*self._kept, *(self._lead_ins if coming else ()), *coming])

    @property
    def sentences(self) -> list[str]:
        return [unit.text for unit in (*self._kept, *self._block)]

    def feed(self, text: str) -> None:
        self._buffer += text
        while not self.trimmed and self._advance(ended=False):
            pass

    def close(self, *, interrupted: bool, shut: bool) -> Bubble:
        """If the stream was `interrupted`, an unfinished last sentence is left out.

        `shut` means that someone else's line ended it.
        """
        unread = len(self.sentences) + len(self._moved)
        while not self.trimmed and self._advance(ended=True):
            pass
        self._settle_block()
        if interrupted and not self.trimmed:
            self.trimmed = True
            if len(self._kept) + len(self._moved) > unread:
                self._drop_fragment()
        if self._fallback and not self._kept:
            self._kept.append(self._fallback)
        if self._lead_ins and not self.trimmed and self._is_a_last_word():
            self._keep(self._lead_ins.pop())
        text = joined(self._kept or ([] if self.trimmed or self._moved else self._lead_ins[:1]))
        if self._kept and not self._kept[-1].is_code:
            due = closers(text.rpartition("\n")[2])
            text += due if self.trimmed or shut or due == "**" else ""
        return Bubble(text, self.trimmed, joined(self._moved))

    def _is_a_last_word(self) -> bool:
        """Whether the final lead-in is a line in bold, which at the end is the conclusion."""
        last = self._lead_ins[-1].text
        return last.endswith("**") and last.rstrip("*")[-1:] not in ":：" and self._places() >= 0

    def _drop_fragment(self) -> None:
        units = self._moved or self._kept
        last = units[-1]
        if last.is_code or _FINISHED.search(last.text) or last.text.endswith(" |"):
            return
        units.pop()
        while units and _is_lead_in(units[-1]):
            units.pop()
        if not self._kept and not self._moved:
            self._kept.append(Unit("", _trail_off(last.text)))

    def _advance(self, *, ended: bool) -> bool:
        """Take one unit off the buffer, if it is all there."""
        self._underway = ""
        text = self._buffer.lstrip()
        self._gap = (self._gap + self._buffer[: len(self._buffer) - len(text)])[-16:]
        self._buffer = text
        if not text:
            return False
        if self._is_full() and not self._has_pane:
            self.trimmed = not _FILLER.fullmatch(text)
            return False
        opener = _CODE_OPENER.match(text)
        return self._read_code(opener, ended) if opener else self._read_prose(ended)

    def _read_prose(self, ended: bool) -> bool:
        line, newline, _ = self._buffer.partition("\n")
        end, is_whole = first_sentence(line, complete=ended or bool(newline))
        unit = Unit(self._gap, line[:end].rstrip())
        in_block = self._is_in_block(unit)
        if not in_block and len(unit.text) > _LONGEST_LEAD_IN:
            self._settle_block()
            if self._is_full():
                self.trimmed = True
                return False
        if width(unit.text) > SENTENCE_WIDTH + (0 if is_whole else LOOKAHEAD):
            # If it is not cut it goes on as a new unit, so that it is not read again for each word.
            start = _up_to(unit.text, SENTENCE_WIDTH)
            self.trimmed = self._ceiling < inf and not in_block
            self._buffer = self._buffer[len(start) :]
            self._place_unit(Unit(self._gap, _trail_off(start) if self.trimmed else start))
            return True
        if is_whole:
            self._buffer = self._buffer[len(unit.text) :]
            self._place_unit(unit)
            return True
        if not self._recitals.may_include(unit.text) and (in_block or self._may_show(unit.text)):
            self._underway = unit.text
        return False

    def _read_code(self, opener: re.Match[str], ended: bool) -> bool:
        mark, body = opener[1], self._buffer[opener.end() :]
        closer = re.search(rf"^( *){mark}+ *(?=\n)", body + ("\n" if ended else ""), re.M)
        code = body[: closer.start()] if closer else body
        too_long = code.rstrip().count("\n") >= CODE_LINES or len(code) > CODE_WIDTH
        if too_long and self._ceiling < inf and not self._has_pane:
            lines = code[:CODE_WIDTH].split("\n")
            code = "\n".join(lines[: min(CODE_LINES, max(1, len(lines) - 1))])
            self.trimmed = True
        elif not closer and not ended:
            shown = (opener[0] + code[: code.rfind("\n") + 1]).rstrip()
            self._underway = shown if self._block_fits(reading_time(shown)) else ""
            return False
        self._buffer = body[closer.end() :] if closer else ""
        if code.strip():
            gap = self._gap if "\n" in self._gap else "\n"
            text = f"{opener[0]}{code.rstrip()}\n{closer[1] if closer else ''}{mark}"
            self._place_unit(Unit(gap, text, is_code=True))
        return True

    def _place_unit(self, unit: Unit) -> None:
        self._gap = ""
        is_filler = _FILLER.fullmatch(unit.text) and not (unit.text == ">" and self._block)
        if not unit.is_code and (is_filler or self._recitals.include(unit.text)):
            # What follows takes this one's place, on a new line if it had one.
            self._gap = unit.gap if "\n" in unit.gap else ""
            return
        if self._block and not continues_block(self._block, unit):
            self._settle_block()
        if self._is_in_block(unit):
            self._block.append(unit)
            self._block_words += reading_time(unit.text)
        elif self._is_pleasantry(unit.text):
            self._fallback = unit
        elif self._has_agreed() and not is_contrast(unit.text):
            self.trimmed = True
        elif _is_lead_in(unit) and (self._places() > 1 or len(self._lead_ins) < _MOST_LEAD_INS):
            self._lead_ins.append(unit)
        elif self._is_full() or (self._sentences and self._places() < 1):
            self.trimmed = True
        elif not _is_lead_in(unit):
            # With no place for both, the sentence stands in for what led to it.
            self._lead_ins = self._lead_ins if self._places() >= 1 else []
            self._keep(unit)

    def _keep(self, unit: Unit) -> None:
        if not self._kept and self._ceiling == 1 and (marker := LIST_MARKER.match(unit.text)):
            unit = Unit("", unit.text[marker.end() :] or unit.text)
        units, self._lead_ins = [*self._lead_ins, unit], []
        self._sentences += len(units)
        self._words += sum(reading_time(each.text) for each in units if not each.is_code)
        (self._moved or self._kept).extend(units)

    def _is_in_block(self, unit: Unit) -> bool:
        goes_on = bool(self._block) and continues_block(self._block, unit)
        return self._has_pane and (goes_on or opens_block(unit))

    def _block_fits(self, more: float = 0) -> bool:
        words = self._block_words + more
        return not (words and self._has_pane) or (
            self._words + words <= self._budget * BLOCK_ALLOWANCE
        )

    def _settle_block(self) -> None:
        """Keeps the current block or moves it to the pane. Once one moves, all later ones do."""
        if not self._block:
            return
        if self._moved or not self._block_fits():
            self._moved += [*self._lead_ins, *self._block]
        else:
            self._kept += [*self._lead_ins, *self._block]
            self._words += self._block_words + reading_time(joined(self._lead_ins))
        self._lead_ins, self._block, self._block_words = [], [], 0

    def _may_show(self, start: str) -> bool:
        """Whether to show a partial sentence. The last waits, as it may lead in to a block."""
        may_go = self._has_agreed() or self._is_pleasantry(start)
        return self._places() > 1 and self._words + self._block_words < self._budget and not may_go

    def _is_pleasantry(self, text: str) -> bool:
        is_first = self._ceiling <= _TIGHT and not self._kept
        return is_first and _PLEASANTRY.fullmatch(text) is not None

    def _has_agreed(self) -> bool:
        """Whether a rival has agreed and given a reason. It then stops, unless a "but" comes."""
        has_agreed = self._contests and len(self._kept) == 2 and is_assent(self._kept[0].text)
        return has_agreed and not is_contrast(self._kept[1].text)

    def _places(self) -> float:
        return self._ceiling - self._sentences - len(self._lead_ins)

    def _is_full(self) -> bool:
        return self._sentences >= self._ceiling or self._words >= self._budget


def _is_lead_in(unit: Unit) -> bool:
    return not unit.is_code and _LEAD_IN.fullmatch(unit.text) is not None


def _up_to(text: str, limit: int) -> str:
    """The start of a run-on, ending at a pause if it has one in its second half."""
    text = text[:limit]
    while (excess := width(text) - limit) > 0:
        text = text[: -max(1, excess // 3)]
    pauses = [pause.start() for pause in _PAUSE.finditer(text, len(text) // 2)]
    return text[: pauses[-1]] if pauses else text


def _trail_off(text: str) -> str:
    return text.rstrip(" ,;:，；：、—-") + "…"
