"""Asks one founder for one thing: an answer, one repair if it is malformed, and its record."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from pydantic_core import from_json

from tertulia.errors import TertuliaError
from tertulia.formats.council.forms import read_form, schema_for
from tertulia.formats.council.founder_prompt import FounderPrompt
from tertulia.formats.council.rules import Ask, order_shown
from tertulia.formats.council.verdict import decision
from tertulia.models.ask import Answer, Malformed, ask
from tertulia.models.base import Collector, Fault, Model, ModelError, Traits
from tertulia.models.caller import Caller, OverBudget
from tertulia.models.request import Request
from tertulia.prompts import render
from tertulia.replies.documents import TITLE_CHARACTERS, read_untagged
from tertulia.replies.fence.recitals import recites
from tertulia.replies.prompt import Cue, Prompt
from tertulia.replies.prompter import Prompter
from tertulia.room.council import Council
from tertulia.room.council_events import MALFORMED, Implementation, Output, Submitted, Work
from tertulia.room.events import ArtifactWritten
from tertulia.room.signals import Draft
from tertulia.room.state import RoomState
from tertulia.text.printable import printable
from tertulia.text.sentences import dotted_endings
from tertulia.text.thoughts import without_thoughts

_DRAFT_STEP = 40


async def hand_in(
    prompter: Prompter, room: RoomState, council: Council, step: Ask, caller: Caller
) -> None:
    task = _Task(prompter, room, council, step, caller)
    fault = why = ""
    try:
        await task.run(prompter.get_model(task.founder_prompt.persona.model or room.settings.model))
    except (OverBudget, asyncio.CancelledError):
        if task.outputs:
            cut_short = (None, tuple(task.outputs), "stopped", "It was stopped before its repair.")
            caller.log(Submitted(council.number, step.founder, step.round, *cut_short))
        raise
    except TertuliaError as error:
        fault, why = error.fault if isinstance(error, ModelError) else Fault.SETUP, str(error)
    outputs = tuple(task.outputs)
    if task.work is None and not fault:
        fault = MALFORMED
        why = f"{outputs[-1].model} gave no valid {step.round} in two tries: {outputs[-1].problem}."
    for notice in task.founder_prompt.notices:
        caller.log(notice)
    if isinstance(task.work, Implementation) and (decided := decision(council)):
        number, title = task.work.artifact, decided.title[:TITLE_CHARACTERS]
        version = len(room.artifacts.get(number, ())) + 1
        caller.log(ArtifactWritten(number, version, step.founder, title, task.work.text))
    caller.log(Submitted(council.number, step.founder, step.round, task.work, outputs, fault, why))


def document_in(answer: str) -> str:
    drafts = read_untagged(without_thoughts(answer).strip()).drafts
    return drafts[0].markdown if drafts else ""


class _Task:
    def __init__(
        self, prompter: Prompter, room: RoomState, council: Council, step: Ask, caller: Caller
    ) -> None:
        self._prompter, self._room, self._council = prompter, room, council
        self._step, self._caller = step, caller
        self.founder_prompt = FounderPrompt(room, council, step, prompter.evidence)
        self.outputs: list[Output] = []
        self.work: Work | None = None
        self._order = order_shown(council, step.founder) if step.round == "ballot" else []

    async def run(self, model: Model) -> None:
        async def compose(traits: Traits, again: bool) -> Cue:
            return await self.founder_prompt.cue(traits, self._caller.show)

        async def perform(prompt: Prompt, traits: Traits) -> None:
            def keep(answer: Answer, problem: str) -> None:
                call = self._caller.calls[-1]
                used = (call.input_tokens, call.output_tokens, call.cost, answer.seconds)
                self.outputs.append(Output(answer.text, model.spec, *used, problem))

            founder, name = self._step.founder, self._council.names[self._step.founder]
            request = self._prompter.sent[founder] = self._request(prompt.request, traits)
            with suppress(Malformed):
                self.work = await ask(
                    *(self._caller, model, request),
                    schema_for(self._step.round, self._council.call.rule),
                    self._read,
                    persona=founder,
                    listener=_DraftListener(
                        lambda text: self._caller.show(Draft(founder, name, text))
                    ),
                    on_answer=keep,
                )

        persona, is_proposal = self.founder_prompt.persona, self._step.round == "proposal"
        if self._step.round == "ballot":
            # A critic's own tools could search the talk for who wrote what.
            persona = replace(persona, tools=())
        build = self.founder_prompt.build
        await self._prompter.work(
            self._room, model, self._caller, compose, perform, build, persona, may_act=is_proposal
        )

    def _request(self, built: Request, traits: Traits) -> Request:
        wanted, call = self._step.round, self._council.call
        request = replace(built, seed=built.seed + [*self._council.names].index(self._step.founder))
        if wanted == "implementation":
            return replace(request, opening="# " * traits.small)
        grammar = render(
            "council_form",
            "small",
            round=wanted,
            places=len(self._order),
            criteria=call.rule.criteria,
            endings=dotted_endings(call.text),
        )
        return replace(request, grammar=grammar, copies=wanted in ("proposal", "revision"))

    def _read(self, answer: Answer) -> Work:
        text = answer.text
        # A second try is accepted anyway, as losing the founder would be worse.
        if not self.outputs and recites(text, self.founder_prompt.persona.profile):
            raise Malformed("it quotes your private standpoint")
        if self._step.round != "implementation":
            return read_form(self._step.round, text, self._council.call.rule, self._order)
        document = document_in(text)
        if answer.finish.hit_cap or not document.strip("# \n"):
            raise Malformed("it holds no document")
        earlier = [work.artifact for _, work in self._council.works(Implementation)]
        return Implementation(document, max(earlier or [max(self._room.artifacts, default=0) + 1]))


class _DraftListener(Collector):
    """Shows the words of a form as they come, without its punctuation."""

    def __init__(self, show: Callable[[str], None]) -> None:
        super().__init__()
        self._show, self._shown = show, 0

    def begin(self) -> None:
        super().begin()
        self._shown = 0
        self._show("")

    async def hear(self, text: str) -> bool:
        await super().hear(text)
        if len(self.text) - self._shown >= _DRAFT_STEP + self._shown // 50:
            self._shown, spoken = len(self.text), without_thoughts(self.text)
            if start := re.match(r"[^{]{0,200}(?=\{\s*\")", spoken):
                with suppress(ValueError):
                    form = from_json(spoken[start.end() :], allow_partial="trailing-strings")
                    self._show(printable("\n\n".join(_words(form))))
            else:
                self._show(spoken)
        return True


def _words(value: object) -> list[str]:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [value] if isinstance(value, str) else [each for part in parts for each in _words(part)]
