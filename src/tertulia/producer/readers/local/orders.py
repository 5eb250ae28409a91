"""Finds orders in a message by their meaning, in any of the fitted languages."""

from collections.abc import Sequence

from tertulia.models.encoder.encoder import Floats
from tertulia.producer.readers.labels import LABELS, Judged, Label
from tertulia.producer.readers.local.features import FeaturesOf
from tertulia.producer.readers.local.heads import Scorer
from tertulia.text.length import word_count
from tertulia.text.sentences import has_words

# The columns of its scorer are the labels, and then whether the text says no more than its label.
BARE = len(LABELS)

_MOST_WORDS = 25
# Wrongly found, these cost the person their answer, so they must be clearer.
_MARGINS: dict[Label, float] = {"goodbye": 0.3, "document": 0.15}


class OrderFinder:
    def __init__(self, scorer: Scorer, features: FeaturesOf) -> None:
        self._scorer, self._features = scorer, features

    def find(self, sentences: Sequence[str]) -> Judged:
        """An order is the whole of a short message, or the first or last sentence of any."""
        whole = " ".join(sentences)
        label, is_bare = self._label_of(whole)
        if label or len(sentences) == 1:
            return Judged((label,) if label else (), is_bare=is_bare)
        ends = [self._label_of(each) for each in (sentences[0], sentences[-1])]
        # Thanks may come before more talk.
        return Judged(
            tuple(found for found, is_bare in ends if found and is_bare and found != "goodbye")
        )

    def _label_of(self, text: str) -> tuple[Label | None, bool]:
        if not has_words(text) or word_count(text) > _MOST_WORDS:
            return None, False
        scores = self._scorer.scores(self._features(text))
        label = LABELS[int(scores[:BARE].argmax())]
        asks_on = label == "goodbye" and any(mark in text for mark in "?？")
        if strength(scores) <= _MARGINS.get(label, 0) or asks_on:
            return None, False
        return label, bool(scores[BARE] > 0)


def strength(scores: Floats) -> float:
    """An order that is like two labels splits its score, so their sum counts beside the best."""
    return float(scores[:BARE].max() + scores[:BARE].sum())
