"""Takes one bubble through the fence and the reply check, to the viewers and the log."""

import asyncio
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Self

from tertulia.models.base import Fault, Model, ModelError, Traits
from tertulia.models.caller import Caller
from tertulia.replies.documents import WrittenAnswer, as_artifacts, draft_of
from tertulia.replies.evidence import misquotations
from tertulia.replies.fence.fence import Fence
from tertulia.replies.fence.meter import Bubble
from tertulia.replies.reply_check import ReplyCheck, Verdict
from tertulia.room.card import Card
from tertulia.room.events import ArtifactWritten, Noticed, PersonaSpoke
from tertulia.room.signals import Draft
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.text.sentences import split_sentences

# In characters.
_PIECE = 100
# Enough for a table or a code block, and then for each word or sentence.
_REPLY_TOKENS = 800
_TOKENS_A_WORD, _TOKENS_A_SENTENCE = 4, 120
_UNFENCED_TOKENS = 4096


def reply_tokens(slot: Slot) -> int:
    if slot.words:
        return _REPLY_TOKENS + _TOKENS_A_WORD * slot.words
    return _REPLY_TOKENS + _TOKENS_A_SENTENCE * slot.ceiling if slot.ceiling else _UNFENCED_TOKENS


class ReplyStream:
    def __init__(
        self,
        room: RoomState,
        slot: Slot,
        caller: Caller,
        instructions: Iterable[str],
        check: ReplyCheck | None = None,
        *,
        leaks_thoughts: bool = False,
        is_private: bool = False,
        beside: Sequence[ArtifactWritten] = (),
    ) -> None:
        """A private stream shows no draft. `beside` are documents that its step will log."""
        self._beside = beside
        self._room, self._caller = room, caller
        self._check, self._is_private = check, is_private
        self._card = room.cast.persona(slot.persona).card
        former = [name for names in room.former_names.values() for name in names]
        self._new_fence = partial(
            Fence,
            self._card.name,
            sorted(room.persona_names - {self._card.name}),
            slot.ceiling,
            words=slot.words,
            has_pane=not is_private,
            people=[*room.humans.values(), *former],
            instructions=tuple(instructions),
            leaks_thoughts=leaks_thoughts,
            is_dialogue=room.turns[-1].staging.in_scene,
            contests=slot.contests,
        )
        self._fence = self._new_fence()
        self._verdict: Verdict = "wait" if check else "pass"
        self._bubble: Bubble | None = None
        self._broken: Bubble | None = None
        self._shown = ""
        self.has_heard = False
        # What was logged as spoken, if anything.
        self.said = ""
        self.moved: list[ArtifactWritten] = []

    @classmethod
    def private(
        cls,
        room: RoomState,
        slot: Slot,
        caller: Caller,
        instructions: Iterable[str],
        traits: Traits,
    ) -> Self:
        """A stream whose text goes through the fence, but is not shown."""
        leaks = traits.leaks_thoughts
        return cls(room, slot, caller, instructions, leaks_thoughts=leaks, is_private=True)

    def begin(self) -> None:
        """Starts a try. Sentences of one that broke off stay in view until another completes."""
        if self._shown and not self._broken:
            bubble = self._fence.close(interrupted=True)
            self._show(bubble.text)
            self._broken = bubble if bubble.text else None
        self._fence, self._verdict = self._new_fence(), "wait" if self._check else "pass"
        self._show("")

    def discard(self) -> None:
        self._shown, self._broken, self.has_heard = "", None, False
        self.begin()

    async def hear(self, text: str) -> bool:
        self.has_heard |= bool(text.strip())
        for start in range(0, len(text), _PIECE):
            if start:
                # A server may send a whole reply at once, and other rooms are waiting.
                await asyncio.sleep(0)
            self._fence.feed(text[start : start + _PIECE])
        draft = self._fence.draft
        if self._check and self._verdict == "wait" and draft:
            self._verdict = await self._check.judge(self._fence.sentences, draft, is_whole=False)
        if self._verdict == "pass" and draft != self._shown:
            self._show(draft)
        return not self._fence.done and self._verdict in ("pass", "wait")

    def close(self, *, interrupted: bool = False) -> Bubble:
        """Returns the bubble as the fence leaves it, without logging it."""
        is_refused = self._verdict not in ("pass", "wait")
        self._bubble = self._bubble or self._fence.close(interrupted=interrupted or is_refused)
        return self._bubble

    async def finish(self, *, interrupted: bool = False) -> bool:
        """Log the bubble or its refusal, and say whether the model wrote one."""
        bubble = self.close(interrupted=interrupted)
        if bubble.moved:
            await self._say(bubble)
            return True
        if not bubble.text:
            return False
        sentences, verdict = split_sentences(bubble.text), self._verdict
        if self._check and verdict == "wait":
            verdict = await self._check.judge(sentences, bubble.text, is_whole=True)
        if not self._check or verdict == "pass" or verdict == "wait":
            await self._say(bubble)
        elif refusal := self._check.refusal(bubble.text, verdict):
            self._caller.log(refusal)
        else:
            await self._say(Bubble(sentences[0], trimmed=False))
        return True

    async def keep_what_was_shown(self) -> bool:
        """Logs the whole sentences that viewers have seen, and returns whether there were any."""
        bubble = self._broken or self.close(interrupted=True)
        if self._shown and (bubble.text or bubble.moved):
            await self._say(bubble)
        return bool(self.said)

    async def _say(self, bubble: Bubble) -> None:
        card, self.moved = self._card, self._in_the_pane(bubble.moved) if bubble.moved else []
        self.said = bubble.text or hand_off(self.moved[0])
        self._caller.log(PersonaSpoke(card.id, card.name, self.said, bubble.trimmed))
        consequences = self._check.consequences(bubble.text) if self._check else []
        for event in (*self.moved, *consequences):
            self._caller.log(event)
        for notice in await misquotations(
            self._room, card, f"{bubble.text}\n{bubble.moved}", self._caller
        ):
            self._caller.log(notice)

    def _in_the_pane(self, text: str) -> list[ArtifactWritten]:
        found = as_artifacts(self._room, self._card.id, WrittenAnswer("", (draft_of(text),)), ())
        taken = (each.number for each in self._beside)
        number = max([0, *self._room.artifacts, *taken]) + 1
        return [replace(each, number=number, version=1) for each in found]

    def _show(self, text: str) -> None:
        if not (self._is_private or self._broken):
            self._shown = text
            self._caller.show(Draft(self._card.id, self._card.name, text))


def hand_off(artifact: ArtifactWritten) -> str:
    """The bubble for a document that came with no remark: its title, which suits any language."""
    title = (
        " ".join(re.sub(r"[.!?。！？*_`<>\[\]:：]", " ", artifact.title).split()) or artifact.number
    )
    return f"*{title}*" + f" (v{artifact.version})" * (artifact.version > 1)


def broke_off(card: Card, error: ModelError) -> Noticed:
    return Noticed(f"{card.name}'s answer is kept as far as it came. {error}")


def empty_reply(model: Model, *, hit_cap: bool, has_heard: bool) -> ModelError:
    if hit_cap:
        cause = ": it used up its output on thinking. Choose a model that thinks less."
    elif has_heard:
        cause = ": it wrote no words of the persona's own. Try again, or another model."
    else:
        cause = (
            ", as some servers do when a prompt is too long. Try again, or give the window with "
            f"`tertulia models set {model.spec} --window N`."
        )
    return ModelError(Fault.EMPTY, f"{model.spec} gave an empty reply{cause}")
