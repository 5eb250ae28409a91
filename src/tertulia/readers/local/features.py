"""A message as numbers. Fitting and reading share this, so any change needs a refit."""

import re
import zlib
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tertulia.models.encoder.encoder import Encoder, Floats, unit
from tertulia.readers.local.excerpt import Excerpt

GRAM_BUCKETS = 8192

_OPENING_TOKENS, _CLOSING_TOKENS = 40, 56
_SENTENCE_CHARACTERS = 200
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+|[^\w\s]")


@dataclass(frozen=True)
class Features:
    # Token states at several depths, averaged over the text, its first sentence and its last.
    pooled: Floats
    grams: NDArray[np.intp]
    topic: Floats
    # Whether the encoder saw only the two ends.
    is_cut: bool


def features_of(excerpt: Excerpt, encoder: Encoder) -> Features:
    sentences = [encoder.tokens(sentence) for sentence in excerpt.sentences]
    tokens = [token for sentence in sentences for token in sentence]
    if is_cut := len(tokens) > _OPENING_TOKENS + _CLOSING_TOKENS:
        tokens = tokens[:_OPENING_TOKENS] + tokens[-_CLOSING_TOKENS:]
    states = encoder.states(tokens)
    whole = states[1::2].mean(axis=1)
    first = states[3::4, : min(len(sentences[0]), _OPENING_TOKENS) + 1].mean(axis=1)
    last = states[3::4, -min(len(sentences[-1]), _CLOSING_TOKENS) - 1 :].mean(axis=1)
    text = " ".join(excerpt.sentences)
    if is_cut:
        opening, closing = excerpt.sentences[0], excerpt.sentences[-1]
        text = f"{opening[:_SENTENCE_CHARACTERS]} {closing[-_SENTENCE_CHARACTERS:]}"
    pooled = np.concatenate([whole, first, last]).ravel()
    return Features(pooled, grams_of(text), unit(whole[-1]), is_cut)


def grams_of(text: str) -> NDArray[np.intp]:
    """The buckets of the text's words, pairs of words and runs of four letters."""
    words = ["^", *_WORD.findall(text.lower().replace("’", "'")), "$"]
    grams = {*words, *map(" ".join, pairwise(words))}
    grams |= {f"<{w}>"[at : at + 4] + "#" for w in words if len(w) > 3 for at in range(len(w) - 1)}
    buckets = {zlib.crc32(gram.encode(errors="replace")) % GRAM_BUCKETS for gram in grams}
    return np.array(sorted(buckets), np.intp)
