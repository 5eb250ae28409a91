"""Counts ballots in exact fractions. No label, row order or self-score can move the result."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from statistics import mean
from typing import Literal

from tertulia.formats.council.criteria import HIGHEST, LOWEST, is_risk
from tertulia.room.council_events import Rule

TieBreak = Literal["risk", "backers", "draw"]


@dataclass(frozen=True)
class Entrant:
    label: str
    author: str
    content: str = ""


@dataclass(frozen=True)
class Mark:
    critic: str
    proposal: str
    scores: Mapping[str, int]


@dataclass(frozen=True)
class Poll:
    entrants: Sequence[Entrant]
    marks: Sequence[Mark]
    # Critic -> label.
    backing: Mapping[str, str] = field(default_factory=dict)

    @property
    def critics(self) -> list[str]:
        return sorted({mark.critic for mark in self.marks})


@dataclass(frozen=True)
class Standing:
    proposal: str
    author: str
    # None when nobody but its author scored it.
    score: Fraction | None
    critics: int
    risk: Fraction | None
    backers: tuple[str, ...]


@dataclass(frozen=True)
class Count:
    ranking: tuple[Standing, ...]
    # Those that share the top score, if several do.
    tied: tuple[str, ...]
    tie_break: TieBreak | None
    margin: Fraction | None
    # Critic -> what would win without them. None is a draw, or nothing left to count.
    pivotal: dict[str, str | None]
    # How many critics besides its author backed anything. None when no backing is known.
    electorate: int | None

    @property
    def winner(self) -> Standing:
        return self.ranking[0]

    @property
    def is_robust(self) -> bool:
        return not self.pivotal and self.tie_break != "draw"

    @property
    def is_split(self) -> bool | None:
        return None if self.electorate is None else 2 * len(self.winner.backers) <= self.electorate


def critic_score(rule: Rule, scores: Mapping[str, int]) -> Fraction:
    total = weights = Fraction()
    for criterion in rule.criteria:
        weight, given = Fraction(criterion.weight), scores[criterion.name]
        total += weight * (LOWEST + HIGHEST - given if criterion.lower_is_better else given)
        weights += weight
    return total / weights


def count(rule: Rule, poll: Poll) -> Count:
    scored = [(mark, critic_score(rule, mark.scores)) for mark in poll.marks]
    ranking = _rank(rule, poll, scored)
    winner, pivotal = ranking[0], {}
    for critic in poll.critics:
        without = _rank(rule, poll, scored, left_out=critic)
        is_open = without[0].score is None or _tie_break(without) == "draw"
        if is_open or without[0].proposal != winner.proposal:
            pivotal[critic] = None if is_open else without[0].proposal
    scores = [each.score for each in ranking if each.score is not None]
    tied = tuple(each.proposal for each in ranking if each.score == winner.score)
    return Count(
        ranking,
        tied if len(tied) > 1 else (),
        _tie_break(ranking),
        margin=scores[0] - scores[1] if len(scores) > 1 else None,
        pivotal=pivotal,
        electorate=len(poll.backing.keys() - {winner.author}) if poll.backing else None,
    )


def shown(value: Fraction) -> str:
    """Formats a score to two decimal places, rounding a half up."""
    hundredths = int(value * 100 + Fraction(1, 2))
    return f"{hundredths // 100}.{hundredths % 100:02}"


def _rank(
    rule: Rule, poll: Poll, scored: Sequence[tuple[Mark, Fraction]], left_out: str | None = None
) -> tuple[Standing, ...]:
    by_label: dict[str, list[tuple[Mark, Fraction]]] = {each.label: [] for each in poll.entrants}
    for mark, score in scored:
        by_label[mark.proposal].append((mark, score))
    rows, of_risk = [], [each.name for each in rule.criteria if is_risk(each.name)]
    for entrant in poll.entrants:
        barred = (entrant.author, left_out)
        counted = [pair for pair in by_label[entrant.label] if pair[0].critic not in barred]
        risks = [Fraction(mark.scores[name]) for mark, _ in counted for name in of_risk]
        backers = (c for c, label in poll.backing.items() if label == entrant.label)
        standing = Standing(
            entrant.label,
            entrant.author,
            mean(score for _, score in counted) if counted else None,
            len(counted),
            mean(risks) if risks else None,
            tuple(sorted(critic for critic in backers if critic not in barred)),
        )
        # A spreadsheet has no proposal's text, so there its scores are its content.
        content = entrant.content or sorted(sorted(mark.scores.items()) for mark, _ in counted)
        draw_keys = (_draw_key(rule, content), _draw_key(rule, entrant.author), entrant.label)
        rows.append((_sort_key(standing), draw_keys, standing))
    return tuple(standing for *_, standing in sorted(rows, key=lambda row: row[:2]))


def _sort_key(standing: Standing) -> tuple[Fraction, Fraction, int]:
    """A sort key that puts the best proposal first."""
    return -(standing.score or Fraction()), standing.risk or Fraction(), -len(standing.backers)


def _draw_key(rule: Rule, content: object) -> bytes:
    return hashlib.sha256(f"{rule.seed} {content}".encode()).digest()


def _tie_break(ranking: Sequence[Standing]) -> TieBreak | None:
    if len(ranking) < 2 or ranking[0].score != ranking[1].score:
        return None
    first, second = ranking[:2]
    if first.risk != second.risk:
        return "risk"
    return "backers" if len(first.backers) != len(second.backers) else "draw"
