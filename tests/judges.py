"""Scripted judges."""

import re

from tertulia.evaluation.judging.axes import axes


def is_judging(system):
    return system.startswith("You judge one turn")


def judging(merit):
    """A judge that goes by `merit(turn)`, from 1 to 5."""

    def answer(prompt):
        turns = [merit(t) for t in re.findall(r"<turn[ AB]*>\n(.*?)\n</turn", prompt, re.S)]
        if len(turns) == 2:
            return "T" if turns[0] == turns[1] else "AB"[turns[1] > turns[0]]
        if "JSON" not in prompt:
            return str(turns[0])
        return "{" + ", ".join(f'"{name}": {turns[0]}' for name in axes()) + "}"

    return answer


def _brevity(turn):
    if any(turn == axis.better for axis in axes().values()):
        return 5
    if any(turn == axis.worse for axis in axes().values()):
        return 1
    return 4 if len(turn) < 400 else 2


# It knows the planted pairs, and elsewhere likes a short turn.
sound = judging(_brevity)
by_length = judging(lambda turn: min(5, 1 + len(turn) // 50))


def first_always(prompt):
    return "A" if "<turn A>" in prompt else "4"
