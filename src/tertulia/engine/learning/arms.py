"""One side of a comparison: the settings in which it differs, written as NAME=VALUE."""

from collections.abc import Sequence
from typing import Any, get_args

from tertulia.errors import InputError
from tertulia.room import limits
from tertulia.room.settings import Attendance, ProducerName, WriterName
from tertulia.room.staging import DIALS

Arm = dict[str, Any]

_SWITCH = {"on": True, "off": False}
# Setting -> the value that each word stands for. A setting with no words takes any text.
_CHOICES: dict[str, dict[str, object]] = {
    "producer": {each: each for each in get_args(ProducerName)},
    "writer": {each: each for each in get_args(WriterName)},
    "attendance": {each: each for each in get_args(Attendance)},
    **{dial: {level: level for level in (*"01234", "auto")} for dial in DIALS},
    "assistant": {"on": True},
    "ground": dict(_SWITCH),
    "echo_check": dict(_SWITCH),
    "best_of": {str(tries): tries for tries in range(1, limits.PUNCH_TRIES + 1)},
    "model": {},
    "producer_model": {},
    "prompts": {},
}


def read_arm(words: Sequence[str]) -> Arm:
    """Parses NAME=VALUE words, a producer's bare name, or "assistant" for no panel."""
    arm: Arm = {}
    for word in filter(None, (each.strip() for given in words for each in given.split(","))):
        name, is_named, value = (part.strip() for part in word.partition("="))
        if not is_named and name in _CHOICES["producer"]:
            name, value = "producer", name
        elif word == "assistant":
            value = "on"
        if (choices := _CHOICES.get(name := name.replace("-", "_"))) is None or not value:
            names = ", ".join(_CHOICES).replace("_", "-")
            raise InputError(f"“{word}” is not a setting. Write NAME=VALUE, with one of: {names}.")
        if choices and value not in choices:
            raise InputError(f"{name} cannot be “{value}”. Choose from {', '.join(choices)}.")
        arm[name] = choices.get(value, value)
    if "assistant" in arm and arm.keys() - {"assistant", "model", "prompts"}:
        raise InputError("The assistant has no panel, so of the settings it takes only a model.")
    return arm


def worded(arm: Arm) -> str:
    if "assistant" in arm:
        return "one plain assistant" + (f" on {arm['model']}" if "model" in arm else "")
    words = {name: _word_for(name, value) for name, value in arm.items()}
    return (
        ", ".join(f"{name.replace('_', '-')}={word}" for name, word in words.items()) or "as it is"
    )


def _word_for(name: str, value: object) -> object:
    return next((word for word, each in _CHOICES.get(name, {}).items() if each == value), value)
