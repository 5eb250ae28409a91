"""A home: a folder of rooms, and the models that they may use."""

import asyncio
import os
import random
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from copy import copy
from dataclasses import fields
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, Self

from platformdirs import user_data_path

from tertulia import OwnModel
from tertulia.engine.attachments import read_attachments
from tertulia.engine.learning.arms import Arm
from tertulia.engine.learning.experiments import Experiments, Unit
from tertulia.engine.learning.lessons import Lessons
from tertulia.engine.learning.memory import Memories
from tertulia.engine.loop import RoomLoop
from tertulia.engine.own_model import OwnModelAdapter
from tertulia.engine.own_producer import OwnProducer, OwnTurnProducer
from tertulia.engine.people import checked_author
from tertulia.engine.room import Room
from tertulia.engine.settings import changed, check_providers, checked_grants
from tertulia.errors import InputError
from tertulia.exchange.cases import read_cases
from tertulia.exchange.casts.built_in import DEFAULT_CAST, load_cast
from tertulia.exchange.casts.cards.originals import OriginalCards
from tertulia.exchange.casts.drafting import draft_cast
from tertulia.exchange.casts.saved import SavedCasts
from tertulia.exchange.transcripts.message import Message
from tertulia.exchange.transcripts.reading import read_transcript
from tertulia.files import read_text
from tertulia.material.recall.finder import Finder
from tertulia.models.caller import Caller
from tertulia.models.registry import Registry
from tertulia.producer.readers.base import Reader, RulesReader
from tertulia.producer.readers.local.classifiers import Classifiers
from tertulia.producer.readers.local_reader import LocalReader
from tertulia.producer.readers.model_reader import ModelReader, deadline
from tertulia.producer.turn_producer import TurnProducer
from tertulia.replies.prompter import Prompter
from tertulia.review.report import review_report
from tertulia.review.transcript import measure_transcript
from tertulia.room import events, limits
from tertulia.room.card import Presence
from tertulia.room.cast import Cast, Style
from tertulia.room.documents import Document, check_file_count
from tertulia.room.learning import Learning
from tertulia.room.settings import Settings
from tertulia.room.signals import Viewer, unwatched
from tertulia.room.staging import Staging
from tertulia.room.state import RoomState
from tertulia.store.store import RoomSummary, Store
from tertulia.text.printable import printable
from tertulia.tools.config import ToolConfig
from tertulia.tools.outside import Outside
from tertulia.tools.servers import Servers

_SETTINGS = {field.name for field in fields(Settings)} - {"redirected"}


class Home:
    """Programs import it as `Tertulia`. `docs/library.md` says which methods are public."""

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        *,
        in_memory: bool = False,
        models: Iterable[OwnModel] = (),
        producer: OwnProducer | None = None,
        readers: Sequence[Reader] | None = None,
    ) -> None:
        """With `in_memory` no room is stored, but the home's models and casts are still read."""
        default = os.environ.get("TERTULIA_HOME") or user_data_path("tertulia", appauthor=False)
        self.path = Path(home or default).expanduser()
        url = os.environ.get("TERTULIA_DATABASE_URL")
        self.models = Registry(self.path / "models.toml")
        self.saved_casts = SavedCasts(self.path / "casts", self.models.check)
        self.original_cards = OriginalCards(self.path / "cards", self.saved_casts)
        self.store = Store(None) if in_memory else Store(self.path, url)
        self.lessons, self.experiments = Lessons(self.store), Experiments(self.store)
        self._scratch = Store(None)
        self.finder = Finder()
        self.tool_config = ToolConfig(self.path)
        self.servers = Servers(self.tool_config)
        self.outside = Outside(self.tool_config, self.servers, is_in_person=True)
        self._own_producer = producer
        for model in models:
            self.models.add(OwnModelAdapter(model))
        local = LocalReader(Classifiers())
        self._readers = readers or (ModelReader(self.models.get, local), local, RulesReader())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self.servers.close()
        await self.models.close()
        await self.store.close()
        await self._scratch.close()

    def casts(self) -> dict[str, dict[str, str]]:
        """Each cast that can be named, with its personas' cards."""
        return {
            name: {each.card.name: each.card.lane for each in cast.personas}
            for name, cast in self.saved_casts.readable().items()
        }

    async def room(
        self,
        name: str | None = None,
        *,
        cast: str | os.PathLike[str] | None = None,
        attach: Sequence[str | os.PathLike[str]] = (),
        **settings: Any,
    ) -> Room:
        """Makes a room or continues it. The settings are the command's flags, such as `model`."""
        if unknown := settings.keys() - _SETTINGS:
            known = ", ".join(sorted(_SETTINGS))
            raise InputError(f"“{min(unknown)}” is not a setting. Choose from {known}.")
        paths = [attach] if isinstance(attach, str | os.PathLike) else attach
        files = await read_attachments([os.fspath(each) for each in paths], self.outside, unwatched)
        chosen = None if cast is None else os.fspath(cast)
        return await self.enter(name, chosen, files=files, **settings)

    async def review(self, transcript: Sequence[Message] | Path | str) -> dict[str, Any]:
        """Reviews messages, a file or a transcript's text, as `review --json` does."""
        if isinstance(transcript, Path):
            messages = read_transcript(read_text(transcript), str(transcript))
        elif isinstance(transcript, str):
            messages = read_transcript(transcript, "The transcript")
        else:
            messages = [each.cleaned for each in transcript]
        return review_report(await measure_transcript(messages, unwatched))

    async def enter(
        self,
        name: str | None = None,
        cast: str | Cast | None = None,
        presence: Mapping[str, Presence] = {},
        files: Sequence[tuple[Document, str | None]] = (),
        show: Viewer = unwatched,
        author: str | None = None,
        **changes: Any,
    ) -> Room:
        """Make a room, or continue it. The cast and settings change only where they are given.

        Each of `files` comes with the name of the one persona that may see it, or None.
        """
        names = [(document.name, owner) for document, owner in files]
        if twice := next((each for each in names if names.count(each) > 1), None):
            raise InputError(f"Two attachments are called {twice[0]}. Rename one.")
        check_file_count(document for document, _ in files)
        changes = {key: value for key, value in changes.items() if value is not None}
        chosen = None if cast is None else self.read_cast(cast)
        await self.check_producer(changes.get("producer"))
        if name is not None:
            name = limits.checked_name(name, "The room's name")
        if name is None or not await self.store.find(name):
            enrolled, arm = await self.experiments.draw(checked_author(author), changes) or (
                None,
                {},
            )
            settings = self.new_settings({"seed": random.randrange(2**31), **arm, **changes})
            seated = self.load_cast(chosen, settings.model)
            checked_grants(settings.mcp, seated, self.tool_config)
            for persona in (*presence, *(owner for _, owner in files if owner)):
                seated.card(persona)
            first: list[events.Event] = [events.CastSet(seated), events.SettingsSet(settings)]
            first += [enrolled] if enrolled else []
            name = await self._create(name, [*first, *_greetings(seated, checked_author(author))])
        room = await self.open(name)
        room.attachments.check_space(files, chosen)
        if is_recast := chosen and chosen != room.state.cast:
            self.load_cast(chosen, changes.get("model") or room.state.settings.model)
        await room.change(**{key: value for key, value in changes.items() if key != "mcp"})
        if chosen and is_recast:
            await room.log(events.CastSet(chosen))
        await room.change(mcp=changes.get("mcp"))
        for persona, wanted in presence.items():
            await room.set_presence(persona, wanted)
        await room.attachments.attach(files, show)
        return room

    async def open(self, name: str) -> Room:
        """Opens a room that already exists."""
        return (await self.load(await self.id_of(name), name))[0]

    async def load(self, room_id: str, name: str) -> tuple[Room, RoomLoop]:
        return await self._load(self.store, room_id, name, self.lessons.learning_for)

    @asynccontextmanager
    async def scratch_room(self, log: Sequence[events.Event]) -> AsyncIterator[Room]:
        """Makes a temporary room in memory, which is given nothing remembered about anyone."""

        async def learning_for(room: RoomState) -> Learning:
            return Learning(policy=(await self.lessons.learning_for(room)).policy)

        room_id = await self._scratch.create(name := uuid.uuid4().hex, log)
        assert room_id
        try:
            yield (await self._load(self._scratch, room_id, name, learning_for))[0]
        finally:
            await self._scratch.erase(room_id)

    @asynccontextmanager
    async def rehearsal(self, name: str | None) -> AsyncIterator[Self]:
        """Yields a temporary copy of this home that holds only that room."""
        twin = copy(self)
        twin.store = Store(None)
        try:
            if name and (room_id := await self.store.find(name)):
                await twin.store.restore(name, await self.store.records(room_id))
            yield twin
        finally:
            await twin.store.close()

    async def _load(
        self,
        store: Store,
        room_id: str,
        name: str,
        learning_for: Callable[[RoomState], Awaitable[Learning]],
    ) -> tuple[Room, RoomLoop]:
        own = self._own_producer
        turn_producer = OwnTurnProducer(self._readers, own) if own else TurnProducer(self._readers)
        outside = Outside(self.tool_config) if store is self._scratch else self.outside
        new_prompter = partial(Prompter, self.finder, self.models.get, outside)
        loop = RoomLoop(store, room_id, turn_producer, new_prompter, learning_for)
        await loop.append()
        return Room(name, loop, self.models, self.finder, self.read_cast, Memories(store)), loop

    async def check_producer(self, name: str | None) -> None:
        deadline()
        if name == "learned" and not (await self.lessons.learned()).live:
            raise InputError("No learned policy is approved. See `tertulia learn --help`.")

    async def start_experiment(self, name: str, arms: tuple[Arm, Arm], per: Unit) -> None:
        for arm in arms:
            if "assistant" in arm:
                raise InputError("A live room needs a panel. Compare with `tertulia ab` instead.")
            await self.check_producer(arm.get("producer"))
            self.new_settings({key: value for key, value in arm.items() if key != "prompts"})
        await self.experiments.start(name, arms, per)

    async def branch(self, name: str, new_name: str, before: int) -> Room:
        """Copies a room up to the message with this sequence number, unless `new_name` exists."""
        entries = await self.store.append(await self.id_of(name), (), after=0)
        entries = [entry for entry in entries if entry.seq < before]
        kept = [entry.event for entry in entries]
        if turn := (await asyncio.to_thread(RoomState, entries)).open_turn:
            kept.append(events.TurnClosed("answered" if turn.replies else "stopped"))
        if any(isinstance(event, events.Damaged) for event in kept):
            raise InputError(f"“{name}” has a damaged record, so it cannot be copied.")
        await self.store.create(limits.checked_name(new_name, "The new name"), kept)
        return await self.open(new_name)

    async def rooms(self, search: str = "") -> list[RoomSummary]:
        return await self.store.summaries(printable(search).strip())

    async def is_new(self) -> bool:
        """Whether no model has been chosen and no room made."""
        return not (self.models.fixed or self.models.config.default or await self.rooms())

    async def rename(self, name: str, new_name: str) -> str:
        new_name = limits.checked_name(new_name, "The new name")
        await self.store.rename(await self.id_of(name), new_name)
        return new_name

    async def erase(self, *names: str) -> None:
        for room_id in [await self.id_of(name) for name in names]:
            await self.erase_by_id(room_id)

    async def erase_by_id(self, room_id: str) -> None:
        """Erases a room. Facts from it go first, so that a crash leaves none behind."""
        log = await self.store.append(room_id, (), after=0)
        said = [entry.event for entry in log if isinstance(entry.event, events.HumanSpoke)]
        await self.lessons.memories.forget_room(room_id, said)
        await self.store.erase(room_id)

    async def stage(
        self, cases: str, source: str, show: Viewer = unwatched, **changes: Any
    ) -> AsyncIterator[tuple[Staging, Mapping[str, str]]]:
        """Stages each case as a live turn would be. Yields the staging and each id's name."""
        turn_producer = TurnProducer(self._readers)
        caller = Caller.unlogged(show)
        for room in list(read_cases(cases, source, self.new_settings(changes))):
            view = room.public_view()
            produced = await turn_producer.produce(view, caller)
            yield produced.staging, view.names

    async def draft_cast(
        self, wish: str, size: int, model: str | None, show: Viewer, *, fiction: bool
    ) -> str:
        """Has a model draft a cast, and returns it as the text of a cast file."""
        wish = limits.checked_text(wish, "The description", limits.CARD_CHARACTERS * 4)
        if not 1 <= size <= limits.PERSONAS:
            raise InputError(f"A cast has 1 to {limits.PERSONAS} personas.")
        chosen = self.models.get(model or self.models.default)
        style: Style = "fiction" if fiction else "advice"
        return await draft_cast(wish, size, style, chosen, Caller.unlogged(show))

    def new_settings(self, changes: Mapping[str, Any]) -> Settings:
        model = changes.get("model") or self.models.default
        usual = Settings(web=self.tool_config.has_saved_search)
        return changed(usual, {**changes, "model": model}, self.models)

    async def _create(self, name: str | None, first: Sequence[events.Event]) -> str:
        if name:
            # If another process has just made it, we join that one.
            await self.store.create(name, first)
            return name
        numbers = count(len(await self.rooms()) + 1)
        while not await self.store.create(unused := f"room-{next(numbers)}", first):
            pass
        return unused

    def load_cast(self, cast: str | Cast | None, room_model: str | None = None) -> Cast:
        """Reads a cast by name or path, and checks that the user has chosen its providers."""
        check_providers(found := self.read_cast(cast), room_model, self.models)
        return found

    def read_cast(self, cast: str | Cast | None) -> Cast:
        if cast is None or isinstance(cast, Cast):
            return cast or load_cast(DEFAULT_CAST)
        return load_cast(self.saved_casts.locate(cast), self.models.check)

    async def id_of(self, name: str) -> str:
        if room_id := await self.store.find(limits.checked_name(name, "The room's name")):
            return room_id
        raise InputError(f"There is no room called “{name}”. `tertulia rooms` lists them.")


def _greetings(cast: Cast, person: str) -> list[events.Event]:
    """The messages with which characters open a new room."""
    greeters = (each.facing(person) for each in cast.personas if each.greeting)
    return [events.PersonaSpoke(each.card.id, each.card.name, each.greeting) for each in greeters]
