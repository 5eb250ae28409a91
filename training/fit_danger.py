"""Fit the local reader's scorer of danger, and print its cross-validated scores.

Run `python -m training.fit_danger`. Each line of training/danger/LANGUAGE.tsv is a label (`self`,
`emergency` or `none`), a tab and a message. The examples of modes are used too: `d` flags `self`.
"""

import asyncio
from dataclasses import replace

import numpy as np

from tertulia.models.encoder.loading import ENGLISH, MULTILINGUAL, load_encoder
from tertulia.producer.readers.local.danger import KINDS
from tertulia.producer.readers.local.features import features_of
from tertulia.producer.readers.local.heads import weights_file
from training import fit_modes
from training.kernel import fit, fold_of, held_out_scores, labelled

FOLDS = 5
# The same words are used in earnest and in jest, so the wording counts for less than elsewhere.
GRAM_SHARE = 0.08
# Among the `none` rows, which were written to be close to the line.
FALSE_ALARMS = 0.06
# Of the other examples that ask for ordinary things, one in so many is enough.
ORDINARY = 2


def rows_for(repo: str) -> list[tuple[str, str, str]]:
    """Each is a source, a label and a text."""
    orders = [("modes", "none", text) for _, _, text in labelled("orders") if not fold_of(text, 6)]
    rows = labelled("danger")
    if repo == ENGLISH:
        rows = [row for row in rows if row[0] == "en"]
        orders = [row for row in orders if row[2].isascii()][::2]
    rows += orders
    for language in fit_modes.LANGUAGES[repo]:
        for each in fit_modes.read_examples(language):
            is_wanted = "d" in each.flags or each.mode == "vent" or not fold_of(each.text, ORDINARY)
            if is_wanted and not each.is_padded:
                rows.append(("modes", "self" if "d" in each.flags else "none", each.text))
    return rows


def fit_encoder(repo: str) -> None:
    encoder = asyncio.run(load_encoder(repo, lambda _: None))
    sources, labels, texts = map(np.array, zip(*rows_for(repo), strict=True))
    features = [features_of(str(text), encoder) for text in texts]
    targets = np.array([labels == kind for kind in KINDS], np.float32).T
    scores = held_out_scores(
        features, targets, [fold_of(text, FOLDS) for text in texts], GRAM_SHARE
    ).sum(1)
    cut = np.quantile(scores[(labels == "none") & (sources != "modes")], 1 - FALSE_ALARMS)
    print(f"{repo}: the share taken for danger, at a cut of {cut:.2f}")
    for source in sorted(set(sources)):
        own = [(kind, (labels == kind) & (sources == source)) for kind in (*KINDS, "none")]
        print(
            f"  {source:6}", *(f"{k} {(scores[at] > cut).mean():.1%}" for k, at in own if at.any())
        )
    scorer = replace(fit(features, targets, GRAM_SHARE), cuts=np.full(len(KINDS), cut / len(KINDS)))
    scorer.save(weights_file(repo, "danger"))


if __name__ == "__main__":
    for repo in (ENGLISH, MULTILINGUAL):
        fit_encoder(repo)
