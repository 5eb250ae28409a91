"""One encoder with its heads: from a message to an impression."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TypeVar

import numpy as np

from tertulia.models.encoder.encoder import Encoder, Floats
from tertulia.producer.readers.local.calls import CallFinder
from tertulia.producer.readers.local.classifiers import Excerpt
from tertulia.producer.readers.local.danger import DangerFinder
from tertulia.producer.readers.local.features import features_of, passages_of
from tertulia.producer.readers.local.heads import (
    REVIEW,
    SPLIT,
    TENDER,
    Heads,
    Scorer,
    softmax,
    weights_file,
)
from tertulia.producer.readers.local.lanes import Lanes
from tertulia.producer.readers.local.orders import OrderFinder
from tertulia.room.card import Card
from tertulia.room.mode import MODES, Mode
from tertulia.room.reading import Impression

_Key = TypeVar("_Key")

# Above this fit, a message has a topic of its own.
_OWN_TOPIC = 0.6
_EARLIER_CHARACTERS = 300


class Perception:
    def __init__(self, encoder: Encoder, repo: str) -> None:
        self._encoder, self._heads = encoder, Heads.load(weights_file(repo, "modes"))
        self._lanes = Lanes(encoder, self._heads)
        # The mode, the danger and the orders are often read from the same sentences.
        self._features = lru_cache(maxsize=256)(partial(features_of, encoder=encoder))
        self._danger = DangerFinder(Scorer.load(weights_file(repo, "danger")), self._features)
        self.orders = OrderFinder(Scorer.load(weights_file(repo, "orders")), self._features)
        self.calls = CallFinder(Scorer.load(weights_file(repo, "calls")), self._features)

    def read(self, text: str, excerpt: Excerpt, earlier: str, cards: Sequence[Card]) -> Impression:
        passages = passages_of(excerpt, self._encoder, self._features)
        scores = self._heads.judge(passages)
        modes: dict[Mode, float] = _shares(MODES, softmax(scores[: len(MODES)]))
        is_about_a_paste = max(MODES, key=modes.__getitem__) in ("build", "spar")
        danger = self._danger.find(text, is_about_a_paste=is_about_a_paste)
        return Impression(
            modes,
            self._relevance(passages.whole.topic, earlier, cards),
            split=bool(scores[SPLIT] > 0),
            tender=danger.is_found or bool(scores[TENDER] > 0),
            distress=danger.is_found,
            review=bool(scores[REVIEW] > 0),
            emergency=danger.is_found and danger.is_emergency,
            is_near_danger=danger.is_near,
        )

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
