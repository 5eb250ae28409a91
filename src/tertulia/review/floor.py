"""Who had the floor, and whether they took it in a fixed order."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise

_PREDICTABLE = 0.9
_BY_CHANCE = 0.02


def is_fixed_rotation(speakers: Sequence[str]) -> bool:
    """Each is followed by the one who followed them before. Two voices can only alternate."""
    turns = [name for name, _ in groupby(speakers)]
    successors: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for speaker, following in pairwise(turns):
        successors[speaker][following] += 1
    # A speaker's first turn sets the pattern, and only later ones can keep to it.
    regulars = [each for each in successors.values() if each.total() > 1]
    kept = sum(max(each.values()) - 1 for each in regulars)
    chances = sum(each.total() - 1 for each in regulars)
    if len(regulars) < 3:
        return False
    return kept >= _PREDICTABLE * chances and (len(set(turns)) - 1) ** kept > 1 / _BY_CHANCE
