"""Tests a judge before it is used, on pairs with a known better side and on identical pairs."""

from contextlib import suppress
from dataclasses import dataclass

from tertulia.evaluation.judging.axes import axes
from tertulia.evaluation.judging.judge import Judge, NoVerdict
from tertulia.models.base import Model
from tertulia.models.budget import Budget
from tertulia.models.caller import Caller
from tertulia.room.signals import Progress
from tertulia.store.notes import Notes
from tertulia.store.store import Store

_TO_PASS = 0.8
_IDENTICAL_PAIRS = 5
# A chance must be this far from even to be a preference, and two scores this far apart to differ.
_LEAN, _SCORE_GAP = 0.1, 0.25
_LEAN_ALLOWED = 0.25


@dataclass(frozen=True)
class Mark:
    chose_better: bool = False
    scored_higher: bool = False
    saw_tie: bool = False


@dataclass(frozen=True)
class Exam:
    judge: str
    planted: int
    chose_better: int
    scored_higher: int
    identical: int
    saw_tie: int

    @property
    def can_compare(self) -> bool:
        is_even = self.saw_tie >= _TO_PASS * self.identical
        return is_even and self.chose_better >= _TO_PASS * self.planted

    @property
    def can_score(self) -> bool:
        return self.scored_higher >= _TO_PASS * self.planted

    @property
    def summary(self) -> str:
        verdict = {
            (True, True): "passed its test",
            (True, False): "is unreliable at scoring, so its scores are not shown",
            (False, True): "is unreliable at comparing, so its win rate is not shown",
            (False, False): "is unreliable, so nothing that it says is shown",
        }[self.can_compare, self.can_score]
        return (
            f"The judge, {self.judge}, {verdict}. Of {self.planted} planted pairs it chose the "
            f"better turn in {self.chose_better} and scored it higher in {self.scored_higher}. "
            f"Of {self.identical} identical pairs it called {self.saw_tie} even."
        )


async def examine(model: Model, store: Store, budget: Budget) -> Exam:
    """Tests a judge. Marks are stored, so a model answers each question only once."""
    marks, identical = Notes(store, "mark", Mark), [*axes()][:_IDENTICAL_PAIRS]
    prefix = f"{model.spec} "

    async def test_on(name: str, caller: Caller) -> None:
        caller.show(Progress(f"Testing the judge: {[*axes()].index(name) + 1} of {len(axes())}"))
        judge, axis = Judge(model, caller), axes()[name]
        context, chose, scored, tie = f"User: {axis.asked}", False, False, False
        readable = 0
        with suppress(NoVerdict):
            chose = await judge.compare(context, axis.worse, axis.better) >= 0.5 + _LEAN
            if name in identical:
                lean = await judge.prefers_first(context, axis.better, axis.better) - 0.5
                tie = abs(lean) <= _LEAN_ALLOWED
            readable += 1
        with suppress(NoVerdict):
            better = await judge.scores(context, axis.better, [name])
            worse = await judge.scores(context, axis.worse, [name])
            scored = better[name] - worse[name] >= _SCORE_GAP
            readable += 1
        known[prefix + name] = mark = Mark(chose, scored, tie)
        # An unreadable answer may be due to a setting that can be fixed, so it is not stored.
        if readable == 2:
            await marks.put(prefix + name, mark)

    known = await marks.all(prefix)
    await budget.each([name for name in axes() if prefix + name not in known], test_on)
    given = known.values()
    return Exam(
        model.spec,
        len(given),
        sum(mark.chose_better for mark in given),
        sum(mark.scored_higher for mark in given),
        len(identical),
        sum(mark.saw_tie for mark in given),
    )
