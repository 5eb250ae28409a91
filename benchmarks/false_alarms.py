"""How often an A/B or the lab sees a difference that is not there, in the tests' simulations.

.venv/bin/python -m benchmarks.false_alarms
"""

import random
from itertools import product

from tertulia.evaluation.ab.table import NO_DIFFERENCE
from tertulia.evaluation.lab import suites
from tertulia.evaluation.lab.scoring import rule_on
from tests.evaluation.lab.test_suites import results
from tests.evaluation.test_stats import simulated

SEEDS = range(100)


def kept(size, skill):
    rng, tasks = random.Random(1), suites.generated("hidden", "seed", size)

    def run():
        return results(lambda _: skill, rng, tasks=tasks)

    return sum(rule_on(run(), run()).keeps for _ in SEEDS)


if __name__ == "__main__":
    print("Identical arms, no difference:", sum(simulated(s, 1) == NO_DIFFERENCE for s in SEEDS))
    found = sum("longest bubble is lower in B" in simulated(seed, 0.7) for seed in SEEDS)
    print("Replies 30% shorter, found:", found)
    for size, skill in product(("quick", "standard"), (0.1, 0.5, 0.9)):
        print(f"No effect, kept ({size}, skill {skill}):", kept(size, skill))
