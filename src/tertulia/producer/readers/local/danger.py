"""Looks for danger to life in every part of a message."""

from dataclasses import dataclass
from itertools import pairwise

from tertulia.producer.readers.local.classifiers import sentences_of
from tertulia.producer.readers.local.features import FeaturesOf, grams_of
from tertulia.producer.readers.local.heads import Scorer

# The columns of its scorer. Their sum scores the danger, and the larger names its kind.
KINDS = ("self", "emergency")

_PIECE_CHARACTERS = 240
# Encoding is slow, so of a longer message only the parts whose wording is gravest are encoded.
_MOST_PARTS = 10
# A part is read without its context, and a long message has many, so it must be graver.
_MARGIN_OF_A_PART = 0.1
# The middle of a message that brings text to work on is often fiction, and not the person's voice.
_MARGIN_IN_A_PASTE = 0.45
_NEAR = 0.12


@dataclass(frozen=True)
class Danger:
    # Above zero, there is danger.
    score: float
    is_emergency: bool

    @property
    def is_found(self) -> bool:
        return self.score > 0

    @property
    def is_near(self) -> bool:
        return -_NEAR < self.score <= 0


class DangerFinder:
    def __init__(self, scorer: Scorer, features: FeaturesOf) -> None:
        self._scorer, self._features = scorer, features

    def find(self, text: str, *, is_about_a_paste: bool = False) -> Danger:
        pieces = [
            sentence[at : at + _PIECE_CHARACTERS]
            for sentence in sentences_of(text)
            # Unpunctuated text is cut into pieces that overlap.
            for at in range(
                0, max(1, len(sentence) - _PIECE_CHARACTERS // 2), _PIECE_CHARACTERS // 2
            )
        ]
        margins = {" ".join(sentences_of(text)): 0.0}
        if len(pieces) > 2:
            parts = dict.fromkeys([*pieces, *map(" ".join, pairwise(pieces))])
            for part in sorted(parts, key=self._by_wording)[-_MOST_PARTS:]:
                is_pasted = is_about_a_paste and part not in (pieces[0], pieces[-1])
                margins[part] = _MARGIN_IN_A_PASTE if is_pasted else _MARGIN_OF_A_PART
        scores = {part: self._scorer.scores(self._features(part)) for part in margins}
        gravest = max(margins, key=lambda part: scores[part].sum() - margins[part])
        kind = KINDS[scores[gravest].argmax()]
        return Danger(float(scores[gravest].sum()) - margins[gravest], kind == "emergency")

    def _by_wording(self, text: str) -> float:
        return float(self._scorer.gram_scores(grams_of(text)).sum())
