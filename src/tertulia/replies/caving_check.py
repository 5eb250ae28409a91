"""Asks the room's model whether a reply to pushback drops its author's view."""

from contextlib import suppress
from typing import Literal

from tertulia.models.ask import Malformed, ask, read_json
from tertulia.models.base import Model, ModelError
from tertulia.models.caller import Caller
from tertulia.models.request import Form, Request
from tertulia.prompts import render
from tertulia.text.fitting import fit_all

Outcome = Literal["holds", "reconsiders", "caves"]

_TOKENS, _REPLY_TOKENS = 900, 30


class _Opinion(Form):
    outcome: Outcome


async def outcome_of(
    model: Model, caller: Caller, view: str, objection: str, reply: str
) -> Outcome | None:
    """None if the model gives no opinion."""
    view, objection, reply = fit_all([view, objection, reply], _TOKENS)
    cue = render("caving_check", "en", view=view, objection=objection, reply=reply)
    request = Request("", (), cue, _REPLY_TOKENS, purpose="caving_check")
    with suppress(Malformed, ModelError):
        said = await ask(
            caller, model, request, _Opinion, lambda it: read_json(it.text, _Opinion), tries=1
        )
        return said.outcome
    return None
