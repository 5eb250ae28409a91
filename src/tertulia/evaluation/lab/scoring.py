"""Scores, and the rule that keeps a change."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from tertulia.evaluation.lab.families import FAMILIES
from tertulia.evaluation.lab.tasks import Task
from tertulia.stats import Interval, mean_of

EFFICIENCY, _WEIGHT_OF_EFFICIENCY = "efficiency", 0.10
# A task may use this much and still be fully efficient.
_TOKENS_ALLOWED, _CALLS_ALLOWED = 1200, 2
# In points. If a model never varies, even a trivial change would look significant.
LEAST_GAIN, _LEAST_FALL = 1, 5
# Two-sided, so a change with no effect passes one time in twenty.
_RISK = 0.1
MOST_UNSCORED = 0.1
_NEED_AFTER_AN_ATTEMPT, _ATTEMPTS_REMEMBERED = 0.6, 3


@dataclass(frozen=True)
class Result:
    task: Task
    reply: str
    score: float
    why: str = ""
    # Tokens and calls. They count only where the lab chooses the memory and the tools.
    used: tuple[float, float] | None = None

    @property
    def efficiency(self) -> float:
        tokens, calls = self.used or (0, 0)
        shares = (tokens / _TOKENS_ALLOWED, calls / _CALLS_ALLOWED)
        return 100 * fmean(1 / max(1, each) for each in shares)

    @property
    def perfected(self) -> "Result":
        return replace(self, score=100, used=self.used and (0, 0))


@dataclass(frozen=True)
class Judging:
    model: str
    # How many replies the person marked, and in what percentage of pairs the judge agreed.
    marks: int = 0
    agreement: int | None = None

    @property
    def summary(self) -> str:
        if self.agreement is None:
            return f"The judge, {self.model}, is unchecked. To check it, give marks.csv."
        return (
            f"The judge, {self.model}, agrees with your {self.marks} marks on which of two replies "
            f"is better {self.agreement}% of the time, where chance is 50%."
        )


@dataclass(frozen=True)
class Scores:
    model: str
    scores: dict[str, float]
    capability: float
    tasks: int
    # The model refused these, or gave nothing. They count neither way.
    unscored: int = 0
    judge: Judging | None = None


@dataclass(frozen=True)
class Ruling:
    keeps: bool
    why: str
    gain: Interval | None = None


def scores_of(
    model: str, results: Sequence[Result], unscored: int = 0, judge: Judging | None = None
) -> Scores:
    weights = _weights(results)
    scores = {f: fmean(r.score for r in results if r.task.family == f) for f in weights}
    if _share_of_efficiency(results):
        scores[EFFICIENCY] = fmean(each.efficiency for each in results)
    capability = round(fmean(_contributions(results)), 1)
    rounded = {family: round(score, 1) for family, score in scores.items()}
    return Scores(model, rounded, capability, len(results), unscored, judge)


def rule_on(before: Sequence[Result], after: Sequence[Result]) -> Ruling:
    """Decides whether to keep a change, from results on the same tasks in the same order."""
    pairs = list(zip(before, after, strict=True))
    gains = [b - a for a, b in zip(_contributions(before), _contributions(after), strict=True)]
    gain = mean_of(gains, _RISK)
    changes = {
        family: [new.score - old.score for old, new in pairs if old.task.family == family]
        for family in _weights(before)
    } | {EFFICIENCY: [new.efficiency - old.efficiency for old, new in pairs]}
    moved = f"Capability moved by {gain.worded('+.1f')}"
    for family, each in changes.items():
        change, lost = mean_of(each), -sum(each) / 100
        # A small family has no useful interval, so there the count decides.
        has_collapsed = lost >= min(3, max(2, len(each))) and 3 * lost >= len(each)
        if has_collapsed or (change.sign < 0 and change.mean < -_LEAST_FALL):
            return Ruling(False, f"{moved}, and {family} fell by {-change.mean:.0f}.", gain)
    if gain.sign > 0 and gain.mean >= LEAST_GAIN:
        return Ruling(True, f"{moved}, and no family clearly fell.", gain)
    return Ruling(False, f"{moved}, which is no clear gain.", gain)


def needs(development: Mapping[str, float], attempts: Sequence[str]) -> dict[str, float]:
    """How much each family needs improving, the greatest need first."""
    recent = Counter(attempts[-_ATTEMPTS_REMEMBERED:])
    need = {f: (100 - s) * _NEED_AFTER_AN_ATTEMPT ** recent[f] for f, s in development.items()}
    return dict(sorted(need.items(), key=lambda each: -each[1]))


def _share_of_efficiency(results: Sequence[Result]) -> float:
    return _WEIGHT_OF_EFFICIENCY if results[0].used else 0


def _weights(results: Sequence[Result]) -> dict[str, float]:
    families = dict.fromkeys(each.task.family for each in results)
    is_built_in = families.keys() == FAMILIES.keys()
    shares = {family: FAMILIES[family][1] if is_built_in else 1 for family in families}
    scale = (1 - _share_of_efficiency(results)) / sum(shares.values())
    return {family: share * scale for family, share in shares.items()}


def _contributions(results: Sequence[Result]) -> list[float]:
    """Each result's weighted score, scaled so that their mean is the capability."""
    weights, sizes = _weights(results), Counter(each.task.family for each in results)
    return [
        each.score * weights[family] * len(results) / sizes[family]
        + each.efficiency * _share_of_efficiency(results)
        for each in results
        for family in [each.task.family]
    ]
