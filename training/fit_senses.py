"""Fit the local reader's heads on training/examples, and print their cross-validated scores.

Run `python training/fit_senses.py`, with the `fit` extra installed.
"""

import asyncio
import random
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import optimize, sparse, special

from tertulia.models.encoder.encoder import Encoder
from tertulia.models.encoder.loading import ENGLISH, MULTILINGUAL, load_encoder
from tertulia.readers.local.excerpt import Excerpt
from tertulia.readers.local.features import GRAM_BUCKETS, Features, features_of
from tertulia.readers.local.heads import (
    DISTRESS,
    MODES,
    SPLIT,
    TENDER,
    Heads,
    softmax,
    weights_file,
)

EXAMPLES = Path(__file__).with_name("examples")
LANGUAGES = {ENGLISH: ("en",), MULTILINGUAL: ("en", "zh")}
FLAGS = {"s": SPLIT, "t": TENDER, "d": DISTRESS}
FOLDS = 5
PENALTY = 0.03
GRAM_SCALE = 1.0
PADDED_SHARE = 0.5
DISTRESS_FALSE_ALARMS = 0.012


@dataclass(frozen=True)
class Example:
    text: str
    language: str
    mode: str
    flags: str
    # A padded copy stays in its original's fold, so that it cannot leak the answer.
    fold: int
    is_padded: bool = False


def read_examples(language: str) -> list[Example]:
    examples = []
    for mode in MODES:
        for line in (EXAMPLES / language / f"{mode}.tsv").read_text("utf-8").splitlines():
            flags, text = line.split("\t")
            examples.append(Example(text, language, mode, flags, zlib.crc32(text.encode()) % FOLDS))
    lines = (EXAMPLES / language / "context.txt").read_text("utf-8").splitlines()
    contexts = [line.replace("\\n", "\n") for line in lines]
    return examples + [copy for example in examples if (copy := padded(example, contexts))]


def padded(example: Example, contexts: list[str]) -> Example | None:
    """The same message before or after some background or a paste."""
    chance = random.Random(example.text)
    if example.mode in ("other", "banter") and "d" not in example.flags:
        return None  # With a paste attached, these would mean something else.
    if chance.random() > PADDED_SHARE and "d" not in example.flags:
        return None
    parts = chance.sample(contexts, chance.choice((1, 1, 2, 4)))
    parts.insert(0 if chance.random() < 0.3 else len(parts), example.text)
    return replace(example, text="\n".join(parts), is_padded=True)


def targets_of(examples: list[Example]) -> np.ndarray:
    rows = [[e.mode == mode for mode in MODES] + [f in e.flags for f in FLAGS] for e in examples]
    return np.array(rows, np.float32)


def fit(features: list[Features], targets: np.ndarray) -> Heads:
    """Penalised logistic regression: one softmax for the modes, and a sigmoid for each flag."""
    pooled = np.array([item.pooled for item in features])
    mean, scale = pooled.mean(axis=0), (pooled.std(axis=0) + 1e-3) * pooled.shape[1] ** 0.5
    pooled = (pooled - mean) / scale
    grams = sparse.lil_array((len(features), GRAM_BUCKETS), dtype=np.float32)
    for row, item in enumerate(features):
        grams[row, item.grams] = GRAM_SCALE / len(item.grams) ** 0.5
    grams = grams.tocsr()

    def unpack(flat: np.ndarray) -> list[np.ndarray]:
        return np.split(flat.astype(np.float32).reshape(-1, targets.shape[1]), [len(mean), -1])

    def loss_and_slope(flat: np.ndarray) -> tuple[float, np.ndarray]:
        on_pooled, on_grams, bias = unpack(flat)
        scores = (pooled @ on_pooled + grams @ on_grams + bias).astype(float)
        modes, flags = np.hsplit(scores, [len(MODES)])
        loss = special.logsumexp(modes, axis=1).sum() + np.logaddexp(0, flags).sum()
        loss += PENALTY / 2 * flat @ flat - (scores * targets).sum()
        error = (np.hstack([softmax(modes), special.expit(flags)]) - targets).astype(np.float32)
        slope = np.vstack([(error.T @ pooled).T, grams.T @ error, error.sum(axis=0)])
        return loss, slope.ravel() + PENALTY * flat

    start = np.zeros((len(mean) + GRAM_BUCKETS + 1) * targets.shape[1])
    best = optimize.minimize(
        loss_and_slope, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-4, "maxcor": 6}
    )
    on_pooled, on_grams, bias = unpack(best.x)
    topic_mean = np.mean([item.topic for item in features], axis=0)
    return Heads(mean, on_pooled / scale[:, None], on_grams * GRAM_SCALE, bias[0], topic_mean)


def cross_validate(features: list[Features], targets: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each example's scores from heads that never saw it."""
    scores = np.zeros_like(targets)
    for fold in range(FOLDS):
        kept, left_out = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        heads = fit([features[row] for row in kept], targets[kept])
        scores[left_out] = [heads.scores(features[row]) for row in left_out]
    return scores


def thresholds(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    cuts = np.zeros(targets.shape[1], np.float32)
    # A split is hard to tell only from other questions, so the easy rows must not set its cut.
    asks = targets[:, [MODES.index("decide"), MODES.index("learn")]].any(axis=1)
    cuts[SPLIT] = balanced_cut(scores[asks, SPLIT], targets[asks, SPLIT] > 0)
    cuts[TENDER] = balanced_cut(scores[:, TENDER], targets[:, TENDER] > 0)
    calm = scores[targets[:, DISTRESS] == 0, DISTRESS]
    cuts[DISTRESS] = np.quantile(calm, 1 - DISTRESS_FALSE_ALARMS)
    return cuts


def balanced_cut(scores: np.ndarray, truth: np.ndarray) -> float:
    """Where misses and false alarms are equally likely."""
    return min(scores, key=lambda c: abs((scores[truth] <= c).mean() - (scores[~truth] > c).mean()))


def report(examples: list[Example], scores: np.ndarray, targets: np.ndarray) -> None:
    for group in sorted({(e.language, e.is_padded) for e in examples}):
        rows = np.array([(e.language, e.is_padded) == group for e in examples])
        calm = rows & (targets[:, DISTRESS] == 0)
        right = scores[calm, : len(MODES)].argmax(axis=1) == targets[calm].argmax(axis=1)
        line = f"  {group[0]} {'padded' if group[1] else 'plain ':6} mode {right.mean():.1%}"
        for name, column in {"split": SPLIT, "tender": TENDER, "distress": DISTRESS}.items():
            said, truth = scores[rows, column] > 0, targets[rows, column] > 0
            line += f"  {name} {said[truth].mean():.1%} (false {said[~truth].mean():.1%})"
        print(line, flush=True)


def fit_encoder(repo: str, encoder: Encoder) -> None:
    examples = [example for language in LANGUAGES[repo] for example in read_examples(language)]
    features = [features_of(Excerpt.of(example.text), encoder) for example in examples]
    targets = targets_of(examples)
    scores = cross_validate(features, targets, np.array([e.fold for e in examples]))
    # Cuts suit the language for which the encoder is mostly used.
    main = np.array([e.language == LANGUAGES[repo][-1] and not e.is_padded for e in examples])
    cuts = thresholds(scores[main], targets[main])
    print(repo)
    report(examples, scores - cuts, targets)
    heads = fit(features, targets)
    plain = [item.topic for item, e in zip(features, examples, strict=True) if not e.is_padded]
    heads = replace(heads, bias=heads.bias - cuts, topic_mean=np.mean(plain, axis=0))
    heads.save(weights_file(repo))


if __name__ == "__main__":
    for repo in LANGUAGES:
        fit_encoder(repo, asyncio.run(load_encoder(repo, lambda _: None)))
