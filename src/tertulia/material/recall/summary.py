"""What people said that is worth keeping in view, in their own words and with no model call."""

from heapq import heappop, heappush
from itertools import islice
from math import inf

from tertulia.material.recall.corrections import CorrectionIndex
from tertulia.material.recall.selection import Selection
from tertulia.room.view import Line

_STATEMENTS_TRIED = 100
_SMALLEST_LINE_TOKENS = 8
# People set out their situation at the start.
_OPENING_STATEMENTS = 5


class Summariser:
    """Finds the most notable statements. Of those that say the same, only the latest counts."""

    def __init__(self, corrections: CorrectionIndex) -> None:
        self._corrections = corrections
        self.notable: list[int] = []
        self._latest: dict[object, int] = {}
        self._read = 0
        # A score only falls as a room grows, so an old one is a bound, and few need redoing.
        self._bounds: list[tuple[float, int]] = []

    def catch_up(self) -> None:
        for position in range(self._read, len(self._corrections.lines)):
            if position in self._corrections.statements:
                self._latest[self._content(position)] = position
                heappush(self._bounds, (-inf, position))
        self._read = len(self._corrections.lines)
        leading: list[tuple[float, int]] = []
        while self._bounds and len(leading) < _STATEMENTS_TRIED:
            _, position = bound = heappop(self._bounds)
            if self._latest[self._content(position)] == position:
                if (now := (-self._score(position), position)) == bound:
                    leading.append(now)
                else:
                    heappush(self._bounds, now)
        for each in leading:
            heappush(self._bounds, each)
        self.notable = [position for _, position in leading]

    def summary(self, tokens: int) -> list[Line]:
        """The notable statements, oldest first. A corrected fact never lacks its correction."""
        selection = Selection(self._corrections, tokens)
        for position in self.notable:
            if selection.space >= _SMALLEST_LINE_TOKENS:
                selection.offer(position)
        return selection.lines

    def _content(self, position: int) -> object:
        statement = self._corrections.statements[position]
        return statement.topics, statement.figures

    def _score(self, position: int) -> float:
        corrections, statement = self._corrections, self._corrections.statements[position]
        # Chatter repeats its words, and a fact has some of its own.
        novelty: float = 1 / min(map(corrections.uses, statement.topics), default=1) ** 0.5
        is_opening = position in islice(corrections.statements, _OPENING_STATEMENTS)
        return (
            statement.weight * (1 + novelty)
            + 2 * is_opening
            + position / len(corrections.lines) / 2
        )
