"""Finds recurring kinds of `other` turn. None has any effect until a person names it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tertulia.engine.learning.outcomes import Outcome
from tertulia.room.learning import Nudge
from tertulia.text.terms import topics

_FEWEST_TURNS, _FEWEST_ROOMS = 3, 2
_FEWEST_SHARED, _MOST_TERMS = 2, 5
_TURNS_SEARCHED = 1000
_CHARACTERS_READ = 400


@dataclass(frozen=True)
class Pattern:
    name: str
    terms: tuple[str, ...]
    nudge: Nudge


@dataclass(frozen=True)
class Cluster:
    terms: tuple[str, ...]
    turns: list[Outcome]

    @property
    def key(self) -> str:
        return "-".join(self.terms[:_FEWEST_SHARED])


def pattern_for(text: str, patterns: Iterable[Pattern]) -> Pattern | None:
    said = topics(text[:_CHARACTERS_READ])
    fitting = [each for each in patterns if _fits(each.terms, said)]
    return max(fitting, key=lambda each: len(said.intersection(each.terms)), default=None)


def clusters(outcomes: Sequence[Outcome], named: Iterable[Pattern]) -> list[Cluster]:
    """Groups similar turns. Each cluster grows from the pair of terms that most turns share."""
    patterns = list(named)
    left = [
        (each, topics(each.asked[:_CHARACTERS_READ]))
        for each in outcomes
        if each.turn.staging.mode == "other" and each.turn.producer not in ("off", "rules")
        if not pattern_for(each.asked, patterns)
    ][:_TURNS_SEARCHED]
    pairs = Counter((a, b) for _, said in left for a in said for b in said if a < b)
    found = []
    for pair, count in sorted(pairs.items(), key=lambda each: (-each[1], each[0])):
        if count < _FEWEST_TURNS:
            break
        members = [(each, said) for each, said in left if said.issuperset(pair)]
        if len(members) >= _FEWEST_TURNS and len({e.room for e, _ in members}) >= _FEWEST_ROOMS:
            counts = Counter(term for _, said in members for term in said.difference(pair))
            common = sorted(term for term, n in counts.items() if 2 * n > len(members))
            found.append(Cluster((*pair, *common)[:_MOST_TERMS], [each for each, _ in members]))
            left = [(each, said) for each, said in left if not said.issuperset(pair)]
    return found


def _fits(terms: Sequence[str], said: frozenset[str]) -> bool:
    return said.issuperset(terms[:_FEWEST_SHARED])
