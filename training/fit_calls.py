"""Fit the local reader's scorer of calls by name, and print its cross-validated scores.

Run `python -m training.fit_calls`. Each line of training/calls/LANGUAGE.tsv is `to` or `about`, a
tab, and a message. The persona in question is always Alex, and any other is Kim.
"""

import asyncio
from dataclasses import replace

import numpy as np

from tertulia.models.encoder.loading import ENGLISH, MULTILINGUAL, load_encoder
from tertulia.producer.readers.local.features import features_of
from tertulia.producer.readers.local.heads import weights_file
from training.kernel import fit, fold_of, held_out_scores, labelled

FOLDS = 10
# Of the messages that only talk about a persona.
FALSE_CALLS = 0.07


def fit_encoder(repo: str) -> None:
    encoder = asyncio.run(load_encoder(repo, lambda _: None))
    rows = [row for row in labelled("calls") if repo != ENGLISH or row[0] == "en"]
    sources, labels, texts = map(np.array, zip(*rows, strict=True))
    features = [features_of(str(text), encoder) for text in texts]
    targets = np.array([labels == "to"], np.float32).T
    scores = held_out_scores(features, targets, [fold_of(text, FOLDS) for text in texts])[:, 0]
    cut = np.quantile(scores[labels == "about"], 1 - FALSE_CALLS)
    print(f"{repo}: the share taken for a call, at a cut of {cut:.2f}")
    for source in sorted(set(sources)):
        own = [(kind, (labels == kind) & (sources == source)) for kind in ("to", "about")]
        print(f"  {source:6}", *(f"{kind} {(scores[at] > cut).mean():.1%}" for kind, at in own))
    replace(fit(features, targets), cuts=np.array([cut])).save(weights_file(repo, "calls"))


if __name__ == "__main__":
    for repo in (ENGLISH, MULTILINGUAL):
        fit_encoder(repo)
