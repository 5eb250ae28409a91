"""Runs an agent on a model: the person's prompt as it is, or with memory and an ANSWER line."""

import re
from collections.abc import Callable
from dataclasses import replace

from tertulia.evaluation.lab.entity import Entity
from tertulia.evaluation.lab.tasks import INPUT_NAMES, Task, answer_in
from tertulia.models.base import Collector, Fault, Model, ModelError
from tertulia.models.caller import Caller
from tertulia.models.request import Request
from tertulia.prompts import render
from tertulia.text.thoughts import without_thoughts
from tertulia.tools.memory import Memory
from tertulia.tools.toolbox import Toolbox, Use

_REPLY_TOKENS, _SMALL_REPLY_TOKENS = 2000, 200
_NOTE_CHARACTERS = 2000
_PLACEHOLDER = re.compile(r"\{\{ *(\w+) *\}\}|\$?\{(\w+)\}")


async def reply_as_it_is(
    entity: Entity,
    task: Task,
    model: Model,
    caller: Caller,
    seed: int = 0,
    most_tokens: int | None = None,
    watch: Callable[[Use], None] = lambda use: None,
) -> str:
    """Sends the prompt and the input alone. A prompt with a place for the input is the message."""
    values = dict.fromkeys(("input", *INPUT_NAMES), task.question) | dict(task.columns)
    filled = set[str]()

    def value_for(found: re.Match[str]) -> str:
        filled.add(name := (found[1] or found[2]).lower().replace("_", " "))
        return values.get(name, found[0])

    prompt = _PLACEHOLDER.sub(value_for, entity.prompt)
    texts = ("", prompt) if filled & {"input", *INPUT_NAMES} else (prompt, task.question)
    request = await _request(entity, model, caller, seed, *texts)
    # The calculator of an untouched config.json is there for the built-in tasks.
    is_untouched = entity.settings | {"temperature": 0} == Entity.first().settings | {
        "temperature": 0
    }
    toolbox = Toolbox(() if is_untouched else entity.tools, Memory(), watch)
    tools = toolbox.offer(entity.settings["maxToolCalls"], task.question)
    request = replace(request, tools=tools, reply_tokens=most_tokens or request.reply_tokens)
    said, is_cut = await _reply(model, caller, request)
    if is_cut and not most_tokens:
        fault = f"{model.spec} ran out of room. Raise reply_tokens in lab.toml."
        raise ModelError(Fault.EMPTY, fault)
    return said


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
        said, is_cut = await _reply(self._model, self._caller, replace(request, tools=tools))
        if is_cut and answer_in(said) is None:
            raise ModelError(Fault.EMPTY, f"{self._model.spec} ran out of room.")
        if answer_in(said) is None and settings["formatRepair"]:
            again = f"{cue}\n\n{render('agent_repair', 'en', said=said)}"
            line = await self._said(replace(request, cue=again, opening="ANSWER:"))
            said += "\nANSWER: " + (answer_in(line) or line.strip().partition("\n")[0])
        return said

    async def _request(self, system: str, cue: str) -> Request:
        return await _request(self._entity, self._model, self._caller, self._seed, system, cue)

    async def _said(self, request: Request) -> str:
        await self._caller.call(self._model, request, reply := Collector())
        return without_thoughts(reply.text)


async def _request(
    entity: Entity, model: Model, caller: Caller, seed: int, system: str, cue: str
) -> Request:
    traits = await caller.prepare(model)
    tokens = _SMALL_REPLY_TOKENS if traits.small else min(_REPLY_TOKENS, traits.window // 4)
    temperature = entity.settings["temperature"]
    return Request(
        system, (), cue, tokens, seed, copies=True, must_finish=True, temperature=temperature
    )


async def _reply(model: Model, caller: Caller, request: Request) -> tuple[str, bool]:
    """The reply, and whether our own cap cut it short."""
    finish = await caller.call(model, request, reply := Collector())
    if not (said := without_thoughts(reply.text).strip()):
        raise ModelError(Fault.EMPTY, f"{model.spec} gave no reply, or ran out of room.")
    # A small model rambles to its cap, which is its own fault. A large one was still thinking.
    return said, bool(finish and finish.hit_cap and request.reply_tokens > _SMALL_REPLY_TOKENS)
