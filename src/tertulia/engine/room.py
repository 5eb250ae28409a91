"""One room, and all that people do in it. `docs/library.md` says which methods are public."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from tertulia.engine import results
from tertulia.engine.attachments import Attachments
from tertulia.engine.backstage import backstage
from tertulia.engine.corrections import (
    Correction,
    check_is_a_chat,
    edited,
    is_unfinished,
    last_message_of,
    redone,
    undone,
)
from tertulia.engine.jobs import Job
from tertulia.engine.learning.memory import Memories, fact_in
from tertulia.engine.live.items import find
from tertulia.engine.loop import INTERRUPTED, RoomLoop
from tertulia.engine.people import People
from tertulia.engine.results import Event, Listener, viewer
from tertulia.engine.settings import changed, check_providers, check_servers, checked_grants
from tertulia.errors import InputError, NotFound
from tertulia.exchange.artifacts import save
from tertulia.exchange.export import ExportFormat, export
from tertulia.exchange.transcripts.message import Message
from tertulia.exchange.transcripts.rooms import messages_of
from tertulia.formats.council import convening as councils
from tertulia.formats.council.criteria import DEFAULT_CRITERIA
from tertulia.formats.meeting import convening as meetings
from tertulia.material.recall.finder import Finder
from tertulia.models.caller import Caller
from tertulia.models.registry import Registry
from tertulia.models.request import Request
from tertulia.producer.readers.wording.cues import unknown_mentions
from tertulia.room import events, limits
from tertulia.room.card import Card, Presence
from tertulia.room.cast import Cast
from tertulia.room.council_events import CouncilResumed
from tertulia.room.reports import turn_report
from tertulia.room.signals import Notice, Viewer, unwatched
from tertulia.room.state import RoomState
from tertulia.room.turn import Turn
from tertulia.text.length import words
from tertulia.text.names import fold


def checked_message(text: str) -> str:
    return limits.checked_text(text, "The message", limits.MESSAGE_CHARACTERS)


class Room:
    def __init__(
        self,
        name: str,
        loop: RoomLoop,
        models: Registry,
        finder: Finder,
        load_cast: Callable[[str | Cast], Cast],
        memories: Memories,
    ) -> None:
        self._memories = memories
        self.people, self.attachments = People(loop), Attachments(loop, finder)
        self.id, self.name = loop.room_id, name
        self._loop, self._models, self._load_cast = loop, models, load_cast

    @property
    def state(self) -> RoomState:
        return self._loop.state

    @property
    def messages(self) -> list[Message]:
        return messages_of(self.state)

    @property
    def is_meeting(self) -> bool:
        return self.state.meeting is not None

    async def ask(
        self, text: str, *, author: str | None = None, on_event: Listener | None = None
    ) -> results.Turn:
        """Runs a turn. A model's failure is the turn's status; bad input raises `InputError`."""
        turn = await self.send(text, author, viewer(on_event))
        replies = tuple(Message(line.name, line.text) for line in turn.replies)
        why = " ".join(dict.fromkeys(filter(None, [turn.why, *(f.message for f in turn.failures)])))
        return results.Turn(str(turn.status), why, replies, self.report(turn))

    async def stream(self, text: str, *, author: str | None = None) -> AsyncIterator[Event]:
        """Yields a turn's events as they happen. Closing the iterator stops the turn."""
        run = Job[Event, results.Turn](
            lambda listener: self.ask(text, author=author, on_event=listener)
        )
        try:
            async for event in run.follow():
                if event:
                    yield event
            if (turn := run.task.result()).status != "answered":
                yield Event("notice", turn.why)
        finally:
            await run.stop()

    async def meet(
        self, topic: str, *, turns: int | None = None, on_event: Listener | None = None
    ) -> dict[str, Any]:
        """Holds a meeting, and returns what `tertulia meet --json` prints.

        The same topic again resumes the meeting, and another topic steers it.
        """
        await meetings.take_up(self, meetings.checked_topic(topic), turns)
        await meetings.sit(self, viewer(on_event))
        return meetings.report(self)

    async def council(
        self,
        question: str,
        *,
        founders: Sequence[str] | int | None = None,
        models: Sequence[str] = (),
        criteria: str = DEFAULT_CRITERIA,
        implement: bool = False,
        on_event: Listener | None = None,
    ) -> dict[str, Any]:
        """Returns what `tertulia council run --json` prints. The same question resumes it."""
        question = councils.checked_question(question)
        terms = councils.Terms(question, founders, models, criteria, implement)
        council = await councils.take_up(self, terms, self._models)
        await councils.sit(self, viewer(on_event))
        return councils.report(self, councils.council_of(self, council.number))

    def export(self, format: ExportFormat = "jsonl") -> str:
        if format not in get_args(ExportFormat):
            raise InputError(f"The format is one of {', '.join(get_args(ExportFormat))}.")
        return export(self.name, self.state, format)

    @property
    def warnings(self) -> list[str]:
        if not (damaged := len(self.state.damaged)):
            return []
        rest = "The rest is intact."
        if self.state.lost_settings:
            rest = "One held its settings, so give --model, --budget and --brief again."
        return [f"{damaged} damaged record(s) in “{self.name}” were skipped. {rest}"]

    async def send(self, text: str, author: str | None = None, show: Viewer = unwatched) -> Turn:
        """Sends a message and runs its turn. The message is stored before any model is called."""
        text = checked_message(text)
        await self.ready()
        was_held = bool(self.state.turns) and self.state.turns[-1].staging.aside
        if was_held and words(text) == ["ask", "anyway"]:
            return await self.retry(show)
        human, name = self.people.human(author)
        if human not in self.state.humans and author and fold(name) != fold(author).strip():
            show(Notice(f"A persona has that name, so you are {name} in this room."))
        asked = await self.hear(events.HumanSpoke(human, name, text))
        for notice in self.notices_for(text, human):
            show(Notice(notice))
        return await self._loop.answer(asked, show)

    async def edit(self, text: str, author: str | None = None, show: Viewer = unwatched) -> Turn:
        """Replace this person's last message, and have it answered anew."""
        new = events.HumanSpoke(*self.people.human(author), checked_message(text))
        await self.ready()
        check_is_a_chat(self.state)
        message = last_message_of(self.state, new.author)
        asked = await self.correct(lambda room: edited(room, message, new))
        return await self._loop.answer(asked, show)

    async def undo(self, author: str | None = None) -> None:
        """Take back this person's last message, with all that answered it."""
        await self._loop.append()
        check_is_a_chat(self.state)
        await self.correct(lambda room: undone(room, self.people.human(author)[0]))

    async def correct(self, correction: Correction) -> int:
        """Applies a correction, and drops any memory or room name made from a removed message."""
        last = self.state.last_message
        old = last and find(self.state, last.seq)
        asked = await self._loop.correct(correction)
        if last and isinstance(old, events.HumanSpoke) and not find(self.state, last.seq):
            await self._memories.forget_message(self.id, old)
            await self.attachments.detach_links_of(old.text)
            self.name = await self._loop.name() or self.name
        if isinstance(new := find(self.state, asked), events.HumanSpoke):
            await self._memories.observe(self.id, self.state, new)
        return asked

    async def remove_instruction(self, instruction: str, guest: str | None = None) -> None:
        """Ends a standing instruction. A guest may end only their own."""
        standing = self.state.standing or ()
        if not any(each.id == instruction and guest in (None, each.author) for each in standing):
            raise NotFound("There is no such instruction. It may have been removed already.")
        await self._loop.append(events.InstructionRemoved(instruction))

    async def call_on(self, names: Sequence[str], show: Viewer = unwatched) -> Turn:
        """Have these personas speak, with no new message."""
        return await self._loop.answer(await self.request_call(names), show)

    async def retry(self, show: Viewer = unwatched) -> Turn:
        """Run the last turn again, in its place if it failed or was stopped.

        A message that was held as an aside is now answered.
        """
        return await self._loop.answer(await self.request_retry(), show)

    async def let_continue(self, show: Viewer = unwatched) -> Turn:
        """Run one turn in which the personas answer each other."""
        return await self._loop.answer(await self.request_onward(), show)

    async def carry_on(self, show: Viewer = unwatched) -> Turn:
        """Finish the turn that is open, or else run the one that is owed."""
        asked = self.state.unanswered or self.state.asked
        return await self._loop.answer(asked, show, resume=True)

    async def carry_on_for(self, caller: Caller, show: Viewer = unwatched) -> Turn:
        """Like `carry_on`, but within another caller's budget, and charged to that caller."""
        await self.ready()
        before, spent = self.state.seq, self.state.spending.known_cost
        await self.change(budget="none" if caller.left is None else spent + max(0, caller.left))
        try:
            return await self.carry_on(show)
        finally:
            for entry in await self._loop.entries(after=before):
                if isinstance(entry.event, events.CallMade):
                    caller.charge(entry.event)

    async def hear(self, message: events.HumanSpoke) -> int:
        """Log a message, and remember what it asks to have remembered."""
        asked = await self._loop.append(message)
        await self._memories.observe(self.id, self.state, message)
        return asked

    async def rate(self, human: str, item: int, rating: events.Rating | None) -> None:
        """Records a rating of `item`, which is a persona's message or the end of a turn."""
        if not isinstance(find(self.state, item), events.PersonaSpoke | events.TurnClosed):
            raise NotFound("There is no such reply or turn to rate. It may have been taken back.")
        if self.state.ratings.get(human, {}).get(item) != rating:
            await self.log(events.Rated(human, item, rating))
            await self._memories.note_rating(self.id, self.state, human, item)

    async def log(self, *new: events.Event) -> int:
        """Add events, catch up with other processes, and give the last sequence number."""
        return await self._loop.append(*new)

    def notices_for(self, message: str, human: str) -> list[str]:
        strangers = unknown_mentions(self.state.public_view(), message)
        notices = [f"Nobody here is called @{', @'.join(strangers[:3])}."] if strangers else []
        if fact_in(self.state, human, message):
            notices.append("That is remembered for your other rooms. Memory shows and erases it.")
        return notices

    async def request_call(self, names: Sequence[str]) -> int:
        await self.ready()
        personas = tuple(dict.fromkeys(self.state.cast.card(name).id for name in names))
        return await self._loop.append(events.TurnRequested(personas))

    async def request_retry(self) -> int:
        await self.ready()
        if not self.state.turns and not self.state.owes_turn:
            raise InputError("There is nothing to retry. Send a message first.")
        if (council := self.state.last_council) and not council.is_finished:
            await self._loop.append(*[] if self.state.sitting else [CouncilResumed(council.number)])
            return council.requested
        if is_unfinished(self.state):
            return await self.correct(redone)
        return await self._loop.append(events.TurnRequested())

    async def request_onward(self) -> int:
        await self.ready()
        if not self.state.lines or self.state.lines[-1].role != "persona":
            raise InputError("There is no reply to continue from. Ask something first.")
        view = self.state.public_view()
        if sum(seat.presence == Presence.ACTIVE for seat in view.seats) < 2:
            raise InputError("It takes two personas to talk. Unmute one, or have one join.")
        if view.previous and view.previous.distress:
            raise InputError("The room is waiting to hear from you, so it will not talk on.")
        return await self._loop.append(events.TurnRequested(onward=True))

    def speaker(self, author: str | None) -> tuple[str, str]:
        """The id and name under which this author speaks here."""
        return self.people.human(author)

    def card(self, persona_id: str) -> Card:
        for persona in self.state.cast.personas:
            if persona.card.id == persona_id:
                return persona.card
        raise NotFound("That persona is not in this room. It may have left.")

    def artifact(self, number: int, version: int) -> events.ArtifactWritten:
        for artifact in self.state.artifacts.get(number, ()):
            if artifact.version == version:
                return artifact
        raise NotFound("There is no such artifact. It may have been taken back.")

    def backstage(self, outcome: int | None = None) -> dict[str, Any]:
        """How a turn came about: the one that the entry `outcome` closed, or else the latest."""
        if outcome is not None and outcome not in self.state.closed:
            raise NotFound("There is no such turn. It may have been taken back.")
        turns = self.state.turns[-1:] if outcome is None else [self.state.closed[outcome]]
        return backstage(self.state, turns[0] if turns else None, self._loop.prompter.sent)

    async def join(self, cast: str | Cast, name: str) -> Card:
        """Seat one persona of another cast."""
        source = self._load_cast(cast)
        persona = source.persona(source.card(name).id)
        await self._loop.append()
        check_providers(Cast((persona,)), self.state.settings.model, self._models)
        cast_now = self.state.cast.joined_by(persona, self.state.humans.values())
        await self._loop.append(events.CastSet(cast_now))
        return persona.card

    async def leave(self, name: str) -> Card:
        await self._loop.append()
        card = self.state.cast.card(name)
        await self._loop.append(events.CastSet(self.state.cast.without(card)))
        return card

    def save_artifacts(self, folder: Path, *, every_version: bool = False) -> list[Path]:
        if not self.state.artifacts:
            raise InputError("Nothing has been written here yet. Ask for a document first.")
        return [
            save(artifact, folder)
            for versions in self.state.artifacts.values()
            for artifact in (versions if every_version else versions[-1:])
        ]

    async def set_aside(self, why: str) -> None:
        """Close the turn that is open or owed, without running it."""
        asked = self.state.unanswered or self.state.asked
        await self._loop.dismiss(asked, events.TurnClosed("stopped", why))

    def stop(self) -> None:
        self._loop.stop()

    async def change(self, **changes: Any) -> None:
        await self._loop.append()
        settings = changed(self.state.settings, changes, self._models)
        if changes.get("mcp"):
            config = self._loop.prompter.outside.config
            settings = replace(settings, mcp=checked_grants(settings.mcp, self.state.cast, config))
        if settings != self.state.settings:
            await self._loop.append(events.SettingsSet(settings))

    async def set_presence(self, name: str, presence: Presence) -> Card:
        card = self.state.cast.card(name)
        await self._loop.append(events.PresenceSet(card.id, presence))
        return card

    def last_sent(self, name: str) -> Request | None:
        """The persona's latest prompt, if this process sent one. It holds the private profile."""
        return self._loop.prompter.sent.get(self.state.cast.card(name).id)

    def report(self, turn: Turn) -> dict[str, object]:
        return turn_report(self.name, turn, self.state.public_view().names)

    async def copy_of_state(self) -> RoomState:
        """A copy of the state that no turn changes, so that another thread can read it."""
        return await asyncio.to_thread(RoomState, await self._loop.entries(after=0))

    async def ready(self) -> None:
        await self._loop.append()
        if not self.state.cast.personas:
            raise InputError(f"The cast of “{self.name}” cannot be read. Give one with --cast.")
        check_servers(self.state.settings, self.state.cast)

    async def require_idle(self) -> None:
        """Readies the room for a meeting or a council, closing a turn that a crash left open."""
        busy = InputError("A turn is under way here. Let it end, or stop it.")
        if (asked := self.state.unanswered) is not None:
            if self._loop.is_running:
                raise busy
            await self._loop.dismiss(asked, INTERRUPTED)
        if self.state.open_turn:
            raise busy
