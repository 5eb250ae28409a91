"""Whether a sentence says anything that has not been said."""

from collections.abc import Sequence
from math import sqrt

from tertulia.languages.repetition import (
    has_new_figure,
    is_an_alternative,
    is_another_filling,
    likeness_of_terms,
    new_wording,
    opposes,
    share_of_new_terms,
)
from tertulia.material.recall.meaning import Meaning, encoder_for
from tertulia.models.base import ProgressSink
from tertulia.text.terms import terms

# A sentence repeats when its nearness in meaning to an earlier one, less this much of its share of
# new words, reaches the bar. Fitted on the `tuning` rows of benchmarks/rows/echo.jsonl.
_WEIGHT_OF_NEW_WORDS = 0.45
_BAR = 0.23
_SAME_POINT = 0.78
# Chosen on the `tuning` rows of benchmarks/rows/repeats.jsonl, to lose few new points.
_REWORDED = 0.6


class Novelty:
    def __init__(self, meaning: Meaning | None, progress: ProgressSink) -> None:
        """With no `meaning`, only wording is compared."""
        self._meaning, self._progress = meaning, progress

    async def of(self, sentence: str, said: Sequence[str], background: Sequence[str] = ()) -> float:
        """Above zero, it adds something to the sentences `said`, and copies no `background`.

        Any good answer is near in meaning to its question and to the talk before it, so the
        background is compared by wording alone.
        """
        by_wording = new_wording(sentence, [*said, *background])
        rivals = [each for each in said if not is_another_filling(sentence, each)]
        if not self._meaning or not rivals or not 0 < by_wording < 1:
            return by_wording
        shares = [share_of_new_terms(sentence, each) for each in rivals]
        repo = encoder_for([sentence])
        cosines = await self._meaning.nearness(repo, sentence, rivals, self._progress)
        pairs = zip(cosines, shares, strict=False)
        margins = (_BAR - cosine + _WEIGHT_OF_NEW_WORDS * share for cosine, share in pairs)
        return min(margins, default=by_wording)

    async def nearness(self, text: str, others: Sequence[str]) -> Sequence[float]:
        """The cosine to each of the others. With no encoder there are none."""
        if not self._meaning:
            return []
        return await self._meaning.nearness(encoder_for([text]), text, others, self._progress)

    async def rewords(self, text: str, earlier: str, subject: str) -> bool:
        """Whether a text makes an earlier one's point about a subject, in other words.

        Any two texts on one subject are near in meaning, so what they owe to it is taken out: this
        is their partial correlation.
        """
        if not self._meaning:
            return False
        if (
            has_new_figure(text, [earlier])
            or opposes(text, earlier)
            or is_an_alternative(text, earlier)
            or is_another_filling(text, earlier)
        ):
            return False
        repo = encoder_for([text])
        cosines = [
            *await self._meaning.nearness(repo, text, [earlier, subject], self._progress),
            *await self._meaning.nearness(repo, earlier, [subject], self._progress),
        ]
        match cosines:
            case [mutual, own, theirs]:
                apart = max(0, 1 - own**2) * max(0, 1 - theirs**2)
                return apart > 0 and mutual - own * theirs >= _REWORDED * sqrt(apart)
        return False

    async def likeness(self, text: str, points: Sequence[str], topic: str) -> list[float]:
        """Scores each point: 1 or more if the text is about that same point.

        Every point shares the words of the topic, so those do not count.
        """
        common, own = set(terms(topic[:2000])), set(terms(text))
        likeness = [likeness_of_terms(set(terms(each)) - common, own) for each in points]
        if self._meaning:
            cosines = await self._meaning.nearness(
                encoder_for([text]), text, points, self._progress
            )
            for at, cosine in enumerate(cosines):
                likeness[at] = max(likeness[at], cosine / _SAME_POINT)
        return [
            0 if is_another_filling(text, point) else each
            for point, each in zip(points, likeness, strict=True)
        ]
