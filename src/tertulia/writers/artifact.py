"""Writes a document, a plan or code. It has no length fence, and its bubble only hands it over."""

import asyncio
import re
from dataclasses import replace

from tertulia.fence.thoughts import ThoughtFilter
from tertulia.models.base import Fault, Model, ModelError, Traits
from tertulia.models.caller import Caller
from tertulia.prompts.templates import render
from tertulia.room.card import Card
from tertulia.room.events import ArtifactWritten, Noticed
from tertulia.room.signals import Draft
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.encoding import printable, unix_lines
from tertulia.text.language import Language
from tertulia.writers.briefing import Briefing, Cue, edition_for
from tertulia.writers.desk import Desk
from tertulia.writers.directive import abridged
from tertulia.writers.evidence import as_evidence, misquotations
from tertulia.writers.manuscript import TITLE_CHARACTERS, Manuscript, separate
from tertulia.writers.mouth import Mouth, empty_reply

# In characters: each draft is drawn whole, so drawing one for each token would be slow.
_DRAFT_STEP = 60
_TURNS_SEARCHED = 20


async def write_artifact(
    desk: Desk, room: RoomState, slot: Slot, model: Model, caller: Caller
) -> None:
    commission = _Commission(desk, room, slot, model, caller)
    persona = room.cast.persona(slot.persona)
    await desk.work(room, model, caller, commission.compose, commission.perform, persona=persona)


class _Commission:
    def __init__(
        self, desk: Desk, room: RoomState, slot: Slot, model: Model, caller: Caller
    ) -> None:
        self._desk, self._room, self._slot = desk, room, slot
        self._model, self._caller = model, caller
        self._persona = room.cast.persona(slot.persona)
        self._versions, self._before = _lineage(room)
        self._wish = " ".join(abridged(line.text) for line in room.turns[-1].messages)
        self._pen = _Pen(self._persona.card, caller)

    async def compose(self, traits: Traits, again: bool) -> Cue:
        task = render(
            "artifact",
            edition_for(self._room, traits),
            before=self._before and as_evidence(self._before.text),
            wish=self._wish,
            foreign=self._room.language is Language.OTHER,
        )
        text = await self._desk.seat(self._room, self._persona, task, traits, self._caller)
        # Left to start as it likes, a small model writes more instructions.
        self._pen.opening = "# " if traits.small else ""
        return Cue(text, (), reply_tokens=None, opening=self._pen.opening)

    async def perform(self, briefing: Briefing, traits: Traits) -> None:
        request = replace(briefing.request, copies=self._before is not None)
        self._desk.sent[self._slot.persona] = request
        try:
            finish = await self._caller.call(self._model, request, self._pen, self._slot.persona)
        except asyncio.CancelledError:
            # A part is better than nothing, but must not take the place of a whole version.
            if not self._versions and (part := separate(self._pen.text)).text:
                await self._deliver(part, is_cut=True)
            raise
        hit_cap = finish is not None and finish.hit_cap
        manuscript = separate(self._pen.text)
        if hit_cap and self._versions:
            raise ModelError(
                Fault.CUT,
                f"The new version outran {self._model.spec}'s window or the budget, so the last "
                "one stands. Choose a larger model, or raise --budget.",
            )
        if manuscript.text:
            await self._deliver(manuscript, is_cut=hit_cap)
        elif not (manuscript.is_a_question and await self._say(manuscript.remark)):
            raise empty_reply(self._model, hit_cap=hit_cap, has_heard=bool(self._pen.text))

    async def _say(self, words: str) -> bool:
        mouth = Mouth(self._room, self._slot, self._caller, [self._persona.profile])
        await mouth.hear(words)
        return await mouth.finish()

    async def _deliver(self, manuscript: Manuscript, *, is_cut: bool) -> None:
        artifact = ArtifactWritten(
            number=self._versions[0].number
            if self._versions
            else max(self._room.artifacts, default=0) + 1,
            version=len(self._versions) + 1,
            author=self._slot.persona,
            title=manuscript.title
            or (self._versions[-1].title if self._versions else self._wish[:TITLE_CHARACTERS]),
            text=manuscript.text,
            wish=self._wish,
        )
        if not (manuscript.remark and await self._say(manuscript.remark)):
            await self._say(
                render(
                    "hand_off", self._room.language, title=artifact.title, version=artifact.version
                )
            )
        self._caller.log(artifact)
        for notice in misquotations(self._room, self._persona.card, artifact.text, cited_only=True):
            self._caller.log(notice)
        if is_cut:
            self._caller.log(Noticed(f"“{artifact.title}” was cut off before its end."))


def _lineage(room: RoomState) -> tuple[list[ArtifactWritten], ArtifactWritten | None]:
    """The versions that this one will follow, and the one to work from.

    A retry works from what the first try did, so that its change is not made twice.
    """
    *earlier, turn = room.turns[-_TURNS_SEARCHED:]
    tries = [each for t in earlier if t.messages == turn.messages for each in t.artifacts]
    if tries:
        versions = room.artifacts[tries[0].number]
        return versions, versions[tries[0].version - 2] if tries[0].version > 1 else None
    versions = room.artifacts.get(turn.staging.revises or 0, [])
    return versions, versions[-1] if versions else None


class _Pen:
    """Listens to the end, and takes out only thinking and the writer's own label."""

    def __init__(self, card: Card, caller: Caller) -> None:
        self._card, self._caller = card, caller
        self._label = re.compile(rf"\A\s*\**{re.escape(card.name)}\**[:：]\**")
        self._thoughts, self._spoken, self._shown = ThoughtFilter(), "", 0
        self.opening = ""

    @property
    def text(self) -> str:
        text = self._label.sub("", printable(unix_lines(self._spoken))).strip()
        return self.opening + text if text[:1].isalnum() else text

    def begin(self) -> None:
        self._thoughts, self._spoken = ThoughtFilter(), ""
        self._show()

    async def hear(self, text: str) -> bool:
        spoken, was_thought = self._thoughts.feed(text)
        self._spoken = spoken if was_thought else self._spoken + spoken
        if abs(len(self._spoken) - self._shown) >= _DRAFT_STEP:
            self._show()
        return True

    def _show(self) -> None:
        self._shown = len(self._spoken)
        self._caller.show(Draft(self._card.id, self._card.name, self.text))
