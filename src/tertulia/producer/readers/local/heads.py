"""Fitted heads that turn a message's features into scores for its mode and its flags.

They are a kernel regression: each training example votes, by how like the message it is.
"""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from tertulia.models.encoder.encoder import Floats, unit
from tertulia.producer.readers.local.features import Features, Passages
from tertulia.room.mode import MODES

# The columns: a score for each mode, then one for each flag, which is set above zero.
SPLIT, TENDER, REVIEW = range(len(MODES), len(MODES) + 3)

_NARROWNESS = 2
# At one end of a message, a request outweighs the rest, while a greeting or a sigh does not.
_REQUESTS = ("learn", "decide", "build", "explore", "spar")
_SAY_OF_AN_END = np.array([1 if m in _REQUESTS else 0.3 if m == "other" else 0.6 for m in MODES])
_SAY_OF_FIRST, _SAY_OF_LAST = 1.0, 1.3


def weights_file(repo: str, job: Literal["modes", "danger", "orders", "calls"]) -> Path:
    return Path(__file__).with_name("weights") / f"{job}-{repo.partition('/')[2]}.npz"


@dataclass(frozen=True)
class KernelHead:
    pooled_mean: Floats
    pooled_scale: Floats
    # Principal axes and the examples' places on them. Only directions count, so both are 8-bit.
    axes: Floats
    examples: Floats
    votes: Floats

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as stored:
            arrays = {field.name: stored[field.name].astype(np.float32) for field in fields(cls)}
        return cls(**arrays | {name: unit(arrays[name]) for name in ("axes", "examples")})

    def save(self, path: Path) -> None:
        arrays = {name: values.astype(np.float16) for name, values in vars(self).items()}
        arrays |= {"axes": coarse(self.axes), "examples": coarse(self.examples)}
        np.savez_compressed(path, allow_pickle=False, **arrays)

    def vote(self, features: Features) -> Floats:
        # einsum, as `@` wakes a pool of BLAS threads that then spin.
        standard = (features.pooled - self.pooled_mean) / self.pooled_scale
        place = unit(np.einsum("ij,j->i", self.axes, standard))
        near = likeness(np.einsum("ij,j->i", self.examples, place))
        scores: Floats = np.einsum("i,ij->j", near, self.votes)
        return scores


@dataclass(frozen=True)
class Scorer(KernelHead):
    """Adds the wording's score to the examples' votes. Above zero, a column's label applies."""

    gram_weights: Floats
    cuts: Floats

    def scores(self, features: Features) -> Floats:
        return self.vote(features) + self.gram_scores(features.grams) - self.cuts

    def gram_scores(self, grams: NDArray[np.intp]) -> Floats:
        scores: Floats = self.gram_weights[grams].sum(axis=0) / len(grams) ** 0.5
        return scores


@dataclass(frozen=True)
class Heads(Scorer):
    """Scores a message's mode and flags."""

    # What all messages have in common, and so says nothing about a lane.
    topic_mean: Floats
    # Embeddings of messages such as "tell me more", which have no topic of their own.
    topicless: Floats

    def judge(self, passages: Passages) -> Floats:
        scores = self.scores(passages.whole)
        if passages.ends:
            first, last = map(self.scores, passages.ends)
            ends = (_SAY_OF_FIRST * first + _SAY_OF_LAST * last)[:SPLIT] * _SAY_OF_AN_END
            scores[:SPLIT] = (scores[:SPLIT] + ends) / 2
            scores[SPLIT:] = np.max([scores, first, last], axis=0)[SPLIT:]
        return scores


def likeness(cosines: Floats) -> Floats:
    return np.exp(_NARROWNESS * (cosines - 1))


def coarse(directions: Floats) -> NDArray[np.int8]:
    steps = np.rint(directions * 63 / np.abs(directions).max(axis=1, keepdims=True))
    return np.asarray(steps, np.int8)


def softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = raised / raised.sum(axis=-1, keepdims=True)
    return shares
