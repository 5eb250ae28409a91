"""Drafts a cast from a description, a persona to a call, as TOML for the user to edit."""

import re

import tomlkit

from tertulia.errors import TertuliaError
from tertulia.fence.forms import spoken_lines
from tertulia.models.base import Model, ModelError, Request
from tertulia.models.caller import Caller, Collector
from tertulia.prompts.templates import render
from tertulia.room import limits
from tertulia.room.cast import Style
from tertulia.room.signals import Notice, Progress
from tertulia.text.encoding import printable
from tertulia.text.names import fold

_TRIES = 3
_REPLY_TOKENS = 400
_FIELD = re.compile(r"[\W\d]*(name|card|profile|position|red line)s?[ \d*]*[:：](.*)", re.I)
_PLAIN_NAME = re.compile(rf"\w[^:：@]{{0,{limits.NAME_CHARACTERS - 1}}}")
_ONCE = ("name", "card", "profile")


async def draft_cast(wish: str, size: int, style: Style, model: Model, caller: Caller) -> str:
    await caller.prepare(model)
    system = render("casting", "en", wish=wish, size=size, style=style)
    drafted: list[dict[str, object]] = []
    for number in range(1, size + 1):
        caller.show(Progress(f"Drafting persona {number} of {size}."))
        cue = render("casting_next", "en", drafted=drafted)
        for attempt in range(_TRIES):
            request = Request(system, (), cue, _REPLY_TOKENS, number * _TRIES + attempt, "Name:")
            try:
                await caller.call(model, request, reply := Collector())
            except ModelError as error:
                if not drafted:
                    raise
                caller.show(Notice(f"Only {len(drafted)} of {size} were drafted. {error}"))
                return _toml(style, drafted)
            persona = _persona(spoken_lines(reply.text))
            if persona and all(fold(str(persona["name"])) != fold(str(p["name"])) for p in drafted):
                drafted.append(persona)
                break
    if not drafted:
        raise TertuliaError(f"{model.spec} drafted no usable persona. Try a stronger model.")
    if len(drafted) < size:
        caller.show(Notice(f"Only {len(drafted)} of {size} drafts were usable."))
    return _toml(style, drafted)


def _toml(style: Style, drafted: list[dict[str, object]]) -> str:
    return tomlkit.dumps({"style": style, "persona": drafted})


def _persona(text: str) -> dict[str, object] | None:
    # What comes before the first label ends in the name, for a model that was given "Name:".
    values: dict[str, list[str]] = {"": []}
    label = ""
    for line in printable(text).split("\n"):
        if field := _FIELD.match(line):
            label, line = field[1].lower(), field[2]
            if (label in values and label in _ONCE) or (label == "name" and "card" in values):
                break
        elif values.get(label) and label and not line.lstrip().startswith(("-", "* ")):
            continue
        if value := line.strip(" *#-"):
            values.setdefault(label, []).append(value)
    values.setdefault("name", values[""][-1:] or [""])
    name, card, profile = (values.get(label, [""])[0] for label in _ONCE)
    if not (_PLAIN_NAME.fullmatch(name) and 0 < len(card) <= limits.CARD_CHARACTERS and profile):
        return None
    return {
        "name": " ".join(name.split()),
        "card": card,
        "profile": profile,
        "positions": values.get("position", []),
        "red_lines": values.get("red line", []),
    }
