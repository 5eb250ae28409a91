"""What people have stated, and which later statements may correct it.

Wording cannot always show what "scratch that" meant, and a stale fact does more harm than a spare
line. So a fact brings each correction that could be its own, and a correction brings the
statement that it most likely meant, which lets the model judge.
"""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Sequence
from itertools import product
from math import sqrt

from tertulia.languages.statements import Statement, figures, statement_in
from tertulia.material.recall.ranking import best
from tertulia.room.view import Line
from tertulia.text.terms import topics

# A fit of this or more rests on the correction's own words.
_NAMED = 2.0
_NAMED_KEPT = 3
_GUESSES_KEPT = 2
_CANDIDATES = 200
_LINES_OF_CONTEXT = 2
# As ratios of two figures.
_ALIKE_WITHIN = 5
_CLOSE_WITHIN = 2
_FIGURES_COMPARED = 12
_LONGEST_THREAD = 8


class CorrectionIndex:
    """Links people's statements to their corrections. Each is known by its line's position."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.statements: dict[int, Statement] = {}
        self._order: list[int] = []
        self._mentions: dict[str | float, list[int]] = {}
        # For each retraction, the topics and figures of the lines just before it.
        self._contexts: dict[int, frozenset[str | float]] = {}
        self._retractions: dict[str | float, list[int]] = {}
        self._unnamed: list[int] = []
        self._hinting: list[int] = []
        # For each statement about "them", what the person's messages just before it were about.
        self._antecedents: dict[int, frozenset[str]] = {}
        self._referring: dict[str, list[int]] = {}
        self._changes: list[int] = []
        self._said: deque[str] = deque(maxlen=_LINES_OF_CONTEXT)
        self._targets: dict[int, int | None] = {}

    def extend(self, lines: Sequence[Line]) -> None:
        for line in lines:
            if line.role == "human" and (statement := statement_in(line.text)):
                self._enter(len(self.lines), statement)
            if line.role == "human":
                self._said.append(line.text[-1000:])
            self.lines.append(line)

    def uses(self, topic: str) -> int:
        return len(self._mentions[topic])

    def thread(self, position: int) -> tuple[list[int], list[int]]:
        """A line with its corrections, and then the lines that those corrections refer to."""
        thread = [position]
        for member in thread:
            if member in self.statements and len(thread) < _LONGEST_THREAD:
                found = self._corrections(member, guess=member == position)
                thread += [later for later in found if later not in thread]
        targets = dict.fromkeys(self._target(member) for member in thread)
        return sorted(thread), [t for t in targets if t is not None and t not in thread]

    def lookalikes(self, fact: int) -> list[int]:
        """Later statements of a figure close to the fact's, which may replace it without a sign."""
        distances = {
            later: min(ratios)
            for later in _after(fact, self._order)
            if (ratios := _ratios(self.statements[fact], self.statements[later]))
        }
        close = {at: -ratio for at, ratio in distances.items() if ratio <= _CLOSE_WITHIN}
        return best(close, _GUESSES_KEPT)

    def _enter(self, position: int, statement: Statement) -> None:
        if statement.retracts:
            before = " ".join(line.text[-1000:] for line in self.lines[-_LINES_OF_CONTEXT:])
            self._contexts[position] = topics(before) | figures(before)
            if statement.points_back or not statement.topics & self._mentions.keys():
                self._unnamed.append(position)
        elif statement.hints:
            self._hinting.append(position)
        if statement.refers and statement.updates:
            self._changes.append(position)
            self._antecedents[position] = topics(" ".join(self._said))
            for topic in self._antecedents[position]:
                self._referring.setdefault(topic, []).append(position)
        self.statements[position] = statement
        self._order.append(position)
        for key in _keys(statement):
            self._mentions.setdefault(key, []).append(position)
            if statement.retracts:
                self._retractions.setdefault(key, []).append(position)

    def _corrections(self, fact: int, *, guess: bool) -> list[int]:
        candidates = {*_after(fact, self._unnamed, None), *_after(fact, self._hinting)}
        for key in _keys(self.statements[fact]):
            candidates.update(_after(fact, self._mentions[key][-_CANDIDATES:]))
            candidates.update(_after(fact, self._retractions.get(key, []), None))
        fits = {later: fit for later in candidates if (fit := self._fit(fact, later))}
        named = sorted(later for later, fit in fits.items() if fit >= _NAMED)
        retractions = {at: fits[at] + at / len(self.lines) for at in named if at in self._contexts}
        guesses = best({at: fit for at, fit in fits.items() if fit < _NAMED}, _CANDIDATES // 10)
        meant = sorted(later for later in guesses if self._target(later) == fact)
        return [
            *best(retractions, _NAMED_KEPT),
            *named[-_GUESSES_KEPT:],
            *meant[-_GUESSES_KEPT:],
            *guesses[: _GUESSES_KEPT * guess],
            *self._news_of(fact, guess=guess),
        ]

    def _news_of(self, fact: int, *, guess: bool) -> list[int]:
        """Changes to an unnamed "they": those said just after talk of this, or else the next."""
        subject = self.statements[fact].topics
        sharing = {at for key in subject for at in _after(fact, self._referring.get(key, []))}
        # The rarer a word, the likelier that it names the subject.
        fits = {
            at: sum(1 / self.uses(key) for key in subject & self._antecedents[at])
            + at / len(self.lines) / 10
            for at in sharing
        }
        return best(fits, _GUESSES_KEPT) or _after(fact, self._changes, _GUESSES_KEPT * guess)

    def _target(self, position: int) -> int | None:
        if position in self._contexts and position not in self._targets:
            end = bisect_left(self._order, position)
            candidates = set(self._order[max(0, end - _CANDIDATES) : end])
            for key in _keys(self.statements[position]):
                candidates.update(at for at in self._mentions[key][:_CANDIDATES] if at < position)
            fit, fact = max(((self._fit(at, position), at) for at in candidates), default=(0, 0))
            self._targets[position] = fact if fit else None
        return self._targets.get(position)

    def _fit(self, earlier: int, later: int) -> float:
        """How well the later statement fits as a correction of the earlier; 0 if not at all."""
        fact, news = self.statements[earlier], self.statements[later]
        shared = len(fact.topics & news.topics)
        overlap = shared / max(1, min(len(fact.topics), len(news.topics)))
        alike = any(ratio <= _ALIKE_WITHIN for ratio in _ratios(fact, news))
        alike |= fact.is_dated and news.is_dated
        if not news.retracts:
            enough = 0.25 if alike and news.updates else 0.5
            if overlap >= enough and (alike or news.updates):
                return _NAMED + overlap
            # The less it has to say of its own, the likelier it is about something earlier.
            return 0.2 + overlap + 0.5 / (1 + len(news.topics)) if alike and news.hints else 0.0
        if shared or fact.figures & news.figures:
            return _NAMED + overlap + alike + bool(fact.figures & news.figures)
        is_unnamed = _after(later - 1, self._unnamed, 1) == [later]
        if not is_unnamed or (news.figures and not (fact.figures or fact.is_dated)):
            return 0.0
        keys = _keys(fact)
        in_context = len(keys & self._contexts[later]) / max(1, len(keys))
        return 0.1 + 0.9 * alike + 0.8 * sqrt(in_context)


def _after(position: int, positions: list[int], most: int | None = _CANDIDATES) -> list[int]:
    start = bisect_right(positions, position)
    return positions[start:] if most is None else positions[start : start + most]


def _keys(statement: Statement) -> frozenset[str | float]:
    return statement.topics | statement.figures


def _ratios(fact: Statement, news: Statement) -> list[float]:
    pairs = product(
        sorted(fact.figures)[-_FIGURES_COMPARED:], sorted(news.figures)[-_FIGURES_COMPARED:]
    )
    return [
        max(old / new, new / old) if old and new else _ALIKE_WITHIN
        for old, new in pairs
        if old != new
    ]
