"""A short turn's move, by fitted heads. Fitting and reading share this, so a change needs a refit.

There are two: one on wording alone, and a better one that also has the sentence encoder.
"""

import re
import zlib
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Literal

import numpy as np

from tertulia.languages.assent import is_negative
from tertulia.models.encoder.encoder import Encoder, Floats
from tertulia.producer.readers.local.features import features_of
from tertulia.producer.readers.local.heads import KernelHead

Act = Literal["proposal", "agreement", "challenge", "question", "statement"]
ACTS: tuple[Act, ...] = ("proposal", "agreement", "challenge", "question", "statement")
BUCKETS = 16_384
WEIGHTS = Path(__file__).with_name("acts.npz")

_WORD = re.compile(r"[\w']+|[?!]")


def wording_of(text: str, previous: str) -> dict[int, float]:
    """Hashed features, in three groups that each have a fixed weight."""
    said = _WORD.findall(text.lower().replace("’", "'"))
    words = ["^", *said, "$"]
    form = {f"start {' '.join(said[:n])}" for n in (1, 2, 3)}
    form |= {f"length {len(said).bit_length()}", f"end {text.rstrip()[-1:] == '?'}"}
    denies, was_denied = is_negative(text), is_negative(previous[-300:])
    setting = {f"not {denies}", f"not {denies} {was_denied} {said[:1]}"}
    setting |= {f"asked {previous.rstrip().endswith('?')} {said[:1]}"}
    groups = ({*words, *map(" ".join, pairwise(words))}, 1.0), (form, 0.3), (setting, 0.1)
    features: dict[int, float] = {}
    for names, weight in groups:
        for name in names:
            bucket = zlib.crc32(name.encode(errors="replace")) % BUCKETS
            features[bucket] = features.get(bucket, 0) + (weight / len(names)) ** 0.5
    return features


@dataclass(frozen=True)
class ActHeads(KernelHead):
    wording_alone: Floats
    wording: Floats

    def act(self, text: str, previous: str, encoder: Encoder | None) -> Act:
        features = wording_of(text, previous)
        weights = (self.wording if encoder else self.wording_alone)[list(features)]
        scores = np.einsum("i,ij->j", np.array(list(features.values())), weights)
        if encoder:
            scores += self.vote(features_of(text, encoder))
        return ACTS[int(scores.argmax())]
