"""Ranks texts by both shared words and nearness in meaning."""

from collections.abc import Mapping
from heapq import nlargest
from typing import TypeVar

Key = TypeVar("Key", int, tuple[int, int])

_MEANING_WEIGHT = 0.7
# Texts on unrelated subjects seldom come nearer than this.
UNRELATED = 0.15


def blend(wording: Mapping[Key, float], meaning: Mapping[Key, float]) -> dict[Key, float]:
    """Combines BM25 scores and cosines into a score up to 1, each scaled by its own best."""
    most_words = max(wording.values(), default=1.0)
    # The minimum keeps a weak best match from counting as a strong one.
    nearest = max(max(meaning.values(), default=0.0) - UNRELATED, UNRELATED)
    scores = {key: (1 - _MEANING_WEIGHT) * score / most_words for key, score in wording.items()}
    for key, cosine in meaning.items():
        if cosine > UNRELATED:
            scores[key] = scores.get(key, 0.0) + _MEANING_WEIGHT * (cosine - UNRELATED) / nearest
    return scores


def best(scores: Mapping[Key, float], most: int | None = None) -> list[Key]:
    return nlargest(len(scores) if most is None else most, sorted(scores), key=scores.__getitem__)
