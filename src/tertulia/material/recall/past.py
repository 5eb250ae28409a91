"""Which of a room's folded messages go into a prompt."""

from array import array
from collections.abc import Mapping, Sequence
from heapq import nlargest

from tertulia.languages.statements import figures
from tertulia.material.recall.corrections import CorrectionIndex
from tertulia.material.recall.index import Index
from tertulia.material.recall.query import Query
from tertulia.material.recall.ranking import best, blend
from tertulia.material.recall.selection import Selection
from tertulia.material.recall.summary import Summariser
from tertulia.room.view import Line
from tertulia.text.terms import terms, topics

_SHORT_LIST = 24
# Facts that are compared by meaning even when they share no word with the question.
_NOTABLE = 48
_PERSONA_WEIGHT = 0.55
_ASKING_WEIGHT = 0.3
# To be relevant, a message has this share of the question's rarest terms, or is this near.
_TERMS_COUNTED = 4
_LEAST_COVERAGE = 0.3
_LEAST_NEARNESS = 0.35
_SHARE_OF_BEST = 0.4
_MOST_HITS = 6
_MOST_FROM_PERSONAS = 2


class Past:
    def __init__(self) -> None:
        self._corrections, self._index = CorrectionIndex(), Index()
        self.summariser = Summariser(self._corrections)
        self._standings = array("f")

    def __len__(self) -> int:
        return len(self._corrections.lines)

    def catch_up(self, folded: Sequence[Line]) -> None:
        self._corrections.extend(folded[len(self) :])
        self.summariser.catch_up()

    def short_list(self, query: Query) -> dict[int, float]:
        """The messages worth embedding, each with its BM25 score. Of equals, the latest."""
        import numpy as np

        for position in range(len(self._standings), len(self)):
            self._index.add(self._corrections.lines[position].text)
            self._standings.append(self._standing(position))
        positions, scores = self._index.matches(query.weights)
        standings = np.asarray(self._standings)[positions]
        listed: list[int] = []
        for group, most in ((standings == 1, _SHORT_LIST), (standings < 1, _SHORT_LIST // 2)):
            order = (scores * standings)[group].argsort(stable=True)
            listed += positions[group][order[-most:]].tolist()
        listed += self.summariser.notable[:_NOTABLE]
        is_listed = np.isin(positions, listed)
        found = zip(positions[is_listed].tolist(), scores[is_listed].tolist(), strict=True)
        return dict.fromkeys(listed, 0.0) | dict(found)

    def choose(
        self, query: Query, wording: Mapping[int, float], meaning: Mapping[int, float], tokens: int
    ) -> list[Line]:
        blended = blend({at: score for at, score in wording.items() if score}, meaning)
        scores = {
            position: score * self._standing(position)
            for position, score in blended.items()
            if self._is_relevant(query, position, meaning.get(position))
        }
        least = _SHARE_OF_BEST * max(scores.values(), default=0)
        hits = [position for position in best(scores) if scores[position] >= least]
        stated = [position for position in hits if position in self._corrections.statements]
        selection = Selection(self._corrections, tokens, query.weights)
        for position in self._distinct(stated)[:_MOST_HITS]:
            selection.offer(position)
        for position in (
            self._corrections.lookalikes(stated[0]) if stated and selection.chosen else ()
        ):
            selection.offer(position)
        replies = [at for at in hits if self._corrections.lines[at].role == "persona"]
        replies = [position for position in replies if not self._is_echo(position, stated)]
        for position in self._distinct(replies)[:_MOST_FROM_PERSONAS]:
            selection.offer(position)
        return selection.lines

    def _standing(self, position: int) -> float:
        if self._corrections.lines[position].role == "persona":
            return _PERSONA_WEIGHT
        return 1.0 if position in self._corrections.statements else _ASKING_WEIGHT

    def _is_relevant(self, query: Query, position: int, nearness: float | None) -> bool:
        if nearness is not None and nearness >= _LEAST_NEARNESS:
            return True
        held = set(terms(self._corrections.lines[position].text))
        # A word that nobody has used may be only another way to say the same.
        worth = {t: self._index.rarity(t) / (1 if t in self._index else 2) for t in query.weights}
        whole = sum(nlargest(_TERMS_COUNTED, worth.values()))
        return sum(worth[term] for term in worth if term in held) >= _LEAST_COVERAGE * whole

    def _is_echo(self, reply: int, stated: list[int]) -> bool:
        """Whether a reply repeats a person's fact. It adds little, and misses corrections."""
        text = self._corrections.lines[reply].text
        its_figures, its_topics = figures(text), topics(text)
        facts = (self._corrections.statements[position] for position in stated if position < reply)
        return any(
            fact.figures & its_figures
            or len(fact.topics & its_topics) > max(1, len(fact.topics) / 2)
            for fact in facts
        )

    def _distinct(self, positions: list[int]) -> list[int]:
        """Keeps only the latest of messages that say the same."""
        latest: dict[frozenset[str], int] = {}
        for position in positions:
            said = frozenset(terms(self._corrections.lines[position].text))
            latest[said] = max(position, latest.get(said, position))
        return list(latest.values())
