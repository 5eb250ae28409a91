"""Draws the development and hidden suites. No task can be in both."""

from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random
from typing import Literal

from tertulia.evaluation.lab.families import FAMILIES
from tertulia.evaluation.lab.tasks import Side, Task, digest

Size = Literal["quick", "standard", "thorough"]
# Tasks in each family.
SIZES: dict[Size, int] = {"quick": 6, "standard": 24, "thorough": 96}


def generated(side: Side, seed: str, size: Size) -> list[Task]:
    """Draws a suite. A task's hash decides its side, and a larger suite extends a smaller one."""
    tasks: dict[str, Task] = {}
    for family, (make, _) in FAMILIES.items():
        rng = Random(f"{seed} {side} {family}")
        for at in range(SIZES[size]):
            task = make(rng, at)
            while task.key in tasks or int(task.key, 16) % 2 != (side == "hidden"):
                task = make(rng, at)
            tasks[task.key] = task
    return list(tasks.values())


def dealt(cases: Sequence[Task], sides: Mapping[str, Side]) -> dict[str, Side]:
    """Assigns a third of each family to development. A case never changes sides."""
    known = dict(sides)
    counts = Counter((case.family, known[case.key]) for case in cases if case.key in known)
    for case in sorted(cases, key=lambda case: case.key):
        if case.key not in known:
            hidden, shown = (counts[case.family, side] for side in ("hidden", "development"))
            known[case.key] = "development" if hidden > 2 * shown else "hidden"
            counts[case.family, known[case.key]] += 1
    return known


def sampled(cases: Sequence[Task], seed: str, size: Size) -> list[Task]:
    """Samples as many cases as a built-in suite has, evenly from the families."""
    drawn = sorted(cases, key=lambda case: digest(seed, case.key))
    seen: Counter[str] = Counter()
    places = {}
    for case in drawn:
        places[case.key] = seen[case.family]
        seen[case.family] += 1
    return sorted(drawn, key=lambda case: places[case.key])[: SIZES[size] * len(FAMILIES)]
