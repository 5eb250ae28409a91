"""Linear heads that turn a message's features into its mode and its flags."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self, get_args

import numpy as np
from numpy.typing import NDArray

from tertulia.models.encoder.encoder import Floats
from tertulia.readers.local.features import Features
from tertulia.room.impression import Mode

MODES: tuple[Mode, ...] = get_args(Mode)
# The heads' columns: a score for each mode, then one for each flag, which is set above zero.
SPLIT, TENDER, DISTRESS = range(len(MODES), len(MODES) + 3)


def weights_file(repo: str) -> Path:
    return Path(__file__).with_name("weights") / f"{repo.partition('/')[2]}.npz"


@dataclass(frozen=True)
class Heads:
    pooled_mean: Floats
    pooled_weights: Floats
    gram_weights: Floats
    bias: Floats
    # What all messages have in common, and so says nothing about a lane.
    topic_mean: Floats

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as arrays:
            return cls(*(arrays[field.name].astype(np.float32) for field in fields(cls)))

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **{k: v.astype(np.float16) for k, v in vars(self).items()})

    def scores(self, features: Features) -> Floats:
        # Not `@`, which wakes a pool of BLAS threads that then spin.
        pooled = np.einsum("i,ij->j", features.pooled - self.pooled_mean, self.pooled_weights)
        scores: Floats = pooled + self.gram_scores(features.grams) + self.bias
        return scores

    def gram_scores(self, grams: NDArray[np.intp]) -> Floats:
        scores: Floats = self.gram_weights[grams].sum(axis=0) / len(grams) ** 0.5
        return scores


def softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = raised / raised.sum(axis=-1, keepdims=True)
    return shares
