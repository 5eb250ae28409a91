"""Whether a difference is more than chance: Student's intervals, at 95%."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, variance

# Fewer values can all fall on one side by chance, with no spread to show it.
FEWEST = 6


@dataclass(frozen=True)
class Interval:
    mean: float
    # None when there is too little to tell.
    low: float | None = None
    high: float | None = None

    @property
    def sign(self) -> int:
        """1 or -1 if the whole interval is above or below zero, and otherwise 0."""
        if self.low is None or self.high is None:
            return 0
        return (self.low > 0) - (self.high < 0)

    def worded(self, form: str) -> str:
        if self.low is None or self.high is None:
            return f"{self.mean:{form}} (too few to tell)"
        return f"{self.mean:{form}} ({self.low:{form}} to {self.high:{form}})"


def mean_of(values: Sequence[float], risk: float = 0.05) -> Interval:
    """The mean with its interval. If several things are tested, divide the `risk` among them."""
    if len(values) < FEWEST:
        return Interval(fmean(values or [0]))
    return _around(fmean(values), variance(values) / len(values), len(values) - 1, risk)


def difference(before: Sequence[float], after: Sequence[float], risk: float = 0.05) -> Interval:
    """The difference between two unpaired groups, with its interval by Welch's method."""
    gap = fmean(after) - fmean(before) if before and after else 0.0
    if min(len(before), len(after)) < FEWEST:
        return Interval(gap)
    parts = [(variance(group) / len(group), len(group) - 1) for group in (before, after)]
    total = sum(part for part, _ in parts)
    freedom = total**2 / sum(part**2 / n for part, n in parts) if total else 1
    return _around(gap, total, int(freedom), risk)


def _around(mean: float, squared_error: float, freedom: int, risk: float) -> Interval:
    reach = t_quantile(1 - risk, freedom) * math.sqrt(squared_error)
    return Interval(mean, mean - reach, mean + reach)


def t_quantile(within: float, freedom: int) -> float:
    """The t for which this share of the distribution lies between -t and t."""
    freedom, low, high = min(freedom, 300), 0.0, math.pi / 2
    for _ in range(40):
        angle = (low + high) / 2
        low, high = (angle, high) if _share_within(angle, freedom) < within else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _share_within(angle: float, freedom: int) -> float:
    """The share of Student's distribution within ±t: Abramowitz and Stegun, 26.7.3 and 26.7.4."""
    is_odd, cosine = freedom % 2, math.cos(angle)
    series, term = 0.0, cosine if is_odd else 1.0
    for power in range(is_odd, freedom - 1, 2):
        series += term
        term *= cosine**2 * (power + 1) / (power + 2)
    series *= math.sin(angle)
    return 2 / math.pi * (angle + series) if is_odd else series
