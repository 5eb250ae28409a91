"""The `ensemble` writer: one call for a whole turn, which opens with a backstage confer.

That call holds every speaker's profile. Whatever it fails to deliver is left to `seats`.
"""

import asyncio
import re

from tertulia.formats.panel.directive import directive
from tertulia.material.recall.novelty import Novelty
from tertulia.models.base import Fault, Model, ModelError, Traits
from tertulia.models.caller import Caller
from tertulia.prompts import render
from tertulia.replies.prompt import Cue, Prompt
from tertulia.replies.prompter import Prompter, in_scene
from tertulia.replies.reply_check import ReplyCheck
from tertulia.replies.reply_stream import ReplyStream, reply_tokens
from tertulia.room.events import ArtifactWritten, Conferred, Noticed
from tertulia.room.state import RoomState
from tertulia.text.thoughts import ThoughtFilter

_TAG = re.compile(r"<(/?)(confer|say)\b(?:[^<>=\n]*=)?([^<>\n]{0,120})>|</([^<>\n]{1,80})>", re.I)
_MAY_BECOME_A_TAG = re.compile(r"<(?:(?:/|say|confer)[^<>\n]{0,120}|[a-z]{0,5})\Z", re.I)
# Faults that separate calls for each seat would only meet again.
_FATAL = (Fault.BAD_KEY, Fault.NO_CREDIT, Fault.UNKNOWN_MODEL, Fault.RATE_LIMIT, Fault.OVERDUE)
_CONFER_TOKENS = 600
# Past this much text with no bubble begun, the model is not keeping to the form.
_MOST_BACKSTAGE_CHARACTERS = 6000


def suits_ensemble(room: RoomState) -> bool:
    """Whether one call can write the turn: no document, and no private model, tools or files."""
    turn = room.turns[-1]
    seated = {persona.card.id: persona for persona in room.cast.personas}
    voiced = turn.staging.conferring or [slot.persona for slot in turn.staging.slots]
    personas = list(map(seated.get, voiced))
    return (
        room.settings.writer == "ensemble"
        and turn.confer is None
        and not turn.failures
        and len(personas) > 1
        and not (turn.staging.artifact or room.artifacts or room.settings.mcp)
        and all(
            p and not (p.model or p.tools or p.lore or p.original) and not room.files_of(p.card.id)
            for p in personas
        )
    )


async def write_turn(prompter: Prompter, room: RoomState, model: Model, caller: Caller) -> None:
    slots = room.turns[-1].staging.slots
    personas = [in_scene(room.cast.persona(slot.persona), room, 0) for slot in slots]
    conferring = room.turns[-1].staging.conferring[1:]
    advisers = [in_scene(room.cast.persona(each), room, 0) for each in conferring]
    splitter = _TurnSplitter(room, caller, prompter.novelty(room, caller))

    async def compose(traits: Traits, again: bool) -> Cue:
        tasks = [directive(room, slot, traits) for slot in slots]
        parts = [(persona, task.text) for persona, task in zip(personas, tasks, strict=True)]
        text = render("ensemble", "en", parts=parts + [(each, "") for each in advisers])
        tokens = _CONFER_TOKENS + sum(map(reply_tokens, slots))
        instructions = (*(t.instructions for t in tasks), *(p.profile for p in personas + advisers))
        return Cue(text, instructions, tokens, opening="<confer>")

    async def perform(prompt: Prompt, traits: Traits) -> None:
        prompter.sent |= {slot.persona: prompt.request for slot in slots}
        splitter.instructions = prompt.instructions
        try:
            finish = await caller.call(model, prompt.request, splitter)
        except asyncio.CancelledError:
            await splitter.stop()
            raise
        await splitter.end(interrupted=finish is not None and finish.hit_cap)

    try:
        await prompter.work(room, model, caller, compose, perform, persona=personas[0])
    except ModelError as error:
        if error.fault in _FATAL and not splitter.delivered:
            raise
    finally:
        caller.log(Conferred(splitter.confer.strip()))
    if len(splitter.delivered) < len(slots) and not splitter.was_withheld:
        caller.log(
            Noticed("The ensemble's answer was malformed or cut, so seats were called one by one.")
        )


class _TurnSplitter:
    """Splits one stream into the confer and each slot's bubble, in the staged order."""

    def __init__(self, room: RoomState, caller: Caller, novelty: Novelty) -> None:
        self._room, self._caller, self._novelty = room, caller, novelty
        self._slots = room.turns[-1].staging.slots
        self._roster = room.public_view().roster
        self.instructions: tuple[str, ...] = ()
        # The text of each bubble so far.
        self.delivered: list[str] = []
        self._moved: list[ArtifactWritten] = []
        self.was_withheld = False
        self.confer = ""
        self.begin()

    def begin(self) -> None:
        self._thoughts, self._held = ThoughtFilter(), ""
        self._stream: ReplyStream | None = None
        self._is_conferring = True
        # A second try's later bubbles would answer words that nobody saw.
        self._is_broken = bool(self.delivered)
        self.confer = self.confer if self.delivered else ""

    def discard(self) -> None:
        self.begin()

    async def hear(self, text: str) -> bool:
        text = self._held + self._thoughts.feed(text)[0]
        while not self._is_broken and (tag := _TAG.search(text)):
            await self._route(text[: tag.start()])
            await self._turn_to(tag)
            text = text[tag.end() :]
        start = _MAY_BECOME_A_TAG.search(text)
        self._held = start[0] if start else ""
        await self._route(text[: start.start()] if start else text)
        is_over = len(self.delivered) == len(self._slots)
        return not (is_over or self._is_broken or len(self.confer) > _MOST_BACKSTAGE_CHARACTERS)

    async def end(self, *, interrupted: bool = False) -> None:
        stream, self._stream = self._stream, None
        if not stream:
            return
        was_written = await stream.finish(interrupted=interrupted)
        self._moved += stream.moved
        if stream.said:
            self.delivered.append(stream.said)
        else:
            self._is_broken, self.was_withheld = True, was_written

    async def stop(self) -> None:
        if self._stream:
            await self._stream.keep_what_was_shown()

    async def _route(self, text: str) -> None:
        if self._is_broken:
            return
        if self._is_conferring:
            self.confer += text
        elif self._stream and not await self._stream.hear(text):
            await self.end()

    async def _turn_to(self, tag: re.Match[str]) -> None:
        closes, kind, name, other = tag.groups()
        if kind and kind.lower() == "confer":
            await self.end()
            self._is_conferring = not closes
        # Notes may mention a tag, and a message may hold markup.
        elif (self._is_conferring and self.confer.strip()) or (other and not self._id_of(other)):
            await self._route(tag[0])
        else:
            await self.end()
            self._is_conferring = False
            if kind and not closes and not self._is_broken:
                self._open(self._id_of(name))

    def _open(self, speaker: str | None) -> None:
        slot = next(iter(self._slots[len(self.delivered) :]), None)
        if slot is None or speaker != slot.persona:
            self._is_broken = True
            return
        check = ReplyCheck(self._room, slot, self._novelty, self.delivered)
        self._stream = ReplyStream(
            self._room, slot, self._caller, self.instructions, check, beside=self._moved
        )
        self._stream.begin()

    def _id_of(self, name: str) -> str | None:
        return self._roster.find(name.strip(" \"'“”"))
