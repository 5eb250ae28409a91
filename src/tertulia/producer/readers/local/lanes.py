"""How far a topic lies in each persona's lane."""

import functools
import re
from collections.abc import Sequence

import numpy as np

from tertulia.models.encoder.encoder import Encoder, Floats, unit
from tertulia.producer.readers.local.heads import Heads, softmax

_PHRASE_BREAK = re.compile(r"[:;,.：；，。、\n]| and ")
_MOST_PHRASES = 12
_REMEMBERED_LANES = 1024
_TEMPERATURE = 0.04
# From the best lane's score: at the first no lane fits, and at the second one clearly does.
_FIT_RANGE = (0.04, 0.15)
# From the nearest topicless example: at the first a message has a topic, at the second none.
_TOPICLESS_RANGE = (0.35, 0.6)
# Never zero, so that the order of the lanes survives.
_LEAST = 0.02


class Lanes:
    def __init__(self, encoder: Encoder, heads: Heads) -> None:
        self._encoder, self._heads = encoder, heads
        self._vector = functools.lru_cache(_REMEMBERED_LANES)(self._embed)

    def match(self, topic: Floats, lanes: Sequence[str]) -> tuple[Floats, float]:
        """Each lane's share of the topic, and how well the best one fits, from 0 to 1."""
        vectors = np.array([self._vector(lane) for lane in lanes])
        topic = topic - self._heads.topic_mean
        topicless = unit(self._heads.topicless - self._heads.topic_mean)
        fit = np.interp((vectors * topic).sum(axis=1).max(), _FIT_RANGE, (_LEAST, 1))
        fit *= np.interp((topicless * unit(topic)).sum(axis=1).max(), _TOPICLESS_RANGE, (1, _LEAST))
        # What the cards share cannot tell them apart.
        distinct = unit(vectors - vectors.mean(axis=0) / 2)
        return softmax((distinct * topic).sum(axis=1) / _TEMPERATURE), float(fit)

    def _embed(self, lane: str) -> Floats:
        """A list is embedded mostly as its first item, so each phrase also gets its own say."""
        phrases = list(filter(None, map(str.strip, _PHRASE_BREAK.split(lane)))) or [lane]
        parts = np.array([self._encoder.embed(phrase) for phrase in phrases[:_MOST_PHRASES]])
        return unit(self._encoder.embed(lane) + unit(parts.mean(axis=0)))
