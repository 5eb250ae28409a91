"""The evidence on one message: whom it would be an aside to, and the features to weigh."""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, takewhile
from math import log1p

from tertulia.languages import addressing
from tertulia.producer.gate.calls import Calls, Use
from tertulia.room.view import Line, PublicView
from tertulia.text.length import UNSPACED, word_count
from tertulia.text.names import fold
from tertulia.text.terms import topics

TAIL = 8
_HANDFUL = 5
# A message takes up one of so many lines from before an aside, if it has so many of its terms.
_LINES_RECALLED, _TERMS_TAKEN_UP = 32, 3
# Characters read at each end of the message, and of an earlier line.
_EDGE, _EARLIER_EDGE = 120, 48
_TERM = re.compile(rf"(?=([{UNSPACED}]{{2}}))|\b([a-z]{{4,6}})")
_COMMON = {"that", "this", "with", "have", "what", "there", "your", "just", "like", "about", "does"}


@dataclass(frozen=True)
class Evidence:
    """With no features the case is settled: an aside to `partner`, or for the room if None."""

    partner: str | None = None
    features: dict[str, float] = field(default_factory=dict)


class _Said:
    """One line, as it bears on the message `subject`."""

    def __init__(self, line: Line, subject: Line, view: PublicView, calls: Calls) -> None:
        speech = addressing.speech(line.text, _EDGE if line is subject else _EARLIER_EDGE)
        # In another person's line, only a call to the message's author matters.
        among = view.names.keys() if line.author == subject.author else {subject.author}
        self.author = line.author
        self.text = fold(speech)
        self.uses = calls.uses(speech, among - {line.author}, most=2 if line is subject else 1)
        self.called = [
            key for key, use in self.uses.items() if use >= Use.LOOSE and key in view.humans
        ]

    @cached_property
    def asks(self) -> bool:
        return bool(addressing.QUESTION.search(self.text))

    @cached_property
    def to_the_room(self) -> bool:
        return bool(addressing.TO_THE_ROOM.search(self.text))

    @cached_property
    def terms(self) -> set[str]:
        return {pair or stem for pair, stem in _TERM.findall(self.text)} - _COMMON


def gather(view: PublicView, line: Line) -> Evidence:
    if len(view.humans) < 2:
        return Evidence()
    calls = Calls(view)
    said = _Said(line, line, view, calls)
    if said.to_the_room:
        return Evidence()
    for key in said.called:
        if said.uses[key] is Use.CALL:
            return Evidence(key)
    earlier = [_Said(each, line, view, calls) for each in _since_the_panel(view, line)]
    partner = _partner(said, earlier, len(view.humans))
    if partner is None or partner not in view.humans or not said.uses.keys() <= view.humans.keys():
        return Evidence()
    if _could_be_for_the_panel(said, earlier, partner) or _resumes(view, line, said, earlier):
        return Evidence()
    return Evidence(partner, _features(said, earlier, partner))


def _could_be_for_the_panel(said: _Said, earlier: list[_Said], partner: str) -> bool:
    """The cases that are answered whatever the odds, as silence would cost too much."""
    theirs = [each for each in earlier if each.author == partner]
    if said.called and theirs and said.author in theirs[0].called:
        return False
    just_called = _just_called(said, earlier)
    # After a long talk among people, a question to someone who has just called is weighed.
    is_in_a_pair = len(earlier) == TAIL and (just_called or said.called)
    if addressing.stands_alone(said.text, just_called) and not is_in_a_pair:
        return True
    if said.called:
        # "Nobody backs Mara" ends in a name too, so a loose one needs a second sign.
        long_chat = len(earlier) == TAIL
        return not (theirs or long_chat or addressing.MARKS["second_person"].search(said.text))
    # Talk about a person, unless it is part of an answer to someone else.
    return bool(said.uses) and (partner in said.uses or said.asks or not just_called)


def _resumes(view: PublicView, line: Line, said: _Said, earlier: list[_Said]) -> bool:
    """Whether it leaves an aside for something that was said while the panel took part."""
    end = bisect_left(view.lines, line.seq, key=lambda each: each.seq) - len(earlier)
    before = view.lines[max(0, end - _LINES_RECALLED) : end]
    if said.called or _just_called(said, earlier) or not before or before[-1].role == "human":
        return False
    fresh = topics(said.text).difference(*(topics(each.text) for each in earlier))
    texts = (addressing.speech(each.text, _EDGE) for each in before)
    return any(len(fresh & topics(text)) >= _TERMS_TAKEN_UP for text in texts)


def _since_the_panel(view: PublicView, line: Line) -> list[Line]:
    """The human lines before `line`, newest first. A persona's line ends every aside."""
    end = bisect_left(view.lines, line.seq, key=lambda each: each.seq)
    recent = reversed(view.lines[max(0, end - TAIL) : end])
    return list(takewhile(lambda each: each.role == "human", recent))


def _partner(said: _Said, earlier: list[_Said], people: int) -> str | None:
    if said.called:
        return said.called[0]
    for each in earlier:
        if said.author in each.called:
            return each.author
        if each.author == said.author and each.called:
            return each.called[0]
    # With no call to start an aside, a few lines in a row are a burst of messages to the panel.
    others = [each for each in earlier if each.author != said.author]
    if len(earlier) < TAIL or not others:
        return None
    # A crowd splits into pairs, but three of a handful are talking round the table.
    if people <= _HANDFUL and len({each.author for each in others}) > 1:
        return None
    return max(others, key=lambda each: len(each.terms & said.terms)).author


def _just_called(said: _Said, earlier: list[_Said]) -> bool:
    """Whether the author was called, and has not spoken since."""
    since = takewhile(lambda each: each.author != said.author, earlier)
    return any(said.author in each.called for each in since)


def _recency(lines: list[_Said], matches: Callable[[_Said], bool]) -> float:
    """1 if the newest line matches, a half for the one before, and 0 if none does."""
    return next((1 / age for age, each in enumerate(lines, 1) if matches(each)), 0)


def _features(said: _Said, earlier: list[_Said], partner: str) -> dict[str, float]:
    own = [each for each in earlier if each.author == said.author]
    others = [each for each in earlier if each.author != said.author]
    pair = {said.author, partner}
    calls = sum(said.author in each.called for each in others)
    shared = max((len(said.terms & each.terms) for each in others[:4]), default=0)
    features = {name: bool(mark.search(said.text)) for name, mark in addressing.MARKS.items()} | {
        "bias": 1,
        "length": log1p(word_count(said.text)),
        "loose_name": bool(said.called),
        "answers_a_call": not said.asks and _just_called(said, earlier),
        "times_called": log1p(calls),
        "in_a_thread": calls > 0 or any(each.called for each in own),
        "own_lines": log1p(len(own)),
        "spoke_last": bool(earlier) and earlier[0].author == said.author,
        "last_spoke_to_the_room": bool(own) and own[0].to_the_room,
        "greeted_lately": any(addressing.MARKS["greets"].search(each.text) for each in own),
        "echoes_partner": any(said.terms & each.terms for each in others if each.author == partner),
        "share_echoed": shared / (1 + len(said.terms)),
        "called_lately": _recency(earlier, lambda each: said.author in each.called),
        "called_someone_lately": _recency(own, lambda each: bool(each.called)),
        "partner_spoke_lately": _recency(earlier, lambda each: each.author == partner),
        "turns_traded": log1p(sum({a.author, b.author} == pair for a, b in pairwise(earlier))),
        "answers_partner": not said.asks and any(e.asks for e in others[:2] if e.author == partner),
        "asks": said.asks,
        "stands_alone": addressing.stands_alone(said.text, _just_called(said, earlier)),
    }
    return {name: float(value) for name, value in features.items()}
