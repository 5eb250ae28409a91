"""What every writer works at: it briefs a model, and tries again after an overflow or a blank."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from tertulia.errors import explain
from tertulia.models.base import Fault, Model, ModelError, ProgressSink, Traits
from tertulia.models.caller import Caller, OverBudget
from tertulia.models.request import Request, ToolOffer
from tertulia.prompts.templates import render
from tertulia.recall.finder import Finder
from tertulia.recall.novelty import Novelty
from tertulia.room.cast import Persona
from tertulia.room.events import Noticed, SeatFailed, ToolUsed, WindowLearned
from tertulia.room.signals import Draft
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.language import Language
from tertulia.tools.memory import Memory
from tertulia.tools.toolbox import Toolbox, Use
from tertulia.writers.briefing import Briefer, Briefing, Cue, edition_for
from tertulia.writers.evidence import Evidence
from tertulia.writers.lore import in_scene
from tertulia.writers.stragglers import Stragglers

# The smallest window in common use, for a server that overflows and does not name its own.
_LIKELY_WINDOW = 4096
_LEAST_WINDOW = 1536
_MOST_PRIVATE_TOKENS = 3000
_MOST_TOOL_CALLS, _LINES_SEARCHED = 3, 2000

# Faults that every seat with the same key, or on the same model, would meet again.
# A key may be refused for one model and good for another.
_ACCOUNT_FAULTS = (Fault.NO_CREDIT,)
_MODEL_FAULTS = (Fault.BAD_KEY, Fault.UNKNOWN_MODEL, Fault.OVERDUE)


# From a model's traits, and whether its last try held nothing, to a cue.
Compose = Callable[[Traits, bool], Awaitable[Cue]]
Brief = Callable[[RoomState, Cue, Traits, int, ProgressSink], Awaitable[Briefing]]
Perform = Callable[[Briefing, Traits], Awaitable[None]]


class Desk:
    """Serves one room."""

    def __init__(self, finder: Finder, get_model: Callable[[str], Model]) -> None:
        self.finder, self.get_model = finder, get_model
        self.evidence = Evidence(finder)
        self._briefer = Briefer(self.evidence)
        self.stragglers = Stragglers()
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
        brief: Brief | None = None,
        persona: Persona | None = None,
    ) -> None:
        """Without `brief`, the cue follows the transcript. A `persona` is offered its tools."""
        brief = brief or self._briefer.brief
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
            briefing = await brief(room, cue, fitted, seed, caller.show)
            try:
                if persona and persona.tools:
                    request = replace(briefing.request, tools=_tools_of(persona, room, caller))
                    briefing = replace(briefing, request=request)
                await perform(briefing, traits)
                break
            except ModelError as error:
                if error.fault in faults or error.fault not in (Fault.OVERFLOW, Fault.EMPTY):
                    raise
                faults.append(error.fault)
                if error.fault is Fault.OVERFLOW:
                    window = _smaller_window(briefing.request, error.window)
        if Fault.OVERFLOW in faults:
            caller.log(WindowLearned(model.spec, window))
        for notice in briefing.notices:
            caller.log(Noticed(notice))

    def novelty(self, room: RoomState, caller: Caller) -> Novelty:
        """A room that is read without an encoder does not load one for this.

        Nor does fiction: characters may make one point, each in their own way.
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
    """Each use is logged. What it can search is the room's talk and its own notes."""
    seat = persona.card.id
    own = [use for turn in room.turns for use in turn.tool_uses if use.persona == seat]
    notes = [f"Your note: {use.input}" for use in own if use.tool == "memory_write"]
    talk = [f"{line.name}: {line.text}" for line in room.lines[-_LINES_SEARCHED:]]

    def log(use: Use) -> None:
        caller.log(ToolUsed(seat, use.tool, use.input, use.result))

    question = room.last_message.text if room.last_message else ""
    return Toolbox(persona.tools, Memory([*talk, *notes]), log).offer(_MOST_TOOL_CALLS, question)


def _smaller_window(refused: Request, stated: int | None) -> int:
    """The server's tokenizer may count more than ours, so its own figure is not trusted whole."""
    used = refused.prompt_tokens + refused.reply_tokens
    window = stated * 0.9 if stated and stated < used else min(used * 0.6, stated or _LIKELY_WINDOW)
    return max(int(window), _LEAST_WINDOW)


def _english_only(model: Model) -> str:
    return (
        f"{model.spec} is an English model, and does badly in other languages. "
        "Choose a model for your language with --model, or in the room's settings."
    )
