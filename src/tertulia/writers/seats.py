"""The `seats` writer: one call for each bubble, so that no seat is sent another's profile."""

import asyncio
from dataclasses import replace
from functools import partial

from tertulia.fence.fence import Bubble, Fence
from tertulia.models.base import Fault, Model, ModelError, Request, Traits
from tertulia.models.caller import Caller, prompt_tokens
from tertulia.room.events import Noticed, PersonaSpoke, WindowLearned
from tertulia.room.signals import Draft
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.language import Language
from tertulia.writers.briefing import Briefer, Briefing

# The smallest window in common use, for a server that overflows and does not name its own.
_LIKELY_WINDOW = 4096
_LEAST_WINDOW = 1536


class SeatsWriter:
    def __init__(self) -> None:
        self._briefer = Briefer()
        self.sent: dict[str, Request] = {}

    async def write(self, room: RoomState, slot: Slot, model: Model, caller: Caller) -> None:
        """Log one bubble, or raise. An overflow and an empty reply each get one more try."""
        traits = await caller.prepare(model)
        if traits.english_only and room.language is not Language.ENGLISH:
            caller.log(Noticed(_english_only(model)))
        window = min(traits.window, room.windows.get(model.spec, traits.window))
        faults: list[Fault] = []
        while True:
            fitted = replace(traits, window=window)
            briefing = self._briefer.brief(room, slot, fitted, again=Fault.EMPTY in faults)
            self.sent[slot.persona] = briefing.request
            try:
                await _Mouth(room, slot, briefing, traits, caller).speak(model)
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


class _Mouth:
    """Takes one call's stream through the fence to the viewers and the log."""

    def __init__(
        self, room: RoomState, slot: Slot, briefing: Briefing, traits: Traits, caller: Caller
    ) -> None:
        self._card = room.cast.persona(slot.persona).card
        others = [other.card.name for other in room.cast.personas if other.card != self._card]
        former = [name for names in room.former_names.values() for name in names]
        self._new_fence = partial(
            Fence,
            self._card.name,
            others,
            slot.ceiling,
            people=[*room.humans.values(), *former],
            instructions=briefing.instructions,
            leaks_thoughts=traits.leaks_thoughts,
            is_dialogue=room.cast.style == "fiction",
            contests=slot.contests,
        )
        self._request, self._caller = briefing.request, caller
        self._fence = self._new_fence()
        self._shown = ""
        self._heard = False

    def begin(self) -> None:
        self._fence = self._new_fence()
        self._show("")

    def hear(self, text: str) -> bool:
        self._heard |= bool(text.strip())
        self._fence.feed(text)
        if (draft := self._fence.draft) != self._shown:
            self._show(draft)
        return not self._fence.done

    async def speak(self, model: Model) -> None:
        try:
            finish = await self._caller.call(model, self._request, self, self._card.id)
        except asyncio.CancelledError:
            if self._shown:
                self._log(self._fence.close(interrupted=True))
            raise
        hit_cap = finish is not None and finish.hit_cap
        bubble = self._fence.close(interrupted=hit_cap)
        if not bubble.text:
            raise ModelError(Fault.EMPTY, self._why_empty(model, hit_cap))
        self._log(bubble)

    def _why_empty(self, model: Model, hit_cap: bool) -> str:
        start = f"{model.spec} gave an empty reply"
        if hit_cap:
            return f"{start}: it used up its output on thinking. Choose a model that thinks less."
        if self._heard:
            return f"{start}: it wrote no words of the persona's own. Try again, or another model."
        return (
            f"{start}, as some servers do when a prompt is too long. Try again, or give the "
            f"window with `tertulia models set {model.spec} --window N`."
        )

    def _show(self, text: str) -> None:
        self._shown = text
        self._caller.show(Draft(self._card.id, self._card.name, text))

    def _log(self, bubble: Bubble) -> None:
        if bubble.text:
            card = self._card
            self._caller.log(PersonaSpoke(card.id, card.name, bubble.text, bubble.trimmed))


def _smaller_window(refused: Request, stated: int | None) -> int:
    """The server's tokenizer may count more than ours, so its own figure is not trusted whole."""
    used = prompt_tokens(refused) + refused.reply_tokens
    window = stated * 0.9 if stated and stated < used else min(used * 0.6, stated or _LIKELY_WINDOW)
    return max(int(window), _LEAST_WINDOW)


def _english_only(model: Model) -> str:
    return (
        f"{model.spec} is an English model, and does badly in other languages. "
        "Choose a model for your language with --model or `tertulia models use`."
    )
