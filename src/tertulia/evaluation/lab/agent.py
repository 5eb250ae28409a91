"""Runs the lab's agent, with its memory, its tools and its final ANSWER line."""

from collections.abc import Callable
from dataclasses import replace

from tertulia.evaluation.lab.entity import Entity
from tertulia.evaluation.lab.tasks import answer_in
from tertulia.models.base import Collector, Fault, Model, ModelError
from tertulia.models.caller import Caller
from tertulia.models.request import Request
from tertulia.prompts import render
from tertulia.text.thoughts import without_thoughts
from tertulia.tools.memory import Memory
from tertulia.tools.toolbox import Toolbox, Use

_REPLY_TOKENS, _SMALL_REPLY_TOKENS = 2000, 200
_NOTE_CHARACTERS = 2000


class Agent:
    def __init__(
        self, entity: Entity, memory: Memory, model: Model, caller: Caller, seed: int = 0
    ) -> None:
        self._entity, self._memory, self._seed = entity, memory, seed
        self._model, self._caller = model, caller

    async def notes_on(self, message: str) -> str:
        """What is to be remembered of a message, which may be nothing."""
        if self._entity.settings["memory.write"] == "extract":
            request = await self._request(render("extract", "en"), message)
            message = await self._said(request)
        return "" if message.strip(" .\n") == "NONE" else message.strip()[:_NOTE_CHARACTERS]

    async def reply(self, message: str, watch: Callable[[Use], None] = lambda use: None) -> str:
        settings, memory = self._entity.settings, self._memory
        most, is_hybrid = settings["memory.topK"], settings["memory.retrieval"] == "hybrid"
        notes = memory.hybrid(message, most) if is_hybrid else memory.newest(most)
        cue = render("agent", "en", notes=notes, message=message)
        request = await self._request(self._entity.prompt, cue)
        tools = Toolbox(self._entity.tools, memory, watch).offer(settings["maxToolCalls"], message)
        finish = await self._caller.call(
            self._model, replace(request, tools=tools), reply := Collector()
        )
        said = without_thoughts(reply.text).strip()
        # A small model rambles to its cap, which is its own fault. A large one was still thinking.
        is_cut = finish and finish.hit_cap and request.reply_tokens > _SMALL_REPLY_TOKENS
        if not said or (is_cut and answer_in(said) is None):
            raise ModelError(Fault.EMPTY, f"{self._model.spec} gave no reply, or ran out of room.")
        if answer_in(said) is None and settings["formatRepair"]:
            again = f"{cue}\n\n{render('agent_repair', 'en', said=said)}"
            line = await self._said(replace(request, cue=again, opening="ANSWER:"))
            said += "\nANSWER: " + (answer_in(line) or line.strip().partition("\n")[0])
        return said

    async def _request(self, system: str, cue: str) -> Request:
        traits = await self._caller.prepare(self._model)
        tokens = _SMALL_REPLY_TOKENS if traits.small else min(_REPLY_TOKENS, traits.window // 4)
        temperature = self._entity.settings["temperature"]
        return Request(
            system,
            (),
            cue,
            tokens,
            self._seed,
            copies=True,
            must_finish=True,
            temperature=temperature,
        )

    async def _said(self, request: Request) -> str:
        await self._caller.call(self._model, request, reply := Collector())
        return without_thoughts(reply.text)
