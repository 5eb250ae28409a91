"""Puts a prompt to a persona's model, and tries again after an overflow or an empty reply."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace

from tertulia.errors import explain
from tertulia.material.recall.finder import Finder
from tertulia.material.recall.novelty import Novelty
from tertulia.models.base import Fault, Model, ModelError, ProgressSink, Traits
from tertulia.models.caller import Caller, OverBudget
from tertulia.models.deadlines import CALL_SECONDS, CALL_VARIABLE, seconds_in
from tertulia.models.request import Request, ToolOffer
from tertulia.prompts import render
from tertulia.replies.evidence import Evidence
from tertulia.replies.prompt import Cue, Prompt, PromptBuilder, edition_for
from tertulia.room.cast import Lore, Persona
from tertulia.room.events import Noticed, SeatFailed, ToolUsed, WindowLearned
from tertulia.room.signals import Draft
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.language import Language
from tertulia.text.length import estimate_tokens
from tertulia.tools.memory import Memory
from tertulia.tools.toolbox import Toolbox, Use

# The smallest window in common use, for a server that overflows and does not name its own.
_LIKELY_WINDOW = 4096
_LEAST_WINDOW = 1536
_MOST_PRIVATE_TOKENS = 3000
_MOST_TOOL_CALLS, _LINES_SEARCHED = 3, 2000

# Faults that every seat with the same key, or on the same model, would meet again.
# A key may be refused for one model and good for another.
_ACCOUNT_FAULTS = (Fault.NO_CREDIT,)
_MODEL_FAULTS = (Fault.BAD_KEY, Fault.UNKNOWN_MODEL, Fault.OVERDUE)


# Makes a cue from a model's traits, and from whether its last try was empty.
Compose = Callable[[Traits, bool], Awaitable[Cue]]
Build = Callable[[RoomState, Cue, Traits, int, ProgressSink], Awaitable[Prompt]]
Perform = Callable[[Prompt, Traits], Awaitable[None]]
_LINES_SCANNED, _CHARACTERS_SCANNED = 4, 8000
# The shortest wait, as a share of a call's time limit: 10 seconds by default.
_LEAST_WAIT = 1 / 30


class Prompter:
    """Builds and sends the prompts of one room's personas."""

    def __init__(self, finder: Finder, get_model: Callable[[str], Model]) -> None:
        self.finder, self.get_model = finder, get_model
        self.evidence = Evidence(finder)
        self._prompt_builder = PromptBuilder(self.evidence)
        self.note_deadline = NoteDeadline()
        self.sent: dict[str, Request] = {}

    async def speak(
        self, room: RoomState, slot: Slot, caller: Caller, write: Callable[[Model], Awaitable[None]]
    ) -> None:
        """Runs `write` on the persona's model. A failure is logged, and silences only that seat."""
        persona = room.cast.persona(slot.persona)
        spec = persona.model or room.settings.model
        if earlier := _failure_to_expect(room, spec):
            fault, message = earlier.fault, earlier.message
        else:
            caller.show(Draft(slot.persona, persona.card.name, ""))
            try:
                await write(self.get_model(spec))
                return
            except OverBudget:
                raise
            except Exception as error:
                fault = error.fault if isinstance(error, ModelError) else Fault.SETUP
                message = explain(error)
        caller.log(SeatFailed(slot.persona, persona.card.name, spec, fault, message))

    async def work(
        self,
        room: RoomState,
        model: Model,
        caller: Caller,
        compose: Compose,
        perform: Perform,
        build: Build | None = None,
        persona: Persona | None = None,
    ) -> None:
        """Composes, builds and performs a prompt, again after an overflow or an empty reply.

        Without `build`, the cue follows the transcript. A `persona` is offered its tools.
        """
        build = build or self._prompt_builder.build
        traits = await caller.prepare(model)
        if traits.english_only and room.language is not Language.ENGLISH:
            caller.log(Noticed(_english_only(model)))
        window = min(traits.window, room.windows.get(model.spec, traits.window))
        turn = room.turns[-1]
        faults: list[Fault] = []
        while True:
            fitted, again = replace(traits, window=window), Fault.EMPTY in faults
            seed = turn.seed + (len(turn.replies) + len(turn.withheld)) * 2 + again
            cue = await compose(fitted, again)
            prompt = await build(room, cue, fitted, seed, caller.show)
            try:
                if persona and persona.tools:
                    request = replace(prompt.request, tools=_tools_of(persona, room, caller))
                    prompt = replace(prompt, request=request)
                await perform(prompt, traits)
                break
            except ModelError as error:
                if error.fault in faults or error.fault not in (Fault.OVERFLOW, Fault.EMPTY):
                    raise
                faults.append(error.fault)
                if error.fault is Fault.OVERFLOW:
                    window = _smaller_window(prompt.request, error.window)
        if Fault.OVERFLOW in faults:
            caller.log(WindowLearned(model.spec, window))
        for notice in prompt.notices:
            caller.log(Noticed(notice))

    def novelty(self, room: RoomState, caller: Caller) -> Novelty:
        """The check for repetition. It compares only wording in a room read without an encoder.

        It does so in fiction too, where characters may each make one point in their own way.
        """
        by_wording = room.cast.style == "fiction" or room.turns[-1].producer in ("off", "rules")
        return Novelty(None if by_wording else self.finder.meaning, caller.show)

    async def seat(
        self, room: RoomState, persona: Persona, task: str, traits: Traits, caller: Caller
    ) -> str:
        """The part of a prompt that is for one persona alone, ending with its `task`."""
        edition, own = edition_for(room, traits), room.files_of(persona.card.id)
        tokens = min(_MOST_PRIVATE_TOKENS, traits.window // 8)
        files = await self.evidence.files(room, own, tokens, edition, caller.show)
        return render(
            "seat", edition, persona=in_scene(persona, room, tokens), directive=files.text + task
        )


def _failure_to_expect(room: RoomState, spec: str) -> SeatFailed | None:
    for failure in room.recent_failures:
        same_account = failure.model.partition(":")[0] == spec.partition(":")[0]
        if same_account and failure.fault in _ACCOUNT_FAULTS:
            return failure
        if failure.model == spec and failure.fault in _MODEL_FAULTS:
            return failure
    return None


def _tools_of(persona: Persona, room: RoomState, caller: Caller) -> ToolOffer | None:
    """Offers a persona its tools, logging each use. It can search the talk and its own notes."""
    seat = persona.card.id
    own = [use for turn in room.turns for use in turn.tool_uses if use.persona == seat]
    notes = [f"Your note: {use.input}" for use in own if use.tool == "memory_write"]
    talk = [f"{line.name}: {line.text}" for line in room.lines[-_LINES_SEARCHED:]]

    def log(use: Use) -> None:
        caller.log(ToolUsed(seat, use.tool, use.input, use.result))

    question = room.last_message.text if room.last_message else ""
    return Toolbox(persona.tools, Memory([*talk, *notes]), log).offer(_MOST_TOOL_CALLS, question)


def _smaller_window(refused: Request, stated: int | None) -> int:
    """A window to retry with. It is below the server's figure, as its tokenizer may count more."""
    used = refused.prompt_tokens + refused.reply_tokens
    window = stated * 0.9 if stated and stated < used else min(used * 0.6, stated or _LIKELY_WINDOW)
    return max(int(window), _LEAST_WINDOW)


def _english_only(model: Model) -> str:
    return (
        f"{model.spec} is an English model, and does badly in other languages. "
        "Choose a model for your language with --model, or in the room's settings."
    )


def in_scene(persona: Persona, room: RoomState, tokens: int) -> Persona:
    talk = "\n".join(line.text[:_CHARACTERS_SCANNED] for line in room.lines[-_LINES_SCANNED:])
    parts = [persona.profile]
    for lore in persona.lore:
        if _applies(lore, talk) and (size := estimate_tokens(lore.text)) <= tokens:
            parts.append(lore.text)
            tokens -= size
    person = room.last_message.name if room.last_message else "the user"
    return replace(persona, profile="\n".join(parts)).facing(person)


def _applies(lore: Lore, talk: str) -> bool:
    def is_said(key: str) -> bool:
        # Only Latin letters mark a word's edge: Chinese has no spaces.
        word = rf"(?<![A-Za-z]){re.escape(key)}(?:e?s)?(?![A-Za-z])"
        return bool(key and re.search(word, talk, 0 if lore.case_sensitive else re.I))

    return all(any(map(is_said, keys)) for keys in (lore.keys, lore.also) if keys)


class NoteDeadline:
    """Keeps a slow note from holding up an answer: once half are in, the rest get twice as long."""

    def __init__(self) -> None:
        self._waiting: list[asyncio.Timeout] = []
        self._began, self._done = 0.0, 0

    @asynccontextmanager
    async def limit(self) -> AsyncIterator[None]:
        now = asyncio.get_running_loop().time
        if not self._waiting:
            self._began, self._done = now(), 0
        async with asyncio.timeout(None) as timeout:
            self._waiting.append(timeout)
            try:
                yield
            finally:
                self._waiting.remove(timeout)
        self._done += 1
        least = seconds_in(CALL_VARIABLE, CALL_SECONDS) * _LEAST_WAIT
        for other in self._waiting if self._done >= len(self._waiting) else ():
            if other.when() is None:
                other.reschedule(now() + max(least, 2 * (now() - self._began)))
