"""The regression behind all of the local reader's scorers."""

import zlib
from pathlib import Path

import numpy as np

from tertulia.models.encoder.encoder import unit
from tertulia.producer.readers.local.features import GRAM_BUCKETS, Features
from tertulia.producer.readers.local.heads import Scorer, coarse, likeness

AXES = 256
PENALTY = 0.1
GRAM_SHARE = 0.3


def labelled(folder: str) -> list[tuple[str, str, str]]:
    """The language, label and text of each line in a folder of training/."""
    return [
        (path.stem, *line.split("\t"))
        for path in sorted(Path(__file__).with_name(folder).glob("*.tsv"))
        for line in path.read_text("utf-8").splitlines()
    ]


def fold_of(text: str, folds: int) -> int:
    return zlib.crc32(text.encode()) % folds


def fit(features: list[Features], targets: np.ndarray, gram_share: float = GRAM_SHARE) -> Scorer:
    """Kernel ridge regression: a Gaussian kernel on the encoder, and a linear one on grams."""
    pooled = np.array([item.pooled for item in features])
    mean, scale = pooled.mean(axis=0), pooled.std(axis=0) + 1e-3
    standard = unit((pooled - mean) / scale)
    # Rounded as they will be stored, so that the votes allow for it.
    axes = unit(coarse(np.linalg.eigh(standard.T @ standard)[1].T[-AXES:]).astype(np.float32))
    places = unit(coarse(standard @ axes.T).astype(np.float32))
    grams = np.zeros((len(features), GRAM_BUCKETS), np.float32)
    for row, item in zip(grams, features, strict=True):
        row[item.grams] = len(item.grams) ** -0.5
    kernel = likeness(places @ places.T) + gram_share * (grams @ grams.T)
    votes = np.linalg.solve(kernel + PENALTY * np.eye(len(kernel), dtype=np.float32), targets)
    gram_weights = gram_share * grams.T @ votes
    return Scorer(mean, scale, axes, places, votes, gram_weights, np.zeros_like(targets[0]))


def held_out_scores(
    features: list[Features], targets: np.ndarray, folds: list[int], gram_share: float = GRAM_SHARE
) -> np.ndarray:
    """Each example's scores from a scorer that saw nothing of its fold."""
    scorers = {}
    for fold in set(folds):
        kept = [row for row, each in enumerate(folds) if each != fold]
        scorers[fold] = fit([features[row] for row in kept], targets[kept], gram_share)
    return np.array(
        [scorers[fold].scores(each) for fold, each in zip(folds, features, strict=True)]
    )
