"""Asks one founder for one thing: an answer, one repair if it is malformed, and its record."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from time import monotonic

from pydantic_core import from_json

from tertulia.errors import TertuliaError
from tertulia.fence.forms import Malformed, without_thoughts
from tertulia.fence.recitals import recites
from tertulia.formats.council.forms import read_form
from tertulia.formats.council.protocol import order_shown
from tertulia.formats.council.verdict import decision
from tertulia.formats.steps import Ask
from tertulia.models.base import Fault, Model, ModelError, Request, Traits
from tertulia.models.caller import Caller, Collector, OverBudget
from tertulia.prompts.templates import render
from tertulia.room.council import Council
from tertulia.room.deliberation import MALFORMED, Implementation, Output, Submitted, Work
from tertulia.room.events import ArtifactWritten
from tertulia.room.signals import Draft
from tertulia.room.state import RoomState
from tertulia.text.encoding import printable, unix_lines
from tertulia.text.sentences import dotted_endings
from tertulia.writers.briefing import Briefing, Cue
from tertulia.writers.council.dossier import Dossier
from tertulia.writers.desk import Desk
from tertulia.writers.manuscript import TITLE_CHARACTERS, read_untagged

_DRAFT_STEP = 40
_SEEDS_A_TRY = 1000


async def hand_in(
    desk: Desk, room: RoomState, ask: Ask, get_model: Callable[[str], Model], caller: Caller
) -> None:
    council = room.sitting
    assert council
    task = _Task(desk, room, council, ask, caller)
    fault = why = ""
    try:
        await task.run(get_model(task.dossier.persona.model or room.settings.model))
    except (OverBudget, asyncio.CancelledError):
        if task.outputs:
            cut_short = (None, tuple(task.outputs), "stopped", "It was stopped before its repair.")
            caller.log(Submitted(council.number, ask.founder, ask.round, *cut_short))
        raise
    except TertuliaError as error:
        fault, why = error.fault if isinstance(error, ModelError) else Fault.SETUP, str(error)
    outputs = tuple(task.outputs)
    if task.work is None and not fault:
        fault = MALFORMED
        why = f"{outputs[-1].model} gave no valid {ask.round} in two tries: {outputs[-1].problem}."
    for notice in task.dossier.notices:
        caller.log(notice)
    if isinstance(task.work, Implementation) and (decided := decision(council)):
        number, title = task.work.artifact, decided.title[:TITLE_CHARACTERS]
        version = len(room.artifacts.get(number, ())) + 1
        caller.log(ArtifactWritten(number, version, ask.founder, title, task.work.text))
    caller.log(
        Submitted(council.number, ask.founder, ask.round, task.work, outputs, fault, printable(why))
    )


def document_in(answer: str) -> str:
    papers = read_untagged(without_thoughts(answer).strip()).papers
    return papers[0].markdown if papers else ""


class _Task:
    def __init__(
        self, desk: Desk, room: RoomState, council: Council, ask: Ask, caller: Caller
    ) -> None:
        self._desk, self._room, self._council = desk, room, council
        self._ask, self._caller = ask, caller
        self.dossier = Dossier(room, council, ask, desk.evidence)
        self.outputs: list[Output] = []
        self.work: Work | None = None
        self._order = order_shown(council, ask.founder) if ask.round == "ballot" else []

    async def run(self, model: Model) -> None:
        async def compose(traits: Traits, again: bool) -> Cue:
            return await self.dossier.cue(traits, self._caller.show)

        async def perform(briefing: Briefing, traits: Traits) -> None:
            while self.work is None and len(self.outputs) < 2:
                await self._try(model, self._request(briefing.request, traits))

        # A critic's tools could search the talk for who wrote what.
        persona = None if self._ask.round == "ballot" else self.dossier.persona
        brief = self.dossier.brief
        await self._desk.work(self._room, model, self._caller, compose, perform, brief, persona)

    def _request(self, briefed: Request, traits: Traits) -> Request:
        ask, cue = self._ask, briefed.cue
        if self.outputs:
            cue += "\n\n" + render("repair", "en", problem=self.outputs[-1].problem)
        seat = [*self._council.names].index(ask.founder)
        seed = briefed.seed + seat + _SEEDS_A_TRY * len(self.outputs)
        if ask.round == "implementation":
            return replace(briefed, cue=cue, seed=seed, opening="# " * traits.small, is_form=True)
        # Only the embedded model keeps to a grammar, and a small one needs it.
        grammar = traits.small and render(
            "council_form",
            "small",
            round=ask.round,
            places=len(self._order),
            criteria=self._council.call.rule.criteria,
            endings=dotted_endings(self._council.call.text),
        )
        copies = ask.round in ("proposal", "revision")
        return replace(
            briefed, cue=cue, seed=seed, grammar=grammar or "", copies=copies, is_form=True
        )

    async def _try(self, model: Model, request: Request) -> None:
        founder, caller = self._ask.founder, self._caller
        self._desk.sent[founder] = request
        name = self._council.names[founder]
        reply, began = _Watched(lambda text: caller.show(Draft(founder, name, text))), monotonic()
        finish = await caller.call(model, request, reply, founder)
        text, problem = printable(unix_lines(request.opening + reply.text)), ""
        is_cut = finish is not None and finish.hit_cap
        try:
            self.work = self._read(text, is_cut=is_cut)
        except Malformed as error:
            problem = "it ran out of room before its end" if is_cut else str(error)
        call, seconds = caller.last_call, round(monotonic() - began, 2)
        assert call
        used = (call.input_tokens, call.output_tokens, call.cost, seconds)
        self.outputs.append(Output(text, model.spec, *used, problem))

    def _read(self, text: str, *, is_cut: bool) -> Work:
        # A second try stands: to lose the founder would be worse.
        if not self.outputs and recites(text, self.dossier.persona.profile):
            raise Malformed("it quotes your private standpoint")
        if self._ask.round != "implementation":
            return read_form(self._ask.round, text, self._council.call.rule, self._order)
        document = document_in(text)
        if is_cut or not document.strip("# \n"):
            raise Malformed("it holds no document")
        earlier = [work.artifact for _, work in self._council.works(Implementation)]
        return Implementation(document, max(earlier or [max(self._room.artifacts, default=0) + 1]))


class _Watched(Collector):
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
                self._show(printable(spoken))
        return True


def _words(value: object) -> list[str]:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [value] if isinstance(value, str) else [each for part in parts for each in _words(part)]
