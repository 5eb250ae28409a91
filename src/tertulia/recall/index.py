"""BM25 over texts that are only ever added to."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from math import log

from tertulia.recall.terms import terms

# The usual constants: how soon repeats stop counting, and how much length counts against a text.
_SATURATION = 1.2
_LENGTH_PENALTY = 0.75


class Index:
    def __init__(self, texts: Iterable[str] = ()) -> None:
        # For each term, a text's position and the term's count there, by turns.
        self._postings: dict[str, array[int]] = {}
        self._lengths: list[int] = []
        for text in texts:
            self.add(text)

    def add(self, text: str) -> None:
        found = terms(text)
        for term, count in Counter(found).items():
            self._postings.setdefault(term, array("I")).extend((len(self._lengths), count))
        self._lengths.append(len(found))

    def __contains__(self, term: str) -> bool:
        return term in self._postings

    def rarity(self, term: str) -> float:
        holders = len(self._postings.get(term, ())) // 2
        return log(1 + (len(self._lengths) - holders + 0.5) / (holders + 0.5))

    def scores(self, query: Mapping[str, float]) -> dict[int, float]:
        """By position, for each text that has one of these weighted terms."""
        scores: defaultdict[int, float] = defaultdict(float)
        usual = sum(self._lengths) / max(1, len(self._lengths))
        for term, weight in query.items():
            postings = self._postings.get(term, array("I"))
            worth = weight * self.rarity(term) * (_SATURATION + 1)
            for position, count in zip(postings[::2], postings[1::2], strict=True):
                length = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * self._lengths[position] / usual
                scores[position] += worth * count / (count + _SATURATION * length)
        return dict(scores)
