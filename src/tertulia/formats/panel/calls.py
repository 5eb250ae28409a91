"""Carries out a panel's steps. Each reply has its own call, so no seat sees another's profile."""

import asyncio
from dataclasses import replace

from tertulia.formats.panel.directive import directive, unfinished
from tertulia.formats.panel.ensemble import suits_ensemble, write_turn
from tertulia.formats.panel.lead import Lead
from tertulia.formats.panel.notes import write_note
from tertulia.formats.panel.rules import Confer
from tertulia.formats.panel.stance_call import commit, lacks_stance
from tertulia.formats.steps import Speak, Step
from tertulia.models.base import Model, ModelError, Traits
from tertulia.models.caller import Caller
from tertulia.models.request import Request
from tertulia.replies.prompt import Cue, Prompt
from tertulia.replies.prompter import Prompter
from tertulia.replies.reply_check import ReplyCheck, refused_try
from tertulia.replies.reply_stream import ReplyStream, broke_off, empty_reply, reply_tokens
from tertulia.room.events import Withheld
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.length import word_count

# A punch line longer than this has begun to explain itself.
_WORDS_OF_A_PUNCH = 14


async def carry_out(step: Step, room: RoomState, prompter: Prompter, caller: Caller) -> None:
    match step:
        case Confer(persona):
            await write_note(prompter, room, persona, caller)
        case Speak(slot):
            await prompter.speak(
                room, slot, caller, lambda model: _write(prompter, room, slot, model, caller)
            )


async def _write(
    prompter: Prompter, room: RoomState, slot: Slot, model: Model, caller: Caller
) -> None:
    """Takes one step towards filling a slot. An ensemble writes the later slots too."""
    staging, is_ensemble = room.turns[-1].staging, suits_ensemble(room)
    voiced = [
        room.cast.persona(each.persona) for each in (staging.slots if is_ensemble else [slot])
    ]
    undecided = next((each for each in voiced if lacks_stance(room, each)), None)
    # A dissenter's note is its stance.
    if undecided and slot.role != "dissent":
        await commit(prompter, room, undecided, model, caller)
    elif is_ensemble:
        await write_turn(prompter, room, model, caller)
    elif _may_write(room, slot, await caller.prepare(model)):
        await Lead(prompter, room, slot, model, caller).write()
    else:
        await write_bubble(prompter, room, slot, model, caller)


def _may_write(room: RoomState, slot: Slot, traits: Traits) -> bool:
    """Whether the lead may write a document. For a small model, only if the producer says so."""
    staging = room.turns[-1].staging
    if slot.role != "lead" or staging.artifact or traits.small:
        return slot.role == "lead" and staging.artifact
    is_barred = slot.ceiling is None or slot.continues or staging.distress or staging.onward
    is_practical = staging.mode in ("decide", "other") and not (
        staging.in_scene or staging.condenses
    )
    is_likely = room.artifacts or staging.conferring or is_practical
    return bool(is_likely) and not is_barred and staging.closure != "farewell"


async def write_bubble(
    prompter: Prompter, room: RoomState, slot: Slot, model: Model, caller: Caller
) -> None:
    """Makes one try at a reply. If it is withheld, the format asks for this slot again."""
    persona = room.cast.persona(slot.persona)
    asking = None if (await caller.prepare(model)).small else (model, caller)
    check = ReplyCheck(room, slot, prompter.novelty(room, caller), asking=asking)
    is_retry = refused_try(room, slot) is not None
    takes = room.settings.best_of if slot.punch and not is_retry else 1

    async def compose(traits: Traits, again: bool) -> Cue:
        task = directive(room, slot, traits, again=again)
        # In a whole answer, a small model recites its positions in place of advice.
        is_alone = traits.small and len(room.turns[-1].staging.slots) == 1 and slot.size == "L"
        seated = replace(persona, positions=()) if is_alone else persona
        text = await prompter.seat(room, seated, task.text, traits, caller)
        instructions = (task.instructions, persona.profile, unfinished(room, slot))
        return Cue(text, instructions, reply_tokens(slot), f"{persona.card.name}:")

    async def speak(stream: ReplyStream, request: Request) -> bool:
        """Streams the reply, and returns whether the model ran out of output tokens."""
        try:
            finish = await caller.call(model, request, stream, slot.persona)
        except asyncio.CancelledError:
            await stream.keep_what_was_shown()
            raise
        except ModelError as error:
            if not await stream.keep_what_was_shown():
                raise
            caller.log(broke_off(persona.card, error))
            return False
        hit_cap = finish is not None and finish.hit_cap
        stream.close(interrupted=hit_cap)
        return hit_cap

    async def perform(prompt: Prompt, traits: Traits) -> None:
        request = prompter.sent[slot.persona] = prompt.request
        streams, hit_cap = [], False
        for take in range(takes):
            stream = ReplyStream(
                *(room, slot, caller, prompt.instructions, check),
                leaks_thoughts=traits.leaks_thoughts,
                is_private=takes > 1,
            )
            seed, purpose = request.seed + take * 101, "second_try" if is_retry or take else ""
            hit_cap = await speak(stream, replace(request, seed=seed, purpose=purpose))
            streams.append(stream)
        best = await _best_punch_line(streams, check) if takes > 1 else streams[0]
        for other in streams:
            if other is not best and (text := other.close().text):
                caller.log(Withheld(slot.persona, persona.card.name, text, "outdone"))
        if not (best.said or await best.finish()):
            raise empty_reply(model, hit_cap=hit_cap, has_heard=best.has_heard)

    await prompter.work(room, model, caller, compose, perform, persona=persona, may_act=True)


async def _best_punch_line(streams: list[ReplyStream], check: ReplyCheck) -> ReplyStream:
    """Picks the best punch line. Code cannot judge wit, so it prefers new, short and untrimmed."""

    async def merit(stream: ReplyStream) -> tuple[bool, bool, float]:
        bubble = stream.close()
        novelty = await check.novelty_of(bubble.text)
        excess = max(0.0, word_count(bubble.text) / _WORDS_OF_A_PUNCH - 1)
        return bool(bubble.text), novelty > 0, min(novelty, 0.5) - excess - 0.2 * bubble.trimmed

    merits = [await merit(stream) for stream in streams]
    return streams[merits.index(max(merits))]
