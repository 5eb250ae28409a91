"""Asks a model about turns. It is told nothing of the settings that made them."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from pydantic import Field, create_model

from tertulia.errors import TertuliaError
from tertulia.evaluation.judging.axes import axes
from tertulia.exchange.transcripts.message import Message
from tertulia.models.ask import Answer, Malformed, ask, read_json
from tertulia.models.base import LASTING_FAULTS, Model, ModelError
from tertulia.models.caller import Caller
from tertulia.models.request import Form, Request
from tertulia.prompts import render
from tertulia.text.fitting import clipped
from tertulia.text.thoughts import without_thoughts

T = TypeVar("T")

_FIRST_IS_BETTER = {"A": 1.0, "B": 0.0, "T": 0.5}
_SCORES = {str(score): float(score) for score in range(1, 6)}
_MESSAGES_OF_CONTEXT = 6
# Below this, the first token was something else, such as a bracket, and its odds say nothing.
_LEAST_MASS = 0.3
_TAG = re.compile(r"<(?=/?(?:conversation|turn)\b)", re.I)


class NoVerdict(TertuliaError):
    """The judge answered, but not as it was asked to."""


def as_text(messages: Sequence[Message]) -> str:
    return "\n".join(f"{each.author}: {each.text}" for each in messages) or "(Nobody answers.)"


def as_context(messages: Sequence[Message]) -> str:
    latest = messages[-_MESSAGES_OF_CONTEXT:]
    return as_text([replace(each, text=clipped(each.text, 400)[0]) for each in latest])


class Judge:
    def __init__(self, model: Model, caller: Caller) -> None:
        self._model, self._caller = model, caller

    async def compare(self, context: str, a: str, b: str) -> float:
        """The probability that `b` is the better, averaged over both orders."""
        if a == b:
            return 0.5
        return (
            1 - await self.prefers_first(context, a, b) + await self.prefers_first(context, b, a)
        ) / 2

    async def prefers_first(self, context: str, first: str, second: str) -> float:
        request = await self._request(context, {"turn A": first, "turn B": second}, {})
        return await self._choice(request, _FIRST_IS_BETTER)

    async def scores(self, context: str, turn: str, names: Sequence[str]) -> dict[str, float]:
        claims = {name: axes()[name].claim for name in names}
        if min(len(claims), (await self._caller.prepare(self._model)).items_an_answer) == 1:
            return {
                name: await self._choice(
                    await self._request(context, {"turn": turn}, {name: claim}), _SCORES
                )
                for name, claim in claims.items()
            }
        request = replace(await self._request(context, {"turn": turn}, claims), reply_tokens=400)
        fields: dict[str, Any] = dict.fromkeys(claims, (int, Field(ge=1, le=5)))
        schema = create_model("Scores", __base__=Form, **fields)
        form = await self._ask(request, schema, lambda answer: read_json(answer.text, schema))
        return {name: float(score) for name, score in form}

    async def _ask(
        self, request: Request, schema: type[Form] | None, read: Callable[[Answer], T]
    ) -> T:
        try:
            return await ask(self._caller, self._model, request, schema, read)
        except Malformed as error:
            raise NoVerdict(f"{self._model.spec} gave no verdict, as {error}.") from None
        except ModelError as error:
            raise NoVerdict(str(error)) if error.fault in LASTING_FAULTS else error from None

    async def _request(
        self, context: str, turns: Mapping[str, str], claims: Mapping[str, str]
    ) -> Request:
        share = (await self._caller.prepare(self._model)).window // 4

        def fitted(text: str) -> str:
            return _TAG.sub("‹", clipped(text, share)[0])

        labelled = [(label, fitted(text)) for label, text in turns.items()]
        shown = render("judged", "en", context=fitted(context), turns=labelled) + "\n\n"
        task = render("judge_task", "en", claims=claims)
        return Request(render("judge", "en"), (shown,), task, 16, copies=True)

    async def _choice(self, request: Request, values: Mapping[str, float]) -> float:
        asked = replace(request, wants_odds=True, grammar=f"root ::= [{''.join(values)}]")
        return await self._ask(asked, None, partial(_value_of, values))


def _value_of(values: Mapping[str, float], answer: Answer) -> float:
    """The mean of the values, weighted by their odds; without odds, the value that was said."""
    odds = [(token.strip(), math.exp(min(0, each))) for token, each in answer.finish.odds]
    mass = sum(chance for token, chance in odds if token in values)
    if mass >= _LEAST_MASS:
        return sum(values.get(token, 0) * chance for token, chance in odds) / mass
    said = re.sub(r"(?i)\btie\b", "T", without_thoughts(answer.text))
    if found := re.match(rf"\W*(?:(?i:turn|answer|score)\W+)*([{''.join(values)}])\b", said):
        return values[found[1]]
    raise Malformed(f"it is not one of {', '.join(values)}")
