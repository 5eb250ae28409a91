"""How a model calls a tool: by a tag in plain text, which every model and server can carry."""

import re
from dataclasses import replace

from tertulia.fence.forms import without_thoughts
from tertulia.models.base import Model, Request
from tertulia.models.caller import Caller, Collector
from tertulia.prompts.templates import render
from tertulia.text.length import clipped
from tertulia.tools.toolbox import MANUAL, Toolbox, Use

_CALL = re.compile(r"<tool\s+name=[\"']?(\w{1,40})[\"']?\s*>(.*?)</tool>", re.S)
_CALL_TOKENS = 400


class Consultation:
    def __init__(
        self, model: Model, caller: Caller, toolbox: Toolbox, most: int, persona: str | None = None
    ) -> None:
        self._model, self._caller, self._persona = model, caller, persona
        self._toolbox, self._most = toolbox, most if toolbox.names else 0
        self.uses: list[Use] = []
        self.hit_cap = False

    def informed(self, cue: str) -> str:
        """With the results so far before its last paragraph, which says how to answer."""
        matter, gap, order = cue.rpartition("\n\n")
        found = render("tool_results", "en", uses=self.uses) + "\n\n" if self.uses else ""
        return matter + gap + found + order

    async def gather(self, request: Request, message: str) -> None:
        """Only uses tools, in readiness for the request."""
        brief = min(request.reply_tokens, _CALL_TOKENS)
        await self._offer(
            replace(request, reply_tokens=brief, grammar=""), message, may_answer=False
        )

    async def answer(self, request: Request, message: str) -> str:
        """A small model cannot choose between a call and an answer, so it is asked for each."""
        is_small = (await self._caller.prepare(self._model)).small
        if (said := await self._offer(request, message, may_answer=not is_small)) is not None:
            return said
        return await self._ask(replace(request, cue=self.informed(request.cue)), Collector())

    async def _offer(self, request: Request, message: str, *, may_answer: bool) -> str | None:
        is_small = (await self._caller.prepare(self._model)).small
        tools = {name: MANUAL[name] for name in self._toolbox.names}
        edition, message = "small" if is_small else "en", clipped(message, _CALL_TOKENS)[0]
        offer = render("tools", edition, tools=tools, message=message, may_answer=may_answer)
        form = render("tools_form", "small", tools=tools) if is_small else ""
        while len(self.uses) < self._most:
            cue = self.informed(offer) if is_small else f"{self.informed(request.cue)}\n\n{offer}"
            asked = replace(request, cue=cue, opening="", grammar=form, copies=True)
            said = await self._ask(asked, _UntilCall())
            if not (call := _CALL.search(said)):
                return said if may_answer else None
            if any((use.tool, use.input) == (call[1], call[2].strip()) for use in self.uses):
                break
            self.uses.append(await self._toolbox.use(call[1], call[2]))
            # It would go on calling for as long as it is asked.
            if is_small and not self.uses[-1].result.startswith("Error"):
                break
        return None

    async def _ask(self, request: Request, reply: Collector) -> str:
        finish = await self._caller.call(
            self._model, replace(request, purpose="tools"), reply, self._persona
        )
        self.hit_cap = finish is not None and finish.hit_cap
        return without_thoughts(reply.text)


class _UntilCall(Collector):
    """What follows a call can only be a result that the model made up."""

    async def hear(self, text: str) -> bool:
        has_called = "</tool>" in self.text and _CALL.search(without_thoughts(self.text))
        return not has_called and await super().hear(text)
