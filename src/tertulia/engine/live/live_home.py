"""The live rooms of one home, for a program that stays up and serves many people."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count
from time import monotonic, time
from typing import Any, Self

from tertulia.engine.home import Home
from tertulia.engine.jobs import Job, Jobs
from tertulia.engine.live.broadcast import Broadcaster
from tertulia.engine.live.items import find
from tertulia.engine.live.live_room import LiveRoom, Pace
from tertulia.engine.live.read_ahead import ReadAhead
from tertulia.engine.people import checked_author
from tertulia.errors import InputError, NotFound, TertuliaError
from tertulia.exchange.casts.reader import read_form
from tertulia.formats.council import convening as councils
from tertulia.formats.meeting import convening as meetings
from tertulia.room import events, limits
from tertulia.room.cast import Cast
from tertulia.room.signals import Signal, Viewer
from tertulia.room.titles import UNNAMED, title_of, without_copy_number
from tertulia.store.database import News
from tertulia.store.invites import Invite, Invites
from tertulia.store.store import Head, RoomSummary

_CHECK_SECONDS = 1.0
_IDLE_SECONDS = 600.0
# This many rooms are loaded at the start and never unloaded, as a long room is slow to read.
_KEPT_ROOMS = 8
# A turn that was cut longer ago than this is resumed only when someone comes to see it.
_RESUME_SECONDS = 3600.0
# A turn that has logged nothing for this long may have lost its process.
_STALLED_SECONDS = 2.0
_NO_ROOM = "There is no such room. It may have been deleted."

# A job that checks a model or drafts a cast.
PageJob = Job[Signal, Cast | None]


class LiveHome:
    def __init__(self, home: Home, pace: Pace | None = None) -> None:
        self.home, self._pace = home, pace or Pace()
        self.invites = Invites(home.store)
        self._read_ahead = ReadAhead(home.models, home.finder)
        self.jobs = Jobs[Signal, Cast | None]()
        self.model_check: PageJob | None = None
        self.is_closed = False
        self._rooms: dict[str, LiveRoom] = {}
        self._loading = asyncio.Lock()
        self._news_tasks: set[asyncio.Task[None]] = set()
        self._maintenance: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        latest = (await self.home.rooms())[:_KEPT_ROOMS]
        self._maintenance = asyncio.create_task(self._maintain(latest))
        self.home.store.database.on_news = self._on_news
        await self.home.store.database.listen()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        self.is_closed = True
        if self._maintenance:
            self._maintenance.cancel()
            await asyncio.wait([self._maintenance])
        await asyncio.gather(*self._news_tasks)
        async with self._loading:
            await asyncio.gather(*map(self._unload, list(self._rooms)))
        await self.jobs.close()
        await self._read_ahead.close()

    async def enter(self, room_id: str) -> LiveRoom:
        if not (name := await self.home.store.name_of(room_id)):
            await self._unload(room_id)
            raise NotFound(_NO_ROOM)
        live = self._rooms.get(room_id) or await self._load(room_id, name)
        live.room.name, live.entered = name, monotonic()
        await live.catch_up()
        return live

    async def create(
        self, cast: str | None, name: str | None, owner: str | None, **settings: Any
    ) -> LiveRoom:
        """Makes a room. `cast` names a built-in or saved cast, and is never a path."""
        if name and await self.home.store.find(limits.checked_name(name, "The room's name")):
            raise InputError(f"There is already a room called “{name}”. Choose another name.")
        owner = checked_author(owner) if owner else None
        seated = self.home.saved_casts.load(cast) if cast else None
        room = await self.home.enter(name or None, seated, author=owner, **settings)
        if owner:
            await room.people.rename_human(owner, owner)
        return await self.enter(room.id)

    async def change(self, live: LiveRoom, **settings: Any) -> None:
        await self.home.check_producer(settings.get("producer"))
        async with live.acting:
            await live.room.change(**settings)

    async def rename(self, live: LiveRoom, name: str) -> None:
        name = limits.checked_name(name, "The new name")
        await self.home.store.rename(live.id, name)
        live.room.name = name
        live.wake()

    async def name_after(self, live: LiveRoom, message: int) -> None:
        """A room that has only a number takes its name from its first message."""
        first = next((line for line in live.state.lines if line.role == "human"), None)
        if first and first.seq == message and UNNAMED.fullmatch(live.room.name):
            with suppress(InputError):
                await self.rename(live, await self._free_name(title_of(first.text)))

    async def branch(self, live: LiveRoom, through: int) -> LiveRoom:
        if not isinstance(find(live.state, through), events.HumanSpoke | events.PersonaSpoke):
            raise NotFound("There is no such message to branch at. It may have been taken back.")
        name = await self._free_name(title_of(without_copy_number(live.room.name)))
        copy = await self.home.branch(live.room.name, name, through + 1)
        # Otherwise the copy would go back to an earlier model, or to having no budget.
        if copy.state.settings != live.state.settings:
            await copy.log(events.SettingsSet(live.state.settings))
        return await self.enter(copy.id)

    async def convene(self, live: LiveRoom, topic: str, turns: int) -> LiveRoom:
        """Starts a meeting. A room with messages is copied first, so its panel can go on."""
        topic, turns = meetings.checked_topic(topic), meetings.checked_turns(turns)
        await live.files_read()
        meetings.check_ready(live.room)
        if live.state.lines:
            name = await self._free_name(title_of(topic))
            copy = await self.home.branch(live.room.name, name, live.state.seq + 1)
            live = await self.enter(copy.id)
        async with live.acting:
            await meetings.convene(live.room, topic, turns)
            live.run()
        await self.name_after(live, live.state.lines[0].seq)
        return live

    async def call_council(self, live: LiveRoom, terms: councils.Terms) -> int:
        """Calls a council, and returns its number. One just like the latest is not called again."""
        terms = replace(terms, question=councils.checked_question(terms.question))
        await live.files_read()
        async with live.acting:
            council = await councils.take_up(live.room, terms, self.home.models)
            live.run()
        await self.name_after(live, council.began)
        return council.number

    async def resume_council(
        self, live: LiveRoom, number: int, models: Mapping[str, str], *, implement: bool
    ) -> None:
        # No model is changed for a council that does not exist.
        councils.council_of(live.room, number)
        if models:
            await self.set_models(live, models)
        async with live.acting:
            council = councils.council_of(live.room, number)
            if implement and not council.call.implement:
                await councils.implement(live.room, council)
            await councils.resume(live.room, councils.council_of(live.room, number))
            live.run()

    async def set_models(self, live: LiveRoom, models: Mapping[str, str]) -> None:
        """Gives personas, by name, models of their own. With "", one goes back to the room's."""
        async with live.acting:
            await councils.assign_models(live.room, (), models, self.home.models)

    async def erase(self, live: LiveRoom) -> None:
        async with self._loading:
            await self._unload(live.id)
            await self.home.erase_by_id(live.id)

    async def invite(self, live: LiveRoom, *, shares_brief: bool | None = None) -> Invite:
        async with live.acting:
            await live.room.change(shares_brief=shares_brief)
            human, name = live.room.people.owner
            # Else a guest could take the name that the owner has not used yet.
            if human not in live.state.people:
                await live.room.people.name_human(human, name)
        return await self.invites.create(live.id)

    async def admit(self, invite: Invite, name: str) -> str:
        """Lets a new guest in by an invite, and returns their token."""
        live = await self.enter(invite.room)
        async with live.acting:
            if len(await self._invited(live.id)) >= limits.GUESTS:
                raise InputError(f"This room has {limits.GUESTS} guests, which is the limit.")
            return await self.invites.admit(invite, await live.room.people.seat_guest(name))

    async def revoke(self, live: LiveRoom, invite: str) -> None:
        async with live.acting:
            await self.invites.revoke(live.id, invite)
            await live.room.people.keep_guests(await self._invited(live.id))
            # Sharing the brief was a choice about those guests, not about later ones.
            if not await self.invites.of(live.id):
                await live.room.change(shares_brief=False)
        live.wake()

    async def choose_model(
        self, spec: str, key: str | None, url: str | None, *, as_default: bool = True
    ) -> PageJob:
        earlier = self.model_check
        self.model_check = job = self._start_job(
            lambda show: self.home.models.choose(spec, key, url, show, as_default=as_default)
        )
        if earlier:
            await earlier.stop()
        return job

    def draft_cast(self, wish: str, size: int, *, fiction: bool) -> PageJob:
        async def work(show: Viewer) -> Cast:
            drafted = await self.home.draft_cast(wish, size, None, show, fiction=fiction)
            return read_form(drafted, self.home.models.check)

        return self._start_job(work)

    def _start_job(self, work: Callable[[Viewer], Awaitable[Cast | None]]) -> PageJob:
        async def without_read_ahead(show: Viewer) -> Cast | None:
            with self._read_ahead.paused():
                return await work(show)

        return self.jobs.start(without_read_ahead)

    async def _invited(self, room_id: str) -> set[str]:
        return {guest.human for guest in await self.invites.guests_of(room_id)}

    async def _free_name(self, name: str) -> str:
        free, numbers = name, count(2)
        while await self.home.store.find(free):
            free = f"{name} ({next(numbers)})"
        return free

    async def _load(self, room_id: str, name: str) -> LiveRoom:
        async with self._loading:
            if self.is_closed:
                raise TertuliaError("The server is stopping. Try again when it is back.")
            if room_id not in self._rooms:
                room, loop = await self.home.load(room_id, name)
                if room.state.guests - room.state.absent:
                    # A copy of a room has its guests' names, but not their invites.
                    await room.people.keep_guests(await self._invited(room_id))
                broadcaster = Broadcaster(self.home.store.database, room_id)
                self._rooms[room_id] = LiveRoom(
                    room, loop, self._read_ahead, self._pace, broadcaster
                )
            return self._rooms[room_id]

    async def _unload(self, room_id: str) -> None:
        if live := self._rooms.pop(room_id, None):
            await live.close()

    async def _maintain(self, latest: list[RoomSummary]) -> None:
        # An error in one room stops no other, and is reported when that room is next asked for.
        for room in latest:
            with suppress(Exception):
                await self._load(room.id, room.name)
        self._read_ahead.connect()
        while True:
            with suppress(Exception):
                await self._check_rooms()
            for live in self._rooms.values():
                live.wake()
            await asyncio.sleep(_CHECK_SECONDS)

    async def _check_rooms(self) -> None:
        known = sorted(self._rooms.values(), key=lambda live: live.entered)
        heads = await self.home.store.heads([live.id for live in known], time() - _RESUME_SECONDS)
        for live in known:
            with suppress(Exception):
                await self._refresh_or_unload(live, heads.get(live.id))
        for room, head in heads.items():
            if head.is_owed and _STALLED_SECONDS < time() - head.updated < _RESUME_SECONDS:
                with suppress(Exception):
                    await self._resume_abandoned(room)

    async def _refresh_or_unload(self, live: LiveRoom, head: Head | None) -> None:
        if head and (live.online.present_here or live.is_running):
            live.room.name, live.entered = head.name, monotonic()
            live.announce()
            if head.updated != live.read_at or (head.is_owed and not live.is_running):
                await live.catch_up()
                live.read_at = head.updated
        elif not head or (
            len(self._rooms) > _KEPT_ROOMS and monotonic() - live.entered > _IDLE_SECONDS
        ):
            await self._unload(live.id)

    async def _resume_abandoned(self, room: str) -> None:
        """Takes up a turn whose process has died, even if nobody is watching."""
        store, live = self.home.store, self._rooms.get(room)
        if not (live and (live.is_running or live.last_error)) and await store.locks.is_free(room):
            live = await self.enter(room)
            await live.catch_up()
            if live.state.unanswered is None:
                await store.settle(room, live.state.seq)

    def _on_news(self, news: News) -> None:
        async def deliver(live: LiveRoom) -> None:
            # If this fails, the next periodic check catches up.
            with suppress(Exception):
                await live.hear(news)

        if not self.is_closed and (live := self._rooms.get(news["room"])):
            self._news_tasks.add(task := asyncio.create_task(deliver(live)))
            task.add_done_callback(self._news_tasks.discard)
