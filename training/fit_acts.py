"""Fits the heads that name a short turn's move.

.venv/bin/python -m training.fit_acts DATA
"""

import asyncio
import json
import sys
from pathlib import Path

import numpy as np

from tertulia.models.encoder.encoder import unit
from tertulia.models.encoder.loading import ENGLISH, load_encoder
from tertulia.producer.readers.local.features import features_of
from tertulia.producer.readers.local.heads import likeness
from tertulia.review.acts import ACTS, BUCKETS, WEIGHTS, ActHeads, wording_of

# The set's `amend` is partial agreement, which is not what we call an amendment.
NAMES = {"agree": "agreement", "disagree": "challenge"}
# Chosen by cross-validation on the training rows.
AXES, WEIGHT_OF_MEANING, RIDGE_ALONE, RIDGE = 128, 2.0, 0.5, 0.7


def read_acts(path):
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    return [r | {"act": NAMES.get(r["act"], r["act"])} for r in rows if r["act"] != "amend"]


def main(data):
    rows = read_acts(data / "train" / "acts.jsonl")
    encoder = asyncio.run(load_encoder(ENGLISH, lambda _: None))
    wording = np.zeros((len(rows), BUCKETS), np.float32)
    for at, row in enumerate(rows):
        features = wording_of(row["text"], row["previous"] or "")
        wording[at, list(features)] = list(features.values())
    pooled = np.array([features_of(row["text"], encoder).pooled for row in rows])
    mean, scale = pooled.mean(axis=0), pooled.std(axis=0) + 1e-4
    standard = (pooled - mean) / scale
    axes = np.linalg.svd(standard, full_matrices=False)[2][:AXES]
    places = unit(standard @ axes.T)
    wanted = np.eye(len(ACTS))[[ACTS.index(row["act"]) for row in rows]]
    by_wording, identity = wording @ wording.T, np.eye(len(rows))
    alone = np.linalg.solve(by_wording + RIDGE_ALONE * identity, wanted)
    kernel = by_wording + WEIGHT_OF_MEANING * likeness(places @ places.T)
    both = np.linalg.solve(kernel + RIDGE * identity, wanted)
    weights = (wording.T @ alone, wording.T @ both)
    ActHeads(mean, scale, axes, places, WEIGHT_OF_MEANING * both, *weights).save(WEIGHTS)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
