"""A lead's answer that may be more than a bubble: it can write documents, and invite a dissent."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from tertulia.formats.panel.directive import directive, dissenters, is_foreign
from tertulia.formats.panel.lead_stream import LeadStream
from tertulia.models.base import Fault, Model, ModelError, Traits
from tertulia.models.caller import Caller
from tertulia.producer.levers import FULL_ANSWER
from tertulia.prompts import render
from tertulia.replies.documents import WrittenAnswer, as_artifacts, current_documents
from tertulia.replies.evidence import as_evidence, misquotations
from tertulia.replies.prompt import Cue, Prompt
from tertulia.replies.prompter import Prompter
from tertulia.replies.reply_check import ReplyCheck, refused_try
from tertulia.replies.reply_stream import ReplyStream, broke_off, empty_reply, hand_off
from tertulia.room.events import ArtifactWritten, DissentInvited, Noticed
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.length import sentences_in
from tertulia.text.prose import abridged

_WORDS_OF_A_DISSENT = 120


class Lead:
    def __init__(
        self, prompter: Prompter, room: RoomState, slot: Slot, model: Model, caller: Caller
    ) -> None:
        self._prompter, self._room, self._slot = prompter, room, slot
        self._model, self._caller = model, caller
        self._persona, self._staging = room.cast.persona(slot.persona), room.turns[-1].staging

    async def write(self) -> None:
        """Makes one try at the answer. If it is withheld, the format asks for this slot again."""
        work = self._room, self._model, self._caller, self._compose, self._perform
        await self._prompter.work(*work, persona=self._persona, may_act=True)

    async def _compose(self, traits: Traits, again: bool) -> Cue:
        room, persona = self._room, self._persona
        if traits.small:
            before = next((e for e in current_documents(room) if e.number == self._revised), None)
            task = render(
                "artifact",
                "small",
                before=before and as_evidence(before.markdown),
                wish=" ".join(abridged(line.text) for line in room.turns[-1].messages),
                foreign=is_foreign(room),
            )
            text = await self._prompter.seat(room, persona, task, traits, self._caller)
            # Left to start as it likes, a small model writes more instructions.
            return Cue(text, (persona.profile,), None, opening="# ")
        asked = directive(room, self._slot, traits, again=again, may_write=True)
        text = await self._prompter.seat(room, persona, asked.text, traits, self._caller)
        return Cue(text, (asked.instructions, persona.profile), None, f"{persona.card.name}:")

    async def _perform(self, prompt: Prompt, traits: Traits) -> None:
        room, slot, caller = self._room, self._slot, self._caller
        purpose = "second_try" if refused_try(room, slot) else ""
        request = replace(prompt.request, copies=self._revised is not None, purpose=purpose)
        self._prompter.sent[slot.persona] = request
        asking = None if traits.small else (self._model, caller)
        check = ReplyCheck(room, slot, self._prompter.novelty(room, caller), asking=asking)
        leaks = traits.leaks_thoughts
        stream = ReplyStream(room, slot, caller, prompt.instructions, check, leaks_thoughts=leaks)
        lead_stream = LeadStream(
            room, self._persona.card, caller, stream, opening="# " * traits.small
        )
        in_hand = [*filter(None, [self._revised])] if traits.small else prompt.documents
        try:
            finish = await caller.call(self._model, request, lead_stream, slot.persona)
        except asyncio.CancelledError:
            await self._keep_what_was_shown(lead_stream, stream, prompt, in_hand)
            raise
        except ModelError as error:
            if not await self._keep_what_was_shown(lead_stream, stream, prompt, in_hand):
                raise
            caller.log(broke_off(self._persona.card, error))
            return
        hit_cap = finish is not None and finish.hit_cap
        await lead_stream.end()
        if lead_stream.is_writing:
            written = as_artifacts(room, slot.persona, lead_stream.written_answer, in_hand)
            if hit_cap and any(each.version > 1 for each in written):
                raise _version_too_long(self._model)
            has_answered = await self._deliver(
                lead_stream.written_answer, written, prompt, is_cut=hit_cap
            )
        else:
            has_answered = await stream.finish(interrupted=hit_cap)
        if not has_answered:
            raise empty_reply(self._model, hit_cap=hit_cap, has_heard=lead_stream.has_heard)
        if stream.said:
            self._invite(lead_stream.dissenter)

    async def _keep_what_was_shown(
        self, lead_stream: LeadStream, stream: ReplyStream, prompt: Prompt, in_hand: Sequence[int]
    ) -> bool:
        if not (written_answer := lead_stream.unfinished):
            return await stream.keep_what_was_shown()
        written = as_artifacts(self._room, self._slot.persona, written_answer, in_hand)
        # A part is better than nothing, but must not take the place of a whole version.
        is_new = bool(written) and all(each.version == 1 for each in written)
        return is_new and await self._deliver(written_answer, written, prompt, is_cut=True)

    @property
    def _revised(self) -> int | None:
        return self._staging.revises

    async def _deliver(
        self,
        written_answer: WrittenAnswer,
        written: list[ArtifactWritten],
        prompt: Prompt,
        *,
        is_cut: bool,
    ) -> bool:
        """Logs the documents and the remark beside them, and returns whether it said anything."""
        room, slot = self._room, self._slot
        if written_answer.is_tagged or not written:
            # It may have found that an answer was wanted, or have a warning to give.
            slot = replace(slot, ceiling=sentences_in(FULL_ANSWER), words=FULL_ANSWER)
        is_remark_last = written_answer.opens_with_a_document and bool(written_answer.remark)
        await self._log(written if is_remark_last else [])
        has_spoken = False
        for remark in filter(None, [written_answer.remark, *map(hand_off, written[:1])]):
            stream = ReplyStream(room, slot, self._caller, prompt.instructions, beside=written)
            await stream.hear(remark)
            if has_spoken := await stream.finish(interrupted=is_cut and not written):
                break
        await self._log([] if is_remark_last else written)
        if is_cut and written:
            self._caller.log(Noticed(f"“{written[-1].title}” was cut off before its end."))
        return has_spoken

    async def _log(self, written: list[ArtifactWritten]) -> None:
        for artifact in written:
            self._caller.log(artifact)
            for notice in await misquotations(
                self._room, self._persona.card, artifact.text, self._caller, attributed_only=True
            ):
                self._caller.log(notice)

    def _invite(self, name: str) -> None:
        seat = self._room.public_view().roster.find(name) if name else None
        if seat and seat in (note.persona for note in dissenters(self._room)):
            own, usual = self._room.cast.persona(seat).ceiling, sentences_in(_WORDS_OF_A_DISSENT)
            ceiling, words = (own, None) if own and own < usual else (usual, _WORDS_OF_A_DISSENT)
            slot = Slot(seat, "M", "dissent", min(2, ceiling), ceiling, words=words)
            self._caller.log(DissentInvited(slot))


def _version_too_long(model: Model) -> ModelError:
    return ModelError(
        Fault.CUT,
        f"The new version outran {model.spec}'s window or the budget, so the last one stands. "
        "Choose a larger model, or raise --budget.",
    )
