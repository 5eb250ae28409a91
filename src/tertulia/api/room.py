"""One room, as the people in it act on it."""

import asyncio
import secrets
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from tertulia.api.attachments import check_file_count, placed
from tertulia.api.corrections import (
    Correction,
    check_is_a_chat,
    edited,
    is_unfinished,
    last_message_of,
    redone,
    undone,
)
from tertulia.api.settings import changed, check_providers, check_servers
from tertulia.errors import InputError, NotFound
from tertulia.exchange.artifacts import save
from tertulia.exchange.backstage import backstage
from tertulia.exchange.export import ExportFormat, export
from tertulia.exchange.items import find
from tertulia.exchange.reports import turn_report
from tertulia.models.caller import Caller
from tertulia.models.registry import Registry
from tertulia.models.request import Request
from tertulia.producer.cues import unknown_mentions
from tertulia.recall.finder import Finder
from tertulia.room import events, limits
from tertulia.room.card import Card, Presence
from tertulia.room.cast import Cast, human_id
from tertulia.room.deliberation import CouncilResumed
from tertulia.room.evidence import Document
from tertulia.room.signals import Notice, Signal, Viewer
from tertulia.room.state import RoomState
from tertulia.room.turn import Turn
from tertulia.runtime.loop import INTERRUPTED, RoomLoop
from tertulia.studies.learning.memory import Memories, fact_in
from tertulia.text.length import words
from tertulia.text.names import fold

DEFAULT_AUTHOR = "User"


def unwatched(signal: Signal) -> None:
    """The viewer of a turn that nobody watches."""


def checked_message(text: str) -> str:
    return limits.checked_text(text, "The message", limits.MESSAGE_CHARACTERS)


def checked_author(name: str | None) -> str:
    return limits.checked_name(DEFAULT_AUTHOR if name is None else name, "Your name")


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
        self._memories, self._attaching = memories, asyncio.Lock()
        self.id, self.name = loop.room_id, name
        self._loop, self._models, self._finder, self._load_cast = loop, models, finder, load_cast

    @property
    def state(self) -> RoomState:
        return self._loop.state

    @property
    def owner(self) -> tuple[str, str]:
        """The id and name of the first person here who is not a guest."""
        return next(iter(self._hosts.items()), None) or self.human(None)

    @property
    def warnings(self) -> list[str]:
        if not (damaged := len(self.state.damaged)):
            return []
        rest = "The rest is intact."
        if self.state.lost_settings:
            rest = "One held its settings, so give --model, --budget and --brief again."
        return [f"{damaged} damaged record(s) in “{self.name}” were skipped. {rest}"]

    async def ask(self, text: str, author: str | None = None, show: Viewer = unwatched) -> Turn:
        """The message is on disk before anything else is tried."""
        text = checked_message(text)
        await self.ready()
        was_held = bool(self.state.turns) and self.state.turns[-1].staging.aside
        if was_held and words(text) == ["ask", "anyway"]:
            return await self.retry(show)
        human, name = self.human(author)
        if human not in self.state.humans and author and fold(name) != fold(author).strip():
            show(Notice(f"A persona has that name, so you are {name} in this room."))
        asked = await self.hear(events.HumanSpoke(human, name, text))
        for notice in self.notices_for(text, human):
            show(Notice(notice))
        return await self._loop.answer(asked, show)

    async def edit(self, text: str, author: str | None = None, show: Viewer = unwatched) -> Turn:
        """Replace this person's last message, and have it answered anew."""
        new = events.HumanSpoke(*self.human(author), checked_message(text))
        await self.ready()
        check_is_a_chat(self.state)
        message = last_message_of(self.state, new.author)
        asked = await self.correct(lambda room: edited(room, message, new))
        return await self._loop.answer(asked, show)

    async def undo(self, author: str | None = None) -> None:
        """Take back this person's last message, with all that answered it."""
        await self._loop.append()
        check_is_a_chat(self.state)
        await self.correct(lambda room: undone(room, self.human(author)[0]))

    async def correct(self, correction: Correction) -> int:
        """What was remembered from a message goes with it, and so does a name made of it."""
        last = self.state.last_message
        old = last and find(self.state, last.seq)
        asked = await self._loop.correct(correction)
        if last and isinstance(old, events.HumanSpoke) and not find(self.state, last.seq):
            await self._memories.forget_message(self.id, old)
            self.name = await self._loop.name() or self.name
        if isinstance(new := find(self.state, asked), events.HumanSpoke):
            await self._memories.observe(self.id, self.state, new)
        return asked

    async def remove_instruction(self, instruction: str, guest: str | None = None) -> None:
        """A guest may remove only their own."""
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
        """One turn in which the personas answer each other."""
        return await self._loop.answer(await self.request_onward(), show)

    async def carry_on(self, show: Viewer = unwatched) -> Turn:
        """Finish the turn that is open, or else run the one that is owed."""
        asked = self.state.unanswered or self.state.asked
        return await self._loop.answer(asked, show, resume=True)

    async def carry_on_for(self, caller: Caller, show: Viewer = unwatched) -> Turn:
        """The same at another's expense: within its budget, and with each call on its record."""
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
        """`item` is a persona's message, or the end of a turn."""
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
        """For the turn that this entry closed, or else the latest."""
        if outcome is not None and outcome not in self.state.closed:
            raise NotFound("There is no such turn. It may have been taken back.")
        turns = self.state.turns[-1:] if outcome is None else [self.state.closed[outcome]]
        return backstage(self.state, turns[0] if turns else None, self._loop.desk.sent)

    async def attach(self, document: Document, owner: str | None, show: Viewer = unwatched) -> str:
        """For the room, or for one persona alone. Gives the name that it is known by."""
        card = None if owner is None else self.state.cast.card(owner)
        check_file_count(len(self.files_after([(document, owner)])))
        digested = await self._finder.digest(document, show)
        async with self._attaching:
            check_file_count(len(self.files_after([(document, owner)])))
            new = placed(digested, card, self.state.files)
            known = self.state.files.get(name := new.document.name)
            if known and (known.document.passages, known.owner) == (document.passages, new.owner):
                return name
            await self._loop.append(new)
        if known:
            show(Notice(f"{name} replaces the earlier file of that name."))
        elif name != document.name:
            show(Notice(f"Others read a {document.name} here, so this one is called {name}."))
        return name

    def files_after(
        self, new: Sequence[tuple[Document, str | None]], cast: Cast | None = None
    ) -> dict[str, events.Attached]:
        files, cast = dict(self.state.files), cast or self.state.cast
        for document, owner in new:
            attached = placed(document, cast.card(owner) if owner else None, files)
            files[attached.document.name] = attached
        return files

    async def detach(self, name: str) -> None:
        if name not in self.state.files:
            names = ", ".join(self.state.files) or "none"
            raise InputError(f"No file is called “{name}”. There is {names}.")
        await self._loop.append(events.Detached(name))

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
        if settings != self.state.settings:
            await self._loop.append(events.SettingsSet(settings))

    async def set_presence(self, name: str, presence: Presence) -> Card:
        card = self.state.cast.card(name)
        await self._loop.append(events.PresenceSet(card.id, presence))
        return card

    async def rename_human(self, author: str | None, new_name: str) -> str:
        await self._loop.append()
        return await self.name_human(self.human(author)[0], new_name)

    async def name_human(self, human: str, new_name: str, *, guest: bool = False) -> str:
        """A host who takes the name of someone in an imported transcript becomes that person."""
        other, name, state = *self.human(new_name), self.state
        if other in state.absent - state.guests and human not in state.guests:
            leaving = [events.HumanLeft(human)] if human in state.humans and human != other else []
            await self._loop.append(*leaving, events.HumanNamed(other, name))
        elif other != human and other in state.humans:
            who = "Someone who has left was" if other in state.absent else "Someone here is already"
            raise InputError(f"{who} called {name}. Choose another name.")
        else:
            await self._loop.append(events.HumanNamed(human, name, guest))
        return name

    async def seat_guest(self, name: str) -> str:
        """Their id. Someone who has left gets theirs back with their name."""
        human, name = self.human(name)
        if human in self.state.guests - self.state.absent:
            raise InputError(
                f"Someone here is already called {name}. If that is you, choose “Use another "
                "device” where you first joined, or ask the room's owner for your own link."
            )
        if human in self.state.absent:
            await self._loop.append(events.HumanNamed(human, name, guest=True))
        else:
            await self.name_human(human := f"g{secrets.token_hex(5)}", name, guest=True)
        return human

    async def keep_guests(self, invited: Collection[str]) -> None:
        """Any other guest has left."""
        gone = self.state.guests - self.state.absent - set(invited)
        if gone:
            await self._loop.append(*map(events.HumanLeft, sorted(gone)))

    def last_sent(self, name: str) -> Request | None:
        """The persona's latest prompt, if this process sent one. It holds the private profile."""
        return self._loop.desk.sent.get(self.state.cast.card(name).id)

    def report(self, turn: Turn) -> dict[str, object]:
        return turn_report(self.name, turn, self.state.public_view().names)

    def export(self, export_format: ExportFormat) -> str:
        return export(self.name, self.state, export_format)

    async def copy_of_state(self) -> RoomState:
        """One that no turn changes, so that another thread can read it."""
        return await asyncio.to_thread(RoomState, await self._loop.entries(after=0))

    async def ready(self) -> None:
        await self._loop.append()
        if not self.state.cast.personas:
            raise InputError(f"The cast of “{self.name}” cannot be read. Give one with --cast.")
        check_servers(self.state.settings, self.state.cast)

    async def make_way(self) -> None:
        """For a meeting or a council. A turn that a crash left open is closed."""
        busy = InputError("A turn is under way here. Let it end, or stop it.")
        if (asked := self.state.unanswered) is not None:
            if self._loop.is_running:
                raise busy
            await self._loop.dismiss(asked, INTERRUPTED)
        if self.state.open_turn:
            raise busy

    @property
    def _hosts(self) -> dict[str, str]:
        state = self.state
        return {human: name for human, name in state.people.items() if human not in state.guests}

    def human(self, author: str | None) -> tuple[str, str]:
        """The id and name of whoever goes by this name; with none, of the only host here."""
        humans = self.state.humans
        if author is None and len(self._hosts) == 1:
            return next(iter(self._hosts.items()))
        name = checked_author(author)
        cards = [persona.card for persona in self.state.cast.personas]
        taken = {fold(handle) for card in cards for handle in (card.name, *card.aliases)}
        while fold(name) in taken:
            name += " (guest)"
        # Nobody is taken for a person in an imported transcript until they give that name.
        away = {fold(humans[key]) for key in self.state.absent & humans.keys()}
        while author is None and fold(name) in away:
            name += " (you)"
        for human, known in humans.items():
            if fold(known) == fold(name):
                return human, known
        human = name
        while (human := human_id(human)) in humans:
            pass
        return human, name
