"""Drafts a cast from a description, as TOML for the user to edit."""

import re
from functools import partial
from typing import Annotated

import tomlkit
from pydantic import BeforeValidator, Field, StringConstraints, create_model

from tertulia.errors import TertuliaError
from tertulia.models.ask import Answer, Malformed, ask, read_json
from tertulia.models.base import Model, ModelError
from tertulia.models.caller import Caller
from tertulia.models.request import Form, Request
from tertulia.prompts import render
from tertulia.room import limits
from tertulia.room.cast import Style
from tertulia.room.signals import Notice, Progress
from tertulia.text.names import fold
from tertulia.text.thoughts import without_thoughts

_TOKENS_A_PERSONA = 500


def _as_list(value: object) -> list[object]:
    return list(filter(None, value if isinstance(value, list) else [value]))


_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
# A model is asked for three at most, and may give more.
_Texts = Annotated[list[_Text], BeforeValidator(_as_list), Field(json_schema_extra={"maxItems": 3})]


class _Persona(Form):
    name: _Text = Field(max_length=limits.NAME_CHARACTERS)
    card: _Text = Field(max_length=limits.CARD_CHARACTERS)
    profile: _Text
    positions: _Texts = Field([])
    red_lines: _Texts = Field([])


class _Personas(Form):
    personas: list[_Persona] = Field(min_length=1)


async def draft_cast(wish: str, size: int, style: Style, model: Model, caller: Caller) -> str:
    """Drafts a cast in as few calls as possible. What was drafted before a failure is kept."""
    traits = await caller.prepare(model)
    at_once = min(traits.items_an_answer, max(1, traits.window // 2 // _TOKENS_A_PERSONA))
    system = render("casting", "en", wish=wish, size=size, style=style)
    drafted: list[_Persona] = []
    while count := min(at_once, size - len(drafted)):
        caller.show(Progress(f"Drafting personas: {len(drafted)} of {size} are done."))
        cue = render("casting_next", "en", drafted=drafted, count=count)
        request = Request(system, (), cue, _TOKENS_A_PERSONA * count, len(drafted))
        personas = list[_Persona], Field(min_length=1, max_length=count)
        schema = create_model("Personas", __base__=Form, personas=personas)
        try:
            new = await ask(caller, model, request, schema, partial(_read, drafted), tries=3)
        except (Malformed, ModelError) as error:
            unusable = TertuliaError(f"{model.spec} drafted no usable persona. Try another model.")
            cause = error if isinstance(error, ModelError) else unusable
            if not drafted:
                raise cause from None
            caller.show(Notice(f"Only {len(drafted)} of {size} were drafted. {cause}"))
            break
        drafted += new[:count]
    return tomlkit.dumps({"style": style, "persona": [each.model_dump() for each in drafted]})


def _read(drafted: list[_Persona], answer: Answer) -> list[_Persona]:
    text = without_thoughts(answer.text)
    if not re.search(r"""personas["']\s*:""", text, re.I):
        # Models also give the bare list, or its one persona.
        text = re.sub(r"(?s)\{.*\}", r'{"personas": [\g<0>]}', text)
    new = read_json(text, _Personas).personas
    names = [fold(each.name) for each in (*drafted, *new)]
    if len(set(names)) < len(names):
        raise Malformed("two personas have the same name")
    if any(mark in name for name in names for mark in ":：@\n"):
        raise Malformed("a name must be only a name")
    return new
