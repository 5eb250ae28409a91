"""Which passages of the attached files go into a prompt."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from tertulia.material.documents.cutting import span
from tertulia.material.recall.index import Index
from tertulia.material.recall.ranking import best
from tertulia.room.documents import Document
from tertulia.text.length import estimate_tokens

# A passage often leaves its subject to the one before, or its conclusion to the one after.
_NEIGHBOUR_WEIGHT = 0.15
_NAMED_FILE_BONUS = 0.5
_PLACE = re.compile(r"\b(page|line|paragraph|slide)s? (\d{1,7})(?: ?[-–] ?(\d{1,7}))?", re.I | re.A)
_PLACE_IN_CHINESE = re.compile(r"第 ?(\d+) ?([页頁行段])")
_UNITS = {"页": "page", "頁": "page", "行": "line", "段": "paragraph"}


class Passages:
    """The passages of several documents, each known by its position among them all."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        self.all = [(document, passage) for document in documents for passage in document.passages]
        self.index = Index(passage.text for _, passage in self.all)
        self.ranges: list[range] = []
        for document in documents:
            start = self.ranges[-1].stop if self.ranges else 0
            self.ranges.append(range(start, start + len(document.passages)))
        self._costs = [estimate_tokens(f"[{p.place}]\n{p.text}\n") for _, p in self.all]

    def whole(self, tokens: int) -> list[int]:
        """Every document if all fit, else the small ones that leave half the space to the rest."""
        if sum(self._costs) <= tokens:
            return list(range(len(self.all)))
        kept: list[int] = []
        for positions in sorted(self.ranges, key=self._cost):
            if self._cost([*kept, *positions]) <= tokens // 2:
                kept += positions
        return kept

    def choose(self, question: str, scores: Mapping[int, float], tokens: int) -> list[int]:
        named = [
            positions
            for document, positions in zip(self.documents, self.ranges, strict=True)
            if document.name.casefold() in question.casefold()
        ]
        ranked = best(self._in_context(scores, named))
        pointed_at = self._pointed_at(question, named or self.ranges)
        wanted = [*self.whole(tokens), *pointed_at, *ranked, *_spread(named), *_spread(self.ranges)]
        chosen = []
        for position in dict.fromkeys(wanted):
            if self._costs[position] <= tokens:
                chosen.append(position)
                tokens -= self._costs[position]
        return sorted(chosen)

    def cited_in(self, text: str, likely: str) -> str:
        """The first place that a text names, if a file has it. `likely` may name that file."""
        spans = _spans(_in_english(text))[:1]
        ranges = dict(zip((each.name for each in self.documents), self.ranges, strict=True))
        named = [name for name in ranges if name in text or name.rpartition("/")[2] in text]
        named = named or [name for name in ranges if likely.startswith(f"{name},")] or [*ranges]
        for unit, first, last in spans:
            place = span(unit, first, last)
            holders = [name for name in named if self._pointed_at(place, [ranges[name]])]
            if len(holders) == 1:
                return f"{holders[0]}, {place}"
        return ""

    def _cost(self, positions: Iterable[int]) -> int:
        return sum(self._costs[position] for position in positions)

    def _in_context(self, scores: Mapping[int, float], named: list[range]) -> dict[int, float]:
        raised = {}
        for positions in self.ranges:
            for at in positions:
                beside = max(scores.get(n, 0) if n in positions else 0 for n in (at - 1, at + 1))
                if score := scores.get(at, 0) + _NEIGHBOUR_WEIGHT * beside:
                    raised[at] = score + _NAMED_FILE_BONUS * (positions in named)
        return raised

    def _pointed_at(self, question: str, ranges: list[range]) -> list[int]:
        """The passages that a question names by place, as in "what does page 12 say?"."""
        asked = _spans(_in_english(question))
        return [
            position
            for unit, first, last in asked[:8]
            for positions in ranges
            for position in positions
            for its_unit, start, end in _spans(self.all[position][1].place)[-1:]
            if unit == its_unit and first <= end and start <= last
        ]


def _in_english(text: str) -> str:
    return _PLACE_IN_CHINESE.sub(lambda found: f" {_UNITS[found[2]]} {found[1]} ", text)


def _spans(text: str) -> list[tuple[str, int, int]]:
    return [(unit.lower(), int(a), int(b or a)) for unit, a, b in _PLACE.findall(text)]


def _spread(ranges: list[range]) -> list[int]:
    """Each document's opening, then the rest in an order that is even wherever it is stopped."""
    rounds = zip_longest(*map(_by_halves, ranges))
    return [position for round_ in rounds for position in round_ if position is not None]


def _by_halves(positions: range) -> Iterator[int]:
    yield from positions[:2]
    parts = 2
    while parts < 2 * len(positions):
        yield from (positions[len(positions) * part // parts] for part in range(1, parts, 2))
        parts *= 2
