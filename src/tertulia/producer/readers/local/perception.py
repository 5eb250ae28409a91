"""One encoder with its heads: from a message to an impression."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

from tertulia.models.encoder.encoder import Encoder, Floats
from tertulia.producer.readers.local.classifiers import Excerpt
from tertulia.producer.readers.local.features import features_of, grams_of, passages_of
from tertulia.producer.readers.local.heads import DISTRESS, REVIEW, SPLIT, TENDER, Heads, softmax
from tertulia.producer.readers.local.lanes import Lanes
from tertulia.room.card import Card
from tertulia.room.mode import MODES, Mode
from tertulia.room.reading import Impression

_Key = TypeVar("_Key")

# Above this fit, a message has a topic of its own.
_OWN_TOPIC = 0.6
_EARLIER_CHARACTERS = 300
# The middle of such a message is material to work on, often fiction, and not the person's voice.
_WORKS_ON_A_PASTE = ("build", "spar")


class Perception:
    def __init__(self, encoder: Encoder, heads: Heads) -> None:
        self._encoder, self._heads = encoder, heads
        self._lanes = Lanes(encoder, heads)

    def read(self, excerpt: Excerpt, earlier: str, cards: Sequence[Card]) -> Impression:
        passages = passages_of(excerpt, self._encoder)
        scores = self._heads.judge(passages)
        modes: dict[Mode, float] = _shares(MODES, softmax(scores[: len(MODES)]))
        distress = bool(scores[DISTRESS] > 0)
        if max(MODES, key=modes.__getitem__) not in _WORKS_ON_A_PASTE:
            distress = distress or self._hides_distress(excerpt)
        return Impression(
            modes,
            self._relevance(passages.whole.topic, earlier, cards),
            split=bool(scores[SPLIT] > 0),
            tender=distress or bool(scores[TENDER] > 0),
            distress=distress,
            review=bool(scores[REVIEW] > 0),
        )

    def _hides_distress(self, excerpt: Excerpt) -> bool:
        """Encoding every sentence is too slow, so the wording picks one or two to read alone."""
        heads, sentences = self._heads, excerpt.sentences
        if len(sentences) < 3:
            return False
        parts = [*sentences[1:-1], *map(" ".join, pairwise(sentences))]
        gravest = max(parts, key=lambda text: heads.gram_scores(grams_of(text))[DISTRESS])
        return bool(heads.scores(features_of(gravest, self._encoder))[DISTRESS] > 0)

    def _relevance(self, topic: Floats, earlier: str, cards: Sequence[Card]) -> dict[str, float]:
        if not cards:
            return {}
        lanes = [card.lane or card.name for card in cards]
        own, fit = self._lanes.match(topic, lanes)
        otherwise = np.full_like(own, 1 / len(own))
        if fit < _OWN_TOPIC and earlier.strip():
            earlier_topic = self._encoder.embed(earlier[-_EARLIER_CHARACTERS:])
            otherwise = _blend(*self._lanes.match(earlier_topic, lanes), otherwise)
        return _shares([card.id for card in cards], _blend(own, fit, otherwise))


def _blend(shares: Floats, weight: float, otherwise: Floats) -> Floats:
    return otherwise + np.float32(weight) * (shares - otherwise)


def _shares(keys: Sequence[_Key], values: Floats) -> dict[_Key, float]:
    exact = values.astype(float)
    return dict(zip(keys, (exact / exact.sum()).tolist(), strict=True))
