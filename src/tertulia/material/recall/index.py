"""BM25 over texts that are only ever added to."""

from array import array
from collections import Counter
from collections.abc import Iterable, Mapping
from math import log
from typing import TYPE_CHECKING

from tertulia.text.terms import terms

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# The usual constants: how soon repeats stop counting, and how much length counts against a text.
_SATURATION = 1.2
_LENGTH_PENALTY = 0.75


class Index:
    def __init__(self, texts: Iterable[str] = ()) -> None:
        # For each term, a text's position, the term's count there and the text's length, by turns.
        self._postings: dict[str, array[int]] = {}
        self._texts = self._terms = 0
        for text in texts:
            self.add(text)

    def add(self, text: str) -> None:
        found = terms(text)
        for term, count in Counter(found).items():
            self._postings.setdefault(term, array("I")).extend((self._texts, count, len(found)))
        self._texts += 1
        self._terms += len(found)

    def __contains__(self, term: str) -> bool:
        return term in self._postings

    def rarity(self, term: str) -> float:
        holders = len(self._postings.get(term, ())) // 3
        return log(1 + (self._texts - holders + 0.5) / (holders + 0.5))

    def scores(self, query: Mapping[str, float]) -> dict[int, float]:
        """The score, by position, of each text that has one of these weighted terms."""
        positions, scores = self.matches(query)
        return dict(zip(positions.tolist(), scores.tolist(), strict=True))

    def matches(self, query: Mapping[str, float]) -> "tuple[NDArray[np.intp], NDArray[np.float32]]":
        """Like `scores`, but as arrays, for a caller that keeps few of many."""
        import numpy as np  # Slow to import, and a short room never searches.

        scores = np.zeros(self._texts, np.float32)
        for term, weight in query.items():
            if term in self._postings:
                positions, counts, lengths = np.array(self._postings[term]).reshape(-1, 3).T
                length = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * self._texts / self._terms * lengths
                worth = weight * self.rarity(term) * (_SATURATION + 1)
                scores[positions] += worth * counts / (counts + _SATURATION * length)
        found = np.flatnonzero(scores)
        return found, scores[found]
