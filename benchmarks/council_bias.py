"""A simulation: how often the best of five proposals wins, when critics are noisy and biased.

.venv/bin/python -m benchmarks.council_bias
"""

import random

from benchmarks.runs import print_table
from tertulia.formats.council.counting import Entrant, Mark, Poll, count
from tertulia.formats.council.criteria import DEFAULT_CRITERIA, read_criteria
from tertulia.formats.council.rules import order_for
from tertulia.room.council_events import Rule

LABELS = list("ABCDE")
COUNCILS = 4000
# In points on the scale of 1 to 10: the bonus for being read first, the mean bonus for being the
# critic's own, and the spread of how harsh critics are. Merit and noise each have a spread of 1.
CRITICS = {
    "Noise alone": (0, 0, 0),
    "Position": (1.5, 0, 0),
    "Self-favour": (0, 1.5, 0),
    "Position and self-favour": (1.5, 1.5, 0),
    "Both, and unequal harshness": (1.5, 1.5, 0.7),
    "Unequal harshness alone": (0, 0, 0.7),
}


def best_wins(seed, position, vanity, harshness, *, is_ours):
    rng = random.Random(seed)
    merit = {label: rng.gauss(6, 1) for label in LABELS}
    marks = []
    for critic in LABELS:
        order = order_for(LABELS, critic) if is_ours else LABELS
        own, mood = rng.uniform(0, 2 * vanity), rng.gauss(0, harshness)
        for label in LABELS:
            lead = position * (1 - order.index(label) / (len(LABELS) - 1) * 2) / 2
            seen = merit[label] + rng.gauss(0, 1) + lead + own * (label == critic) + mood
            given = [min(10, max(1, round(seen + rng.gauss(0, 0.5)))) for _ in range(3)]
            scores = {"feasibility": given[0], "impact": given[1], "risk": 11 - given[2]}
            marks.append(Mark(critic, label, scores))
    # With no author on record, the same code counts self-votes.
    entrants = [Entrant(label, label if is_ours else "", label) for label in LABELS]
    result = count(Rule(read_criteria(DEFAULT_CRITERIA), seed), Poll(entrants, marks))
    return result.winner.proposal == max(merit, key=merit.get)


def main():
    columns = {"Our rule": {}, "One order, with self-votes": {}}
    for column, is_ours in zip(columns.values(), (True, False), strict=True):
        for name, biases in CRITICS.items():
            wins = sum(best_wins(seed, *biases, is_ours=is_ours) for seed in range(COUNCILS))
            column[name] = f"{wins / COUNCILS:.1%}"
    print_table(columns)


if __name__ == "__main__":
    main()
