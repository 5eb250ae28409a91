"""How far a topic lies in each persona's lane."""

import functools
import re
from collections.abc import Sequence

import numpy as np

from tertulia.models.encoder.encoder import Encoder, Floats, unit
from tertulia.readers.local.heads import softmax

_PHRASE_BREAK = re.compile(r"[:;,.：；，。、\n]| and ")
_MOST_PHRASES = 12
_REMEMBERED_LANES = 1024
_TEMPERATURE = 0.04
# From the best lane's score: at the first no lane fits, and at the second one clearly does.
_FIT_RANGE = (0.06, 0.2)


class Lanes:
    def __init__(self, encoder: Encoder, topic_mean: Floats) -> None:
        self._encoder, self._topic_mean = encoder, topic_mean
        self._vector = functools.lru_cache(_REMEMBERED_LANES)(self._embed)

    def match(self, topic: Floats, lanes: Sequence[str]) -> tuple[Floats, float]:
        """Each lane's share of the topic, and how well the best one fits, from 0 to 1."""
        vectors = np.array([self._vector(lane) for lane in lanes])
        topic = topic - self._topic_mean
        fit = np.interp((vectors * topic).sum(axis=1).max(), _FIT_RANGE, (0.01, 1))
        # What the cards share cannot tell them apart.
        distinct = unit(vectors - vectors.mean(axis=0) / 2)
        return softmax((distinct * topic).sum(axis=1) / _TEMPERATURE), float(fit)

    def _embed(self, lane: str) -> Floats:
        """A list is embedded mostly as its first item, so each phrase also gets its own say."""
        phrases = list(filter(None, map(str.strip, _PHRASE_BREAK.split(lane)))) or [lane]
        parts = np.array([self._encoder.embed(phrase) for phrase in phrases[:_MOST_PHRASES]])
        return unit(self._encoder.embed(lane) + unit(parts.mean(axis=0)))
