"""Turns a model's raw stream into one bubble of text that may be shown.

The stream is cut anew into words before anything reads it, so how it arrived cannot matter.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from tertulia.replies.fence.labels import LabelFilter
from tertulia.replies.fence.meter import Bubble, Meter
from tertulia.replies.fence.recitals import Recitals
from tertulia.text.printable import printable
from tertulia.text.thoughts import SOUNDS_LIKE_THINKING, ThoughtFilter

# A lone "\r" waits, as "\n" may follow it.
_WORD = re.compile(r"[!-=?-~\x1b]{0,23}(?:\r\n|\r(?=[^\n])|[^!-=?-~\x1b\r])|[!-=?-~\x1b]{24}")
_ALL_IN_QUOTES = re.compile(r'["“]([^"“”]*\w[^"“”]*)["”]?')
_OPENING_READ = 80
# How far past the ceiling to look for a tag that says it was all thinking.
_OVERRUN = 200


class Fence:
    def __init__(
        self,
        speaker: str,
        others: Iterable[str],
        ceiling: int | None,
        *,
        words: int | None = None,
        has_pane: bool = False,
        people: Iterable[str] = (),
        instructions: Iterable[str] = (),
        leaks_thoughts: bool = False,
        is_dialogue: bool = False,
        contests: bool = False,
    ) -> None:
        """`others` are the other personas. `ceiling` counts sentences; None enforces no length.

        With a pane, a table, list or code block that does not fit is moved there, and not cut.
        """
        self._is_dialogue, self._contests = is_dialogue, contests
        self._names = speaker, tuple(others), tuple(people)
        self._ceiling, self._words, self._has_pane = ceiling, words, has_pane
        self._recitals = Recitals(instructions)
        self._thoughts = ThoughtFilter()
        self._unread = ""
        self._begin(leaks_thoughts)

    @property
    def draft(self) -> str:
        """The text to show now. It nearly always extends the draft before it."""
        return "" if self._may_be_thinking else self._meter.draft

    @property
    def sentences(self) -> list[str]:
        """The sentences of the draft that are finished."""
        return [] if self._may_be_thinking else self._meter.sentences

    @property
    def done(self) -> bool:
        """Whether no more text can change the bubble, so the call should be cancelled."""
        return self._is_shut and self._overrun <= 0 and not self._may_be_thinking

    def feed(self, chunk: str) -> None:
        text, position = self._unread + chunk, 0
        while not self.done and (word := _WORD.match(text, position)):
            position = word.end()
            self._read(word[0])
        self._unread = "" if self.done else text[position:]

    def close(self, *, interrupted: bool = False) -> Bubble:
        """Ends the bubble. `interrupted` means that the model did not end the reply itself."""
        if not self.done and not (interrupted and self._unread[-1:].isalnum()):
            self._read(self._unread)
        if not self._is_shut:
            self._meter.feed(self._labels.feed(self._thoughts.flush()) + self._labels.flush())
        shut = self._labels.ended
        if interrupted and self._may_be_thinking:
            return Bubble("", trimmed=False)
        bubble = self._meter.close(interrupted=interrupted and not shut, shut=shut)
        text = bubble.text
        if shut and text.endswith((":", "：")):
            text = ""
        if not self._is_dialogue and (quoted := _ALL_IN_QUOTES.fullmatch(text)):
            text = quoted[1].strip()
        return replace(bubble, text=text, trimmed=bool(text or bubble.moved) and bubble.trimmed)

    @property
    def _is_shut(self) -> bool:
        return self._meter.trimmed or self._labels.ended

    def _begin(self, leaks_thoughts: bool) -> None:
        self._labels = LabelFilter(*self._names)
        self._meter = Meter(
            self._ceiling,
            self._words,
            self._recitals,
            contests=self._contests,
            has_pane=self._has_pane,
        )
        self._overrun = _OVERRUN if leaks_thoughts else 0
        self._opening = "" if leaks_thoughts else None
        self._may_be_thinking = False

    def _read(self, word: str) -> None:
        spoken, was_thought = self._thoughts.feed(printable(word))
        if was_thought:
            self._begin(leaks_thoughts=False)
        if self._opening is not None and len(self._opening) < _OPENING_READ:
            self._opening += spoken
            self._may_be_thinking = bool(SOUNDS_LIKE_THINKING.match(self._opening))
        if self._is_shut:
            self._overrun -= len(word)
        elif spoken:
            self._meter.feed(self._labels.feed(spoken))
