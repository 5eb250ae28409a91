"""Intervals, and how often they cry wolf."""

import random

import pytest

from tertulia.evaluation.ab.study import Pair, Side, Study
from tertulia.evaluation.ab.table import NO_DIFFERENCE, rows_of, verdict
from tertulia.evaluation.judging.exam import Exam
from tertulia.exchange.transcripts.message import Message
from tertulia.stats import difference, mean_of, t_quantile

STUDY = Study("s", ({}, {}), "secret", Exam("judge", 10, 10, 10, 5, 5))


@pytest.mark.parametrize(("freedom", "t"), [(1, 12.706), (2, 4.303), (5, 2.571), (30, 2.042)])
def test_students_table(freedom, t):
    assert t_quantile(0.95, freedom) == pytest.approx(t, abs=0.001)


def test_a_handful_is_too_few_however_it_falls():
    assert mean_of([1] * 5).sign == difference([0] * 5, [1] * 50).sign == 0
    assert mean_of([1] * 6).sign == difference([0] * 6, [1] * 6).sign == 1


def simulated(seed, stretch):
    rng = random.Random(seed)

    def side(usual):
        lengths = [usual * rng.lognormvariate(0, 0.3) for _ in range(rng.randint(2, 3))]
        replies = [Message(str(n), "x" * int(each)) for n, each in enumerate(lengths)]
        scores = {axis: rng.randint(1, 5) for axis in ("concision", "voice")}
        return Side(replies, rng.random() ** 3, scores=scores)

    turns = [rng.uniform(80, 600) for _ in range(38)]
    pairs = [Pair([], None, (side(n), side(n * stretch)), rng.random()) for n in turns]
    return verdict(rows_of(STUDY, pairs))


def test_identical_arms_show_no_difference_and_a_planted_one_is_found():
    assert sum(simulated(seed, 1) == NO_DIFFERENCE for seed in range(100)) >= 90
    assert sum("longest bubble is lower in B" in simulated(s, 0.7) for s in range(100)) >= 90
