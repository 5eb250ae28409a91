"""Asks a model about turns. It is told nothing of the settings that made them."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tertulia.errors import TertuliaError
from tertulia.exchange.transcripts.message import Message
from tertulia.fence.forms import Malformed, read_object, without_thoughts
from tertulia.models.base import LASTING_FAULTS, Finish, Model, ModelError, Request
from tertulia.models.caller import Caller, Collector
from tertulia.prompts.templates import render
from tertulia.studies.judging.axes import axes
from tertulia.text.length import clipped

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
        """The chance that `b` is the better, over both orders."""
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
        # A small model cannot fill in a form, and its calls are free.
        if len(claims) == 1 or (await self._caller.prepare(self._model)).small:
            return {
                name: await self._choice(
                    await self._request(context, {"turn": turn}, {name: claim}), _SCORES
                )
                for name, claim in claims.items()
            }
        request = replace(await self._request(context, {"turn": turn}, claims), reply_tokens=400)
        await self._call(request, reply := Collector())
        try:
            given = read_object(reply.text)
            return {name: _SCORES[str(given[name]).removesuffix(".0")] for name in claims}
        except (Malformed, KeyError):
            raise NoVerdict(f"{self._model.spec} did not score every axis from 1 to 5.") from None

    async def _call(self, request: Request, reply: Collector) -> Finish | None:
        try:
            return await self._caller.call(self._model, request, reply)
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
        return Request(render("judge", "en"), (shown,), task, 16, copies=True, is_form=True)

    async def _choice(self, request: Request, values: Mapping[str, float]) -> float:
        """The mean of the values by their odds; with no odds, that of the one given."""
        asked = replace(request, wants_odds=True, grammar=f"root ::= [{''.join(values)}]")
        finish = await self._call(asked, reply := Collector())
        odds = (
            [(token.strip(), math.exp(min(0, each))) for token, each in finish.odds]
            if finish
            else []
        )
        mass = sum(chance for token, chance in odds if token in values)
        if mass >= _LEAST_MASS:
            return sum(values.get(token, 0) * chance for token, chance in odds) / mass
        said = re.sub(r"(?i)\btie\b", "T", without_thoughts(reply.text))
        if found := re.match(rf"\W*(?:(?i:turn|answer|score)\W+)*([{''.join(values)}])\b", said):
            return values[found[1]]
        raise NoVerdict(f"{self._model.spec} did not answer with one of {', '.join(values)}.")
