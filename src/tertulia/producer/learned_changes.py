"""Moves the levers by what has been learned. Care, orders and dials come first."""

from dataclasses import dataclass, replace
from random import Random

from tertulia.producer.levers import DEEPEST, Levers
from tertulia.room.learning import NUDGED, STEPS, Nudge
from tertulia.room.reading import Orders
from tertulia.room.view import PublicView

_SHARE_EXPLORED = 0.5
_LENGTHS = {-1: 0.5, 0: 1, 1: 1.7}
_LEAST_WORDS = 50


@dataclass(frozen=True)
class Nudged:
    levers: Levers
    why: str = ""
    # Drawn at random, so that its effect on the person's rating can be told.
    explored: Nudge | None = None
    pattern: str | None = None


def nudged(view: PublicView, levers: Levers, orders: Orders, seed: int) -> Nudged:
    learning = view.learning
    if levers.tender or levers.artifact or levers.words is None or levers.closure == "farewell":
        return Nudged(levers)
    rng = Random(f"explore {seed}")
    explored = None
    if learning.explores and rng.random() < _SHARE_EXPLORED:
        explored = Nudge(*(rng.choice(STEPS) for _ in NUDGED))
    pattern = learning.pattern if levers.mode == "other" else None
    learned = (learning.policy or {}).get(levers.mode) if explored is None else None
    sources = {
        "your remembered preferences": learning.preferences,
        f"the pattern “{pattern}”": learning.pattern_nudge if pattern else None,
        "a trial at random": explored,
        "the learned policy": learned,
    }
    nudge = Nudge()
    for each in sources.values():
        nudge = nudge.over(each or Nudge())
    moved = _moved(view, levers, orders, nudge)
    named = " and ".join(name for name, each in sources.items() if each)
    return Nudged(moved, f" Adjusted by {named}." if moved != levers else "", explored, pattern)


def _moved(view: PublicView, levers: Levers, orders: Orders, nudge: Nudge) -> Levers:
    if nudge.length and levers.words and not levers.ordered and orders.length is None:
        words = levers.words * _LENGTHS[nudge.length]
        levers = replace(levers, words=min(DEEPEST, max(_LEAST_WORDS, words)))
    if nudge.voices and levers.voices and orders.length != "deeper":
        levers = replace(levers, voices=max(1, levers.voices + nudge.voices))
    if nudge.challenge and orders.challenge is None and view.settings.challenge is None:
        level = max(0, min(4, levers.dials.challenge + 2 * nudge.challenge))
        dials = replace(levers.dials, challenge=level)
        levers = replace(levers, dials=dials, stress=levers.stress and level > 1)
    return levers
