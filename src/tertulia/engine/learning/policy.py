"""Fits a step for each lever and mode, from turns whose levers were moved at random.

Only such turns are used: in any other, what chose the staging may also have caused the rating.
"""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from tertulia.engine.learning.outcomes import Outcome
from tertulia.errors import InputError
from tertulia.room.learning import NUDGED, STEPS, Nudge, Step
from tertulia.room.mode import MODES, Mode
from tertulia.stats import Interval, difference, mean_of

FEWEST_TURNS, FEWEST_ROOMS = 100, 20
_HELD_OUT = 0.3
_RISK = 0.1


@dataclass(frozen=True)
class Trial:
    room: str
    mode: Mode
    nudge: Nudge
    rating: float


@dataclass(frozen=True)
class Policy:
    version: int
    nudges: dict[Mode, Nudge]
    turns: int
    held_out_rooms: int
    # The gain over `local` in the share of liked turns, on the held-out rooms.
    gain: Interval


def fit(outcomes: Sequence[Outcome], version: int) -> Policy:
    trials = [
        Trial(each.room, each.turn.staging.mode, nudge, each.rating)
        for each in outcomes
        if (nudge := each.turn.staging.explored) is not None and each.rating is not None
    ]
    rooms = sorted(
        {t.room for t in trials}, key=lambda room: hashlib.sha256(room.encode()).digest()
    )
    if len(trials) < FEWEST_TURNS or len(rooms) < FEWEST_ROOMS:
        raise InputError(
            f"There is too little data: {len(trials)} rated trial turns in {len(rooms)} rooms, "
            f"and it takes {FEWEST_TURNS} in {FEWEST_ROOMS}. "
            "Run `tertulia learn explore on`, and rate turns as you go."
        )
    held_out = set(rooms[: round(len(rooms) * _HELD_OUT)])
    training = [each for each in trials if each.room not in held_out]
    nudges = {mode: Nudge(*(_step(training, mode, lever) for lever in NUDGED)) for mode in MODES}
    gain = _gain(nudges, [each for each in trials if each.room in held_out])
    return Policy(version, {m: n for m, n in nudges.items() if n}, len(trials), len(held_out), gain)


def _step(trials: Sequence[Trial], mode: Mode, lever: str) -> Step:
    """A step that clearly helps in this mode; or clearly helps overall, and seems to here."""

    def effect(among: Sequence[Trial], step: Step) -> Interval:
        still, moved = (
            [t.rating for t in among if getattr(t.nudge, lever) == s] for s in (0, step)
        )
        return difference(still, moved, _RISK)

    own = [each for each in trials if each.mode == mode]
    effects = {step: effect(own, step) for step in STEPS if step}
    helpful = [
        step
        for step, seen in effects.items()
        if seen.sign > 0 or (seen.mean > 0 and effect(trials, step).sign > 0)
    ]
    return max(helpful, key=lambda step: effects[step].mean, default=0)


def _gain(nudges: Mapping[Mode, Nudge], trials: Sequence[Trial]) -> Interval:
    """Estimates the gain by inverse propensity. A room's turns are alike, so it is one unit."""
    usual = fmean(each.rating for each in trials)
    by_room: defaultdict[str, list[float]] = defaultdict(list)
    for trial in trials:
        steps = [(getattr(trial.nudge, each), getattr(nudges[trial.mode], each)) for each in NUDGED]
        weight = sum((drawn == wanted) - (drawn == 0) for drawn, wanted in steps)
        by_room[trial.room].append((trial.rating - usual) * len(STEPS) * weight)
    return mean_of([fmean(gains) for gains in by_room.values()])
