"""The `seats` writer: one call for each bubble, so that no seat is sent another's profile."""

import asyncio

from tertulia.models.base import Model, Traits
from tertulia.models.caller import Caller
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.writers.briefing import Briefing, Cue, edition_for
from tertulia.writers.desk import Desk
from tertulia.writers.directive import directive, unfinished
from tertulia.writers.mouth import Mouth, empty_reply

# Enough for a code block, and then for each sentence.
_REPLY_TOKENS = 800
_TOKENS_A_SENTENCE = 120
_UNFENCED_TOKENS = 4096


def reply_tokens(slot: Slot) -> int:
    return _REPLY_TOKENS + _TOKENS_A_SENTENCE * slot.ceiling if slot.ceiling else _UNFENCED_TOKENS


async def write_bubble(
    desk: Desk, room: RoomState, slot: Slot, model: Model, caller: Caller
) -> None:
    persona = room.cast.persona(slot.persona)

    async def compose(traits: Traits, again: bool) -> Cue:
        task = directive(room, slot, edition_for(room, traits), again=again)
        text = await desk.seat(room, persona, task, traits, caller)
        instructions = (task, persona.profile, unfinished(room, slot))
        return Cue(text, instructions, reply_tokens(slot), f"{persona.card.name}:")

    async def perform(briefing: Briefing, traits: Traits) -> None:
        desk.sent[slot.persona] = briefing.request
        mouth = Mouth(
            room, slot, caller, briefing.instructions, leaks_thoughts=traits.leaks_thoughts
        )
        try:
            finish = await caller.call(model, briefing.request, mouth, slot.persona)
        except asyncio.CancelledError:
            mouth.keep_what_was_shown()
            raise
        hit_cap = finish is not None and finish.hit_cap
        if not mouth.finish(interrupted=hit_cap):
            raise empty_reply(model, hit_cap=hit_cap, has_heard=mouth.has_heard)

    await desk.work(room, model, caller, compose, perform)
