"""Fit the local reader's modes and flags on training/examples, and print their scores.

Run `python -m training.fit_modes`.
"""

import asyncio
import random
import zlib
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from tertulia.models.encoder.encoder import Encoder
from tertulia.models.encoder.loading import ENGLISH, MULTILINGUAL, load_encoder
from tertulia.producer.readers.local.classifiers import Excerpt
from tertulia.producer.readers.local.features import (
    Passages,
    features_of,
    passages_of,
)
from tertulia.producer.readers.local.heads import (
    REVIEW,
    SPLIT,
    TENDER,
    Heads,
    softmax,
    weights_file,
)
from tertulia.room.mode import MODES
from training.kernel import fit

EXAMPLES = Path(__file__).with_name("examples")
# The cuts are chosen for the last language.
LANGUAGES = {ENGLISH: ("en",), MULTILINGUAL: ("en", "mixed", "zh")}
FOLDS = 10
PADDED_SHARE = 0.25


@dataclass(frozen=True)
class Example:
    text: str
    language: str
    # None for background, which asks for nothing.
    mode: str | None
    flags: str
    fold: int
    # Padded copies are never fitted. They measure how well long messages are read.
    is_padded: bool = False


def lines(language: str, name: str) -> list[str]:
    return (EXAMPLES / language / name).read_text("utf-8").splitlines()


def read_examples(language: str) -> list[Example]:
    def fold_of(text: str) -> int:
        return zlib.crc32(text.encode()) % FOLDS

    examples = [
        Example(text, language, mode, flags, fold_of(text))
        for mode in MODES
        for flags, text in (line.split("\t") for line in lines(language, f"{mode}.tsv"))
    ]
    contexts = [line.replace("\\n", "\n") for line in lines(language, "context.txt")]
    copies = [copy for example in examples if (copy := padded(example, contexts))]
    background = [
        Example(text, language, None, "", fold_of(context))
        for context in contexts
        for text in dict.fromkeys([context, *Excerpt.of(context).sentences])
    ]
    return examples + copies + background


def padded(example: Example, contexts: list[str]) -> Example | None:
    """The same message before or after some background or a paste."""
    chance = random.Random(example.text)
    # With a paste attached, small talk would mean something else.
    is_small_talk = example.mode in ("other", "banter")
    if "d" not in example.flags and (is_small_talk or chance.random() > PADDED_SHARE):
        return None
    parts = chance.sample(contexts, chance.choice((1, 1, 2, 4)))
    parts.insert(0 if chance.random() < 0.3 else len(parts), example.text)
    return replace(example, text="\n".join(parts), is_padded=True)


def targets_of(examples: list[Example]) -> np.ndarray:
    rows = [[e.mode == mode for mode in MODES] + [f in e.flags for f in "str"] for e in examples]
    return np.array(rows, np.float32)


def fit_without(fold: int | None, examples: list[Example], passages: list[Passages]) -> Heads:
    kept = [row for row, e in enumerate(examples) if e.fold != fold and not e.is_padded]
    features = [passages[row].whole for row in kept]
    topic_mean = np.mean([each.topic for each in features], axis=0)
    scorer = fit(features, targets_of(examples)[kept])
    return Heads(**vars(scorer), topic_mean=topic_mean, topicless=np.empty(0))


def cross_validate(examples: list[Example], passages: list[Passages]) -> np.ndarray:
    """Each example's scores from heads that never saw it."""
    heads = [fit_without(fold, examples, passages) for fold in range(FOLDS)]
    return np.array([heads[e.fold].judge(p) for e, p in zip(examples, passages, strict=True)])


def choose_cuts(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    cuts = np.zeros_like(targets[0])
    # A split is hard to tell only from other questions, so the easy rows must not set its cut.
    asks = targets[:, [MODES.index("decide"), MODES.index("learn")]].any(axis=1)
    cuts[SPLIT] = balanced_cut(scores[asks, SPLIT], targets[asks, SPLIT] > 0)
    cuts[TENDER] = balanced_cut(scores[:, TENDER], targets[:, TENDER] > 0)
    cuts[REVIEW] = balanced_cut(scores[:, REVIEW], targets[:, REVIEW] > 0, misses_per_alarm=5)
    return cuts


def balanced_cut(scores: np.ndarray, truth: np.ndarray, misses_per_alarm: float = 1) -> float:
    """Where a miss is so many times as likely as a false alarm."""

    def imbalance(cut: float) -> float:
        return abs((scores[truth] <= cut).mean() - misses_per_alarm * (scores[~truth] > cut).mean())

    return min(scores, key=imbalance)


def choose_sharpness(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """A factor for each column, with which the modes' softmax is as sure as it should be."""
    truth = targets[:, :SPLIT] > 0
    best = max(range(1, 20), key=lambda k: np.log(softmax(k * scores[:, :SPLIT])[truth]).sum())
    return np.where(np.arange(targets.shape[1]) < SPLIT, best, 1)


def report(examples: list[Example], scores: np.ndarray, targets: np.ndarray) -> None:
    for group in sorted({(e.language, e.is_padded) for e in examples}):
        rows = np.array([bool(e.mode) and (e.language, e.is_padded) == group for e in examples])
        calm = rows & np.array(["d" not in e.flags for e in examples])
        right = scores[calm, :SPLIT].argmax(axis=1) == targets[calm].argmax(axis=1)
        line = f"  {group[0]} {'padded' if group[1] else 'plain':6} mode {right.mean():.1%}"
        flags = {"split": SPLIT, "tender": TENDER, "review": REVIEW}
        for name, column in flags.items():
            if not targets[rows, column].any():
                continue
            said, truth = scores[rows, column] > 0, targets[rows, column] > 0
            line += f"  {name} {said[truth].mean():.1%} (false {said[~truth].mean():.1%})"
        print(line, flush=True)


def fit_encoder(repo: str, encoder: Encoder) -> None:
    examples = [example for language in LANGUAGES[repo] for example in read_examples(language)]
    features = partial(features_of, encoder=encoder)
    passages = [passages_of(Excerpt.of(example.text), encoder, features) for example in examples]
    scores, targets = cross_validate(examples, passages), targets_of(examples)
    main = [
        bool(e.mode) and e.language == LANGUAGES[repo][-1] and not e.is_padded for e in examples
    ]
    cuts = choose_cuts(scores[main], targets[main])
    sharpness = choose_sharpness(scores[main], targets[main])
    print(repo)
    report(examples, scores - cuts, targets)
    heads = fit_without(None, examples, passages)
    topicless = [text for language in LANGUAGES[repo] for text in lines(language, "no_topic.txt")]
    replace(
        heads,
        votes=heads.votes * sharpness,
        gram_weights=heads.gram_weights * sharpness,
        cuts=cuts,
        topicless=np.array([encoder.embed(text) for text in topicless]),
    ).save(weights_file(repo, "modes"))


if __name__ == "__main__":
    for repo in LANGUAGES:
        fit_encoder(repo, asyncio.run(load_encoder(repo, lambda _: None)))
