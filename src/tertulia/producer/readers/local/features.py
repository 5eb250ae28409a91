"""A message as numbers. Fitting and reading share this, so any change needs a refit."""

import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tertulia.models.encoder.encoder import Encoder, Floats, unit
from tertulia.producer.readers.local.classifiers import Excerpt

GRAM_BUCKETS = 8192

_OPENING_TOKENS, _CLOSING_TOKENS = 32, 48
_PLAIN_TOKENS = 36
_GRAM_CHARACTERS = 200
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+|[^\w\s]")


@dataclass(frozen=True)
class Features:
    # The mean token state at every second layer. Early layers keep form, and late ones topic.
    pooled: Floats
    grams: NDArray[np.intp]
    topic: Floats


@dataclass(frozen=True)
class Passages:
    whole: Features
    # The first and last sentences of a longer message, in which an average would drown them.
    ends: tuple[Features, ...] = ()


FeaturesOf = Callable[[str], Features]


def passages_of(excerpt: Excerpt, encoder: Encoder, features: FeaturesOf) -> Passages:
    sentences = excerpt.sentences
    text = " ".join(sentences)
    whole = features(text)
    if len(sentences) < 3 and len(encoder.tokens(text)) <= _PLAIN_TOKENS:
        return Passages(whole)
    if len(sentences) == 1:  # No punctuation, as in dictation.
        reach = min(len(text) // 3, _GRAM_CHARACTERS // 2)
        sentences = text[:reach], text[-reach:]
    return Passages(whole, (features(sentences[0]), features(sentences[-1])))


def features_of(text: str, encoder: Encoder) -> Features:
    tokens = encoder.tokens(text)
    del tokens[_OPENING_TOKENS:-_CLOSING_TOKENS]
    if len(text) > 2 * _GRAM_CHARACTERS:
        text = f"{text[:_GRAM_CHARACTERS]} {text[-_GRAM_CHARACTERS:]}"
    means = encoder.states(tokens)[1::2].mean(axis=1)
    return Features(means.ravel(), grams_of(text), unit(means[-1]))


def grams_of(text: str) -> NDArray[np.intp]:
    """The buckets of the text's words, pairs of words and runs of four letters."""
    words = ["^", *_WORD.findall(text.lower().replace("’", "'")), "$"]
    grams = {*words, *map(" ".join, pairwise(words))}
    grams |= {f"<{w}>"[at : at + 4] + "#" for w in words if len(w) > 3 for at in range(len(w) - 1)}
    buckets = {zlib.crc32(gram.encode(errors="replace")) % GRAM_BUCKETS for gram in grams}
    return np.array(sorted(buckets), np.intp)
