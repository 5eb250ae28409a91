"""Puts a prompt to a persona's model, and tries again after an overflow or an empty reply."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from random import Random

from tertulia.errors import explain
from tertulia.material.recall.finder import Finder
from tertulia.material.recall.novelty import Novelty
from tertulia.models.base import Fault, Model, ModelError, ProgressSink, Traits
from tertulia.models.caller import Caller, OverBudget
from tertulia.models.deadlines import CALL_SECONDS, CALL_VARIABLE, seconds_in
from tertulia.models.request import Request
from tertulia.prompts import render
from tertulia.replies.evidence import Evidence
from tertulia.replies.pictures import Pictures
from tertulia.replies.prompt import Cue, Prompt, PromptBuilder, edition_for
from tertulia.replies.room_tools import RoomTools
from tertulia.room.cast import Lore, Persona
from tertulia.room.events import Noticed, SeatFailed, WindowLearned
from tertulia.room.signals import Draft
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.language import Language
from tertulia.text.length import estimate_tokens
from tertulia.tools.outside import Outside

# The smallest window in common use, for a server that overflows and does not name its own.
_LIKELY_WINDOW = 4096
_LEAST_WINDOW = 1536
_MOST_PRIVATE_TOKENS = 20_000
_MOST_LORE_TOKENS = 3000
_MENDABLE_FAULTS = (Fault.OVERFLOW, Fault.EMPTY, Fault.NO_PICTURES)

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

    def __init__(self, finder: Finder, get_model: Callable[[str], Model], outside: Outside) -> None:
        self.finder, self.get_model, self.outside = finder, get_model, outside
        self._tools = RoomTools(finder, outside)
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
        *,
        may_act: bool = False,
    ) -> None:
        """Composes, builds and performs a prompt, again after an overflow or an empty reply.

        Without `build`, the cue follows the transcript. A `persona` is offered its tools, and
        with `may_act` those of the owner's servers.
        """
        build = build or self._prompt_builder.build
        traits = await caller.prepare(model)
        if traits.english_only and room.language is not Language.ENGLISH:
            caller.log(Noticed(_english_only(model)))
        basis = traits.window_source or str(traits.window)
        window = min(traits.window, room.windows.get(model.spec, traits.window))
        if room.window_bases.get(model.spec, basis) != basis:
            caller.log(WindowLearned(model.spec, window := traits.window, basis))
        is_learned = False
        turn = room.turns[-1]
        faults: list[Fault] = []
        documents = [*room.files_of(None), *(room.files_of(persona.card.id) if persona else ())]
        while True:
            sees, again = Fault.NO_PICTURES not in faults, Fault.EMPTY in faults
            fitted = replace(traits, window=window, sees_pictures=traits.sees_pictures and sees)
            pictures = Pictures.of(documents, fitted)
            fitted = replace(fitted, window=window - pictures.tokens)
            seed = turn.seed + (len(turn.replies) + len(turn.withheld)) * 2 + again
            cue = await compose(fitted, again)
            prompt = await build(room, cue, fitted, seed, caller.show)
            request = pictures.added_to(prompt.request)
            if persona:
                spare = window - request.prompt_tokens - request.reply_tokens
                tools = await self._tools.offer(
                    room, persona, traits, caller, spare, may_act=may_act
                )
                request = replace(request, tools=tools)
            request = replace(request, given_up=None if sees else "pictures")
            try:
                await perform(replace(prompt, request=request), traits)
                break
            except ModelError as error:
                if error.fault in faults or not (error.fault in _MENDABLE_FAULTS or error.window):
                    raise
                faults.append(error.fault)
                if error.fault is Fault.OVERFLOW or error.window:
                    window = _smaller_window(request, error.window)
                if error.fault is Fault.OVERFLOW:
                    # A guess is kept only where nothing better is known.
                    is_learned = bool(error.window) or traits.window_source in ("", "assumed")
                elif error.fault is Fault.EMPTY:
                    # The model may have turned out to need room for thinking.
                    window = min(window, (await caller.prepare(model)).window)
        if is_learned:
            caller.log(WindowLearned(model.spec, window, basis))
        for notice in filter(None, (*prompt.notices, pictures.notice(model.spec))):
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
        files = await self.evidence.files(room, own, tokens, edition, caller.show, traits=traits)
        if files.notice:
            caller.log(Noticed(files.notice))
        return render(
            "seat",
            edition,
            persona=in_scene(persona, room, min(_MOST_LORE_TOKENS, tokens)),
            directive=files.text + task,
        )


def _failure_to_expect(room: RoomState, spec: str) -> SeatFailed | None:
    for failure in room.recent_failures:
        same_account = failure.model.partition(":")[0] == spec.partition(":")[0]
        if same_account and failure.fault in _ACCOUNT_FAULTS:
            return failure
        if failure.model == spec and failure.fault in _MODEL_FAULTS:
            return failure
    return None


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
    dice = Random(f"{room.turns[-1].seed if room.turns else 0} {persona.card.id}")
    for lore in persona.lore:
        is_drawn = dice.randrange(100) < lore.probability
        if is_drawn and _applies(lore, talk) and (size := estimate_tokens(lore.text)) <= tokens:
            parts.append(lore.text)
            tokens -= size
    person = room.last_message.name if room.last_message else "the user"
    return replace(persona, profile="\n".join(parts)).facing(person)


def _applies(lore: Lore, talk: str) -> bool:
    def is_said(key: str) -> bool:
        # Only Latin letters mark a word's edge: Chinese has no spaces.
        word = rf"(?<![A-Za-z]){re.escape(key)}(?:e?s)?(?![A-Za-z])"
        return bool(key and re.search(word, talk, 0 if lore.case_sensitive else re.I))

    if lore.keys and not any(map(is_said, lore.keys)):
        return False
    is_met = (all if lore.logic.endswith("all") else any)(map(is_said, lore.also))
    return not lore.also or is_met != lore.logic.startswith("not")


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
