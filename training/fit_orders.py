"""Fit the local reader's scorer of orders, and print its cross-validated scores.

Run `python -m training.fit_orders`. Each line of training/orders/LANGUAGE.tsv is a label or `none`,
a tab, and a message. A `+` after the label marks a message that also has a subject of its own.
"""

import asyncio
from dataclasses import replace

import numpy as np

from tertulia.models.encoder.loading import ENGLISH, MULTILINGUAL, load_encoder
from tertulia.producer.readers.labels import LABELS
from tertulia.producer.readers.local.features import features_of
from tertulia.producer.readers.local.heads import weights_file
from tertulia.producer.readers.local.orders import BARE, strength
from tertulia.text.length import word_count
from training import fit_modes
from training.kernel import fit, fold_of, held_out_scores, labelled

FOLDS = 5
GRAM_SHARE = 0.12
# Two or three words of another language can pass for English, and so reach its encoder.
SPELLED_ALIKE = ("es", "fr", "de", "pt")
# Among the `none` rows, which were written to be close to the line.
FALSE_ORDERS = 0.06
# The other examples that ask for a text, a fight or ideas may be orders too.
ORDINARY_MODES = ("decide", "learn", "vent", "banter", None)


def rows_for(repo: str) -> list[tuple[str, str, str]]:
    """Each is a source, a label and a text."""
    rows = labelled("orders")
    if repo == ENGLISH:
        rows = [r for r in rows if r[0] == "en" or (r[0] in SPELLED_ALIKE and word_count(r[2]) < 5)]
    for language in fit_modes.LANGUAGES[repo]:
        for each in fit_modes.read_examples(language):
            if each.mode in ORDINARY_MODES and not each.is_padded and word_count(each.text) < 20:
                rows.append(("modes", "none", each.text))
    return rows


def fit_encoder(repo: str) -> None:
    encoder = asyncio.run(load_encoder(repo, lambda _: None))
    sources, marked, texts = map(np.array, zip(*rows_for(repo), strict=True))
    labels = np.char.rstrip(marked, "+")
    features = [features_of(str(text), encoder) for text in texts]
    columns = [*(labels == label for label in LABELS), (labels == marked) & (labels != "none")]
    targets = np.array(columns, np.float32).T
    folds = [fold_of(text, FOLDS) for text in texts]
    scores = held_out_scores(features, targets, folds, GRAM_SHARE)
    best, named = np.array([*map(strength, scores)]), np.array(LABELS)[scores[:, :BARE].argmax(1)]
    close = (sources == "en") if repo == ENGLISH else (sources != "modes")
    cut = np.quantile(best[(labels == "none") & close], 1 - FALSE_ORDERS)
    is_right = np.where(best > cut, named, "none") == labels
    print(f"{repo}: the share read rightly, at a cut of {cut:.2f}")
    for source in sorted(set(sources)):
        own = {"orders": labels != "none", "none": labels == "none"}
        own = {kind: at & (sources == source) for kind, at in own.items()}
        print(
            f"  {source:6}",
            *(f"{k} {is_right[at].mean():.1%}" for k, at in own.items() if at.any()),
        )
    cuts = np.array([*[cut / (BARE + 1)] * BARE, 0.45])
    replace(fit(features, targets, GRAM_SHARE), cuts=cuts).save(weights_file(repo, "orders"))


if __name__ == "__main__":
    for repo in (ENGLISH, MULTILINGUAL):
        fit_encoder(repo)
