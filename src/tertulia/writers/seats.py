"""The `seats` writer: one call for each bubble, so that no seat is sent another's profile."""

import asyncio
from dataclasses import replace

from tertulia.models.base import Model, ModelError, Traits
from tertulia.models.caller import Caller
from tertulia.models.request import Request
from tertulia.room.events import Withheld
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.length import word_count
from tertulia.writers.briefing import Briefing, Cue
from tertulia.writers.desk import Desk
from tertulia.writers.directive import directive, unfinished
from tertulia.writers.mouth import Mouth, broke_off, empty_reply, reply_tokens
from tertulia.writers.vetting import Vetting, refused_try

# Past this a line has begun to explain itself.
_WORDS_OF_A_PUNCH = 14


async def write_bubble(
    desk: Desk, room: RoomState, slot: Slot, model: Model, caller: Caller
) -> None:
    """One try. If it is withheld, the format asks for this slot again."""
    persona = room.cast.persona(slot.persona)
    vetting = Vetting(room, slot, desk.novelty(room, caller))
    is_retry = refused_try(room, slot) is not None
    takes = room.settings.best_of if slot.punch and not is_retry else 1

    async def compose(traits: Traits, again: bool) -> Cue:
        task = directive(room, slot, traits, again=again)
        text = await desk.seat(room, persona, task.text, traits, caller)
        instructions = (task.instructions, persona.profile, unfinished(room, slot))
        return Cue(text, instructions, reply_tokens(slot), f"{persona.card.name}:")

    async def speak(mouth: Mouth, request: Request) -> bool:
        """Whether the model ran out of room."""
        try:
            finish = await caller.call(model, request, mouth, slot.persona)
        except asyncio.CancelledError:
            await mouth.keep_what_was_shown()
            raise
        except ModelError as error:
            if not await mouth.keep_what_was_shown():
                raise
            caller.log(broke_off(persona.card, error))
            return False
        hit_cap = finish is not None and finish.hit_cap
        mouth.close(interrupted=hit_cap)
        return hit_cap

    async def perform(briefing: Briefing, traits: Traits) -> None:
        request = desk.sent[slot.persona] = briefing.request
        mouths, hit_cap = [], False
        for take in range(takes):
            mouth = Mouth(
                *(room, slot, caller, briefing.instructions, vetting),
                leaks_thoughts=traits.leaks_thoughts,
                is_private=takes > 1,
            )
            seed, purpose = request.seed + take * 101, "second_try" if is_retry or take else ""
            hit_cap = await speak(mouth, replace(request, seed=seed, purpose=purpose))
            mouths.append(mouth)
        best = await _sharpest(mouths, vetting) if takes > 1 else mouths[0]
        for other in mouths:
            if other is not best and (text := other.close().text):
                caller.log(Withheld(slot.persona, persona.card.name, text, "outdone"))
        if not (best.said or await best.finish()):
            raise empty_reply(model, hit_cap=hit_cap, has_heard=best.has_heard)

    await desk.work(room, model, caller, compose, perform, persona=persona)


async def _sharpest(mouths: list[Mouth], vetting: Vetting) -> Mouth:
    """Code cannot judge wit, but it can prefer a line that is new, short and over when it ends."""

    async def merit(mouth: Mouth) -> tuple[bool, bool, float]:
        bubble = mouth.close()
        novelty = await vetting.novelty_of(bubble.text)
        excess = max(0.0, word_count(bubble.text) / _WORDS_OF_A_PUNCH - 1)
        return bool(bubble.text), novelty > 0, min(novelty, 0.5) - excess - 0.2 * bubble.trimmed

    merits = [await merit(mouth) for mouth in mouths]
    return mouths[merits.index(max(merits))]
