"""Whether a sentence says anything that has not been said."""

import re
from collections.abc import Sequence
from itertools import takewhile
from math import sqrt

from tertulia.models.base import ProgressSink
from tertulia.recall.meaning import Meaning, encoder_for
from tertulia.recall.statements import figures
from tertulia.text.assent import is_apology, is_concession, is_contrast, is_dissent, is_negative
from tertulia.text.terms import terms

# A sentence repeats when its nearness in meaning to an earlier one, less this much of its share of
# new words, reaches the bar. Fitted on the `tuning` rows of benchmarks/rows/echo.jsonl.
_WEIGHT_OF_NEW_WORDS = 0.45
_BAR = 0.23
# With no encoder, or whatever it says.
FEWEST_NEW_WORDS = 0.25
# Two sentences this alike, of which one is negative, are opposites.
_SAME_WORDS = 0.6
_CLAUSE_BREAK = re.compile(r"[,;，；]| (?:and|but) ")
_SAME_POINT = 0.78
_TERMS_OF_A_POINT = 4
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
        own = set(terms(sentence))
        rivals = [each for each in said if not _is_another_filling(sentence, each)]
        said = [*rivals, *(each for each in background if not _is_another_filling(sentence, each))]
        if not own or not said:
            return float(bool(own))
        theirs = [set(terms(each)) for each in said]
        shares = [len(own - each) / len(own) for each in theirs]
        nearest = said[shares.index(min(shares))]
        has_new_figure = _has_new_figure(sentence, own.difference(*theirs), said)
        sources = [each for each, share in zip(said, shares, strict=True) if share == 0]
        objects = _is_first_dissent(sentence, said) or _is_first_denial(sentence, own, sources)
        if has_new_figure or objects or opposes(sentence, nearest):
            return 1.0
        by_wording = min(shares) - FEWEST_NEW_WORDS
        if not self._meaning or not rivals or by_wording <= 0:
            return by_wording
        repo = encoder_for([sentence])
        cosines = await self._meaning.nearness(repo, sentence, rivals, self._progress)
        pairs = zip(cosines, shares, strict=False)
        margins = (_BAR - cosine + _WEIGHT_OF_NEW_WORDS * share for cosine, share in pairs)
        return min(margins, default=by_wording)

    async def rewords(self, text: str, earlier: str, subject: str) -> bool:
        """Whether a text makes an earlier one's point about a subject, in other words.

        Any two texts on one subject are near in meaning, so what they owe to it is taken out: this
        is their partial correlation.
        """
        if not self._meaning:
            return False
        has_new_figure = _has_new_figure(text, set(terms(text)) - set(terms(earlier)), [earlier])
        if has_new_figure or opposes(text, earlier) or _is_another_filling(text, earlier):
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
        """For each point, from 1 up if the text is about that same one.

        Every point shares the words of the topic, so those do not count.
        """
        common, own = set(terms(topic[:2000])), set(terms(text))
        likeness = [_contained(set(terms(each)) - common, own) / _SAME_WORDS for each in points]
        if self._meaning:
            cosines = await self._meaning.nearness(
                encoder_for([text]), text, points, self._progress
            )
            for at, cosine in enumerate(cosines):
                likeness[at] = max(likeness[at], cosine / _SAME_POINT)
        return [
            0 if _is_another_filling(text, point) else each
            for point, each in zip(points, likeness, strict=True)
        ]


def is_same_point(point: set[str], text: set[str]) -> bool:
    """By their terms alone."""
    return _contained(point, text) >= _SAME_WORDS


def _has_new_figure(text: str, new_terms: set[str], said: Sequence[str]) -> bool:
    has_new_digits = any(term[0].isdigit() for term in new_terms)
    # "60,000" is no news after "60k".
    return has_new_digits and not figures(text) <= figures(" ".join(said))


def _is_another_filling(sentence: str, other: str) -> bool:
    """The same frame round a wholly different thing, as in "I propose X to cut the load"."""
    own, theirs = terms(sentence), terms(other)
    start = _shared_start(own, theirs)
    end = _shared_start(own[start:][::-1], theirs[start:][::-1])
    mine, yours = (set(each[start : len(each) - end]) for each in (own, theirs))
    is_framed = start + end >= len(own) / 2
    return is_framed and min(len(mine), len(yours)) > 1 and not mine & yours


def _shared_start(own: list[str], theirs: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(own, theirs, strict=False))))


def _contained(point: set[str], text: set[str]) -> float:
    """Few words prove little, and a point that has lost its figures is another point."""
    has_lost_figures = any(term[0].isdigit() for term in point - text)
    return len(point & text) / max(len(point), _TERMS_OF_A_POINT) / (1 + has_lost_figures)


def opposes(sentence: str, other: str) -> bool:
    """Much the same words, with a "not" in only one. An encoder takes such a pair for twins."""
    own, theirs = set(terms(sentence)), set(terms(other))
    shared = own & theirs
    is_alike = len(shared) >= _SAME_WORDS * max(len(own), len(theirs), 1)
    return is_alike and _denies(sentence, shared) != _denies(other, shared)


def gives_way(opening: Sequence[str], held: Sequence[str]) -> bool:
    """Whether a reply's first sentences drop the view that its author held."""
    for at, sentence in enumerate(opening[:2]):
        if any(opposes(sentence, each) for each in held):
            return True
        if is_concession(sentence):
            rest = " ".join(opening[at:])
            return not is_contrast(rest.partition(" ")[2] or rest)
        if not is_apology(sentence):
            break
    return False


def _denies(sentence: str, subject: set[str]) -> bool:
    """A "not" in a clause about something else does not count."""
    clauses = _CLAUSE_BREAK.split(sentence)
    return any(is_negative(each) and subject & set(terms(each)) for each in clauses)


def _is_first_dissent(sentence: str, said: Sequence[str]) -> bool:
    return is_dissent(sentence) and not any(map(is_dissent, said))


def _is_first_denial(sentence: str, own: set[str], sources: Sequence[str]) -> bool:
    """It says "not" to what the `sources`, which each hold all its terms, only affirm."""
    is_affirmed = bool(sources) and not any(_denies(each, own) for each in sources)
    return is_affirmed and _denies(sentence, own)
