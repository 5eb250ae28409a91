"""The one measure of repetition by wording. Replies, meetings and reviews are all held to it."""

import re
from collections.abc import Sequence
from itertools import takewhile

from tertulia.languages.assent import (
    is_apology,
    is_concession,
    is_contrast,
    is_dissent,
    is_negative,
)
from tertulia.languages.statements import figures
from tertulia.text.terms import terms

_FEWEST_NEW_WORDS = 0.25
# Two sentences this alike, of which one is negative, are opposites.
_SAME_WORDS = 0.6
_IN_PLACE_OF = re.compile(r", (?:and )?not | instead of | rather than |而不是")
_CLAUSE_BREAK = re.compile(r"[,;，；]| (?:and|but) ")
_TERMS_OF_A_POINT = 4


def new_wording(sentence: str, said: Sequence[str]) -> float:
    """At or below 0, it repeats one of the sentences `said`. At 1 it is certainly new."""
    own = set(terms(sentence))
    said = [each for each in said if not is_another_filling(sentence, each)]
    if not own or not said:
        return float(bool(own))
    shares = [share_of_new_terms(sentence, each) for each in said]
    nearest = said[shares.index(min(shares))]
    sources = [each for each, share in zip(said, shares, strict=True) if share == 0]
    objects = _is_first_dissent(sentence, said) or _is_first_denial(sentence, own, sources)
    differs = opposes(sentence, nearest) or is_an_alternative(sentence, nearest)
    if has_new_figure(sentence, said) or objects or differs:
        return 1.0
    return min(shares) - _FEWEST_NEW_WORDS


def is_an_alternative(sentence: str, other: str) -> bool:
    """Whether it puts something new in place of a thing that the other has: "X, not Y"."""
    chosen, *rejected = _IN_PLACE_OF.split(sentence, maxsplit=1)
    theirs = set(terms(other))
    if not rejected or _IN_PLACE_OF.search(other):
        return False
    return bool(theirs & set(terms(rejected[0])[:3])) and not theirs.issuperset(terms(chosen))


def share_of_new_terms(sentence: str, other: str) -> float:
    own = set(terms(sentence))
    return len(own.difference(terms(other))) / max(1, len(own))


def likeness_of_terms(point: set[str], text: set[str]) -> float:
    """From 1 up, the text is about that same point."""
    return _contained(point, text) / _SAME_WORDS


def has_new_figure(text: str, said: Sequence[str]) -> bool:
    new_terms = set(terms(text)).difference(*map(terms, said))
    has_new_digits = any(term[0].isdigit() for term in new_terms)
    # "60,000" is no news after "60k".
    return has_new_digits and not figures(text) <= figures(" ".join(said))


def is_another_filling(sentence: str, other: str) -> bool:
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
