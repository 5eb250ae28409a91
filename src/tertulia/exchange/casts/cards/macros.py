"""Expands a card's macros. `{{user}}` stays, as it is known only in a room."""

import re
from random import Random

from tertulia.room.cast import USER

_NAMES = re.compile(r"\{\{ *(char|user) *\}\}|<(bot|char|user)>", re.I)
_MACRO = re.compile(
    r"\{\{ *(//|comment:|hidden_key:|random::?|pick::?|roll:|reverse:|original|trim|newline)"
    r"((?:[^{}]|\{\{ *(?:char|user) *\}\}){0,2000})\}\}",
    re.I,
)


def expanded(text: str, name: str) -> str:
    rng = Random(ascii(text))
    text = _MACRO.sub(lambda found: _value(found[1].lower(), found[2], rng), text)
    # By a function, so that a backslash in the name is no escape.
    return _NAMES.sub(lambda found: USER if "user" in found[0].lower() else name, text)


def _value(macro: str, argument: str, rng: Random) -> str:
    if macro.startswith(("random", "pick")):
        choices = re.split("::" if "::" in argument else r"(?<!\\),", argument)
        return rng.choice(choices).replace("\\,", ",").strip()
    if macro == "roll:" and (
        dice := re.fullmatch(r" *(?:(\d?\d)?d)?([1-9]\d{0,5}) *", argument, re.I)
    ):
        return str(sum(rng.randint(1, int(dice[2])) for _ in range(int(dice[1] or 1))))
    return {"reverse:": argument[::-1], "newline": "\n"}.get(macro, "")
