"""Drafts a cast from a description, a persona to a call, as TOML for the user to edit."""

import re

import tomlkit

from tertulia.errors import TertuliaError
from tertulia.fence.thoughts import ThoughtFilter
from tertulia.models.base import Model, Request
from tertulia.models.caller import Caller, Collector
from tertulia.prompts.templates import render
from tertulia.room import limits
from tertulia.room.cast import Style
from tertulia.room.signals import Progress
from tertulia.text.encoding import printable
from tertulia.text.names import fold

_TRIES = 3
_REPLY_TOKENS = 400
_FIELD = re.compile(
    r"^[\W\d]*(name|card|profile|position|red line)s?[ \d*]*[:：][ *]*(\S.*)", re.I | re.M
)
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
            await caller.call(model, request, reply := Collector())
            persona = _persona(ThoughtFilter().feed(reply.text)[0])
            if persona and all(fold(str(persona["name"])) != fold(str(p["name"])) for p in drafted):
                drafted.append(persona)
                break
    if not drafted:
        raise TertuliaError(f"{model.spec} drafted no usable persona. Try a stronger model.")
    if len(drafted) < size:
        caller.show(Progress(f"Only {len(drafted)} of {size} drafts were usable."))
    return tomlkit.dumps({"style": style, "persona": drafted})


def _persona(text: str) -> dict[str, object] | None:
    text = printable(text)
    fields = [(label.lower(), value.strip(" *")) for label, value in _FIELD.findall(text)]
    if fields and fields[0][0] != "name":
        # A model that was given "Name:" to start with does not repeat it.
        fields.insert(0, ("name", text.strip().partition("\n")[0].strip(" *")))
    values: dict[str, list[str]] = {}
    for label, value in fields:
        if label in _ONCE and label in values:
            break
        values.setdefault(label, []).append(value)
    name, card, profile = (values.get(label, [""])[0] for label in _ONCE)
    if not (0 < len(name) <= limits.NAME_CHARACTERS and 0 < len(card) <= limits.CARD_CHARACTERS):
        return None
    return {
        "name": " ".join(name.split()),
        "card": card,
        "profile": profile,
        "positions": values.get("position", []),
        "red_lines": values.get("red line", []),
    }
