"""What the figures mean, with the turns that show it and the setting to change."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from tertulia.exchange.sheets import quoted
from tertulia.review.measures import WALL_WORDS, Measured, Measures

_QUOTES = 3
_TURNS_TO_JUDGE = 6
_MANY_WALLS = 0.2
_UNIFORM_BELOW = 0.25
_REDUNDANT_FROM = 0.2
_AMENDMENTS_A_PROPOSAL = 2
_DOMINANT_FROM = 0.6
# How far above an even share of the turns is too many, once there are enough to tell.
_OVER_A_SHARE, _TURNS_TO_SHARE = 0.15, 8
_CHANGES = 3
_GRAVEST_FIRST = (
    *("caving", "circling", "dominance", "unchallenged", "redundancy", "amendments"),
    *("walls", "rotation", "uniform"),
)
_FOR_A_MEETING = {
    "circling": "Steer the meeting to settle or park the point, or ask for its document.",
    "redundancy": "Give the meeting fewer turns, or seat experts whose lanes differ more.",
    "caving": "Give the experts positions in the cast.",
    "walls": "Lower the experts' ceilings in the cast. They hold unless the producer is off.",
    "uniform": "Vary the experts' ceilings in the cast. They hold unless the producer is off.",
    "rotation": "Narrow each expert's lane, so that a point belongs to one of them.",
}


@dataclass(frozen=True)
class Finding:
    kind: str
    text: str
    remedy: str
    # Positions from 0, and the same turns in words, numbered from 1.
    messages: list[int]
    quotes: list[str]


def findings(seen: Measures) -> list[Finding]:
    found = [*_of_substance(seen), *_of_length(seen), *_of_speaking_order(seen)]
    remedies = _FOR_A_MEETING if seen.is_meeting else {}
    return [replace(each, remedy=remedies.get(each.kind, each.remedy)) for each in found]


def changes(found: Iterable[Finding]) -> list[str]:
    """The few remedies to try first."""
    ranked = sorted(found, key=lambda each: _GRAVEST_FIRST.index(each.kind))
    return [each.remedy for each in ranked[:_CHANGES]]


def _finding(kind: str, text: str, remedy: str, turns: Iterable[Measured]) -> Finding:
    shown = list(turns)[:_QUOTES]
    quotes = [f"#{t.position + 1} {t.message.author}: {quoted(t.message.text)}" for t in shown]
    return Finding(kind, text, remedy, [turn.position for turn in shown], quotes)


def _of_substance(seen: Measures) -> Iterator[Finding]:
    if (start := seen.circling_from) is not None:
        yield _finding(
            "circling",
            f"The talk began to circle at message {start + 1}: turn after turn repeats or amends.",
            "Hold it as a meeting (tertulia meet), whose moderator settles or parks a reworked "
            "point. In another tool, let speakers pass, and lower the turn limit.",
            (each for each in seen.turns if each.position >= start),
        )
    late = seen.halves[1]
    if late["amendment"] > _AMENDMENTS_A_PROPOSAL * max(1, late["proposal"]):
        yield _finding(
            "amendments",
            f"The second half has {late['amendment']} amendments and {late['proposal']} new "
            "directions.",
            "Lower --turns, and keep the producer on, so that a third amendment is refused.",
            reversed([each for each in seen.turns if each.move == "amendment"]),
        )
    if seen.redundancy >= _REDUNDANT_FROM:
        worst = max(seen.turns, key=lambda each: (each.repetition.share or 0, each.position))
        source = worst.repetition.source
        yield _finding(
            "redundancy",
            f"{seen.redundancy:.0%} of a typical turn was said before, or only agrees.",
            "Turn on --echo-check, and hear fewer voices a turn with --attendance staged.",
            [worst] if source is None else [seen.messages[source], worst],
        )
    is_long = len(seen.turns) >= _TURNS_TO_SHARE
    if seen.is_meeting and is_long and all(each.move != "challenge" for each in seen.turns):
        yield _finding(
            "unchallenged",
            f"Nobody challenged anything in {len(seen.turns)} turns.",
            "Seat an expert whose lane is what could go wrong, and give the others positions.",
            seen.turns,
        )
    if seen.caved:
        yield _finding(
            "caving",
            f"{len(seen.caved)} of {len(seen.pressed)} replies to pushback gave way for no reason.",
            "Turn on --ground, give the personas positions, and raise --challenge.",
            seen.caved,
        )


def _of_length(seen: Measures) -> Iterator[Finding]:
    if len(seen.walls) >= _MANY_WALLS * len(seen.turns):
        yield _finding(
            "walls",
            f"{len(seen.walls)} of {len(seen.turns)} turns are walls of over {WALL_WORDS} words.",
            "Use --producer local, or set a persona's ceiling. Both are enforced, not asked for.",
            sorted(seen.walls, key=lambda each: -len(each.message.text)),
        )
    if len(seen.turns) >= _TURNS_TO_JUDGE and seen.length_spread < _UNIFORM_BELOW:
        yield _finding(
            "uniform",
            f"Every turn is about {seen.mean_chars:,.0f} characters long, whoever speaks.",
            "Use --producer local, which sizes each turn, and vary the personas' ceilings.",
            sorted(seen.turns, key=lambda each: abs(len(each.message.text) - seen.mean_chars)),
        )


def _of_speaking_order(seen: Measures) -> Iterator[Finding]:
    if seen.fixed_rotation:
        yield _finding(
            "rotation",
            "The speakers take turns in a fixed order, whether or not they have something to say.",
            "Use --producer local with --attendance staged, which chooses speakers by their lane.",
            seen.turns,
        )
    voices = Counter(each.message.author for each in seen.turns)
    if len(voices) < 3:
        return
    (name, most), *_, (quietest, least) = voices.most_common()
    writer, (_, share) = next(iter(seen.shares.items()))
    if voices.total() >= _TURNS_TO_SHARE and most / voices.total() >= (
        1 / len(voices) + _OVER_A_SHARE
    ):
        yield _finding(
            "dominance",
            f"{name} took {most} of {voices.total()} turns, and {quietest} took {least}.",
            f"Narrow {name}'s lane in the cast, and call on {quietest} by name.",
            (each for each in seen.turns if each.message.author == name),
        )
    elif writer in voices and share >= _DOMINANT_FROM:
        yield _finding(
            "dominance",
            f"{writer} wrote {share:.0%} of the text.",
            f"Give {writer} a lower ceiling in the cast.",
            (each for each in seen.turns if each.message.author == writer),
        )
