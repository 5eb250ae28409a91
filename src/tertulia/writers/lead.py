"""A lead's answer that may be more than a bubble: it can write documents, and invite a dissent."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from tertulia.models.base import Fault, Model, ModelError, Traits
from tertulia.models.caller import Caller
from tertulia.producer.levers import FULL_ANSWER
from tertulia.prompts.templates import render
from tertulia.room.events import ArtifactWritten, DissentInvited, Noticed
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.length import sentences_in
from tertulia.text.prose import abridged
from tertulia.writers.artifact import as_artifacts, current_documents
from tertulia.writers.briefing import Briefing, Cue
from tertulia.writers.desk import Desk
from tertulia.writers.directive import directive, dissenters, is_foreign
from tertulia.writers.evidence import as_evidence, misquotations
from tertulia.writers.manuscript import Manuscript
from tertulia.writers.mouth import Mouth, broke_off, empty_reply, hand_off
from tertulia.writers.pen import Pen
from tertulia.writers.vetting import Vetting, refused_try

_WORDS_OF_A_DISSENT = 120


class Lead:
    def __init__(
        self, desk: Desk, room: RoomState, slot: Slot, model: Model, caller: Caller
    ) -> None:
        self._desk, self._room, self._slot = desk, room, slot
        self._model, self._caller = model, caller
        self._persona, self._staging = room.cast.persona(slot.persona), room.turns[-1].staging

    async def write(self) -> None:
        """One try. If it is withheld, the format asks for this slot again."""
        work = self._room, self._model, self._caller, self._compose, self._perform
        await self._desk.work(*work, persona=self._persona)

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
            text = await self._desk.seat(room, persona, task, traits, self._caller)
            # Left to start as it likes, a small model writes more instructions.
            return Cue(text, (persona.profile,), None, opening="# ")
        asked = directive(room, self._slot, traits, again=again, may_write=True)
        text = await self._desk.seat(room, persona, asked.text, traits, self._caller)
        return Cue(text, (asked.instructions, persona.profile), None, f"{persona.card.name}:")

    async def _perform(self, briefing: Briefing, traits: Traits) -> None:
        room, slot, caller = self._room, self._slot, self._caller
        purpose = "second_try" if refused_try(room, slot) else ""
        request = replace(briefing.request, copies=self._revised is not None, purpose=purpose)
        self._desk.sent[slot.persona] = request
        vetting = Vetting(room, slot, self._desk.novelty(room, caller))
        leaks = traits.leaks_thoughts
        mouth = Mouth(room, slot, caller, briefing.instructions, vetting, leaks_thoughts=leaks)
        pen = Pen(room, self._persona.card, caller, mouth, opening="# " * traits.small)
        in_hand = [self._revised or 0] if traits.small else briefing.documents
        try:
            finish = await caller.call(self._model, request, pen, slot.persona)
        except asyncio.CancelledError:
            await self._keep_what_was_shown(pen, mouth, briefing, in_hand)
            raise
        except ModelError as error:
            if not await self._keep_what_was_shown(pen, mouth, briefing, in_hand):
                raise
            caller.log(broke_off(self._persona.card, error))
            return
        hit_cap = finish is not None and finish.hit_cap
        await pen.end()
        if pen.is_writing:
            written = as_artifacts(room, slot.persona, pen.manuscript, in_hand)
            if hit_cap and any(each.version > 1 for each in written):
                raise _outran(self._model)
            has_answered = await self._deliver(pen.manuscript, written, briefing, is_cut=hit_cap)
        else:
            has_answered = await mouth.finish(interrupted=hit_cap)
        if not has_answered:
            raise empty_reply(self._model, hit_cap=hit_cap, has_heard=pen.has_heard)
        if mouth.said:
            self._invite(pen.dissenter)

    async def _keep_what_was_shown(
        self, pen: Pen, mouth: Mouth, briefing: Briefing, in_hand: Sequence[int]
    ) -> bool:
        if not (manuscript := pen.unfinished):
            return await mouth.keep_what_was_shown()
        written = as_artifacts(self._room, self._slot.persona, manuscript, in_hand)
        # A part is better than nothing, but must not take the place of a whole version.
        is_new = bool(written) and all(each.version == 1 for each in written)
        return is_new and await self._deliver(manuscript, written, briefing, is_cut=True)

    @property
    def _revised(self) -> int | None:
        return self._staging.revises

    async def _deliver(
        self,
        manuscript: Manuscript,
        written: list[ArtifactWritten],
        briefing: Briefing,
        *,
        is_cut: bool,
    ) -> bool:
        """Whether there was anything to deliver."""
        room, slot = self._room, self._slot
        if manuscript.is_tagged or not written:
            # It may have found that an answer was wanted, or have a warning to give.
            slot = replace(slot, ceiling=sentences_in(FULL_ANSWER), words=FULL_ANSWER)
        is_remark_last = manuscript.opens_with_a_paper and bool(manuscript.remark)
        await self._log(written if is_remark_last else [])
        has_spoken = False
        for remark in filter(None, [manuscript.remark, *map(hand_off, written[:1])]):
            mouth = Mouth(room, slot, self._caller, briefing.instructions, beside=written)
            await mouth.hear(remark)
            if has_spoken := await mouth.finish(interrupted=is_cut and not written):
                break
        await self._log([] if is_remark_last else written)
        if is_cut and written:
            self._caller.log(Noticed(f"“{written[-1].title}” was cut off before its end."))
        return has_spoken

    async def _log(self, written: list[ArtifactWritten]) -> None:
        for artifact in written:
            self._caller.log(artifact)
            for notice in await misquotations(
                self._room, self._persona.card, artifact.text, cited_only=True
            ):
                self._caller.log(notice)

    def _invite(self, name: str) -> None:
        seat = self._room.public_view().roster.find(name) if name else None
        if seat and seat in (note.persona for note in dissenters(self._room)):
            own, usual = self._room.cast.persona(seat).ceiling, sentences_in(_WORDS_OF_A_DISSENT)
            ceiling, words = (own, None) if own and own < usual else (usual, _WORDS_OF_A_DISSENT)
            slot = Slot(seat, "M", "dissent", min(2, ceiling), ceiling, words=words)
            self._caller.log(DissentInvited(slot))


def _outran(model: Model) -> ModelError:
    return ModelError(
        Fault.CUT,
        f"The new version outran {model.spec}'s window or the budget, so the last one stands. "
        "Choose a larger model, or raise --budget.",
    )
