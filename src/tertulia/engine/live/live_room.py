"""A room that runs its own turns. People only add to its log, and may leave at once.

Nothing is queued for a viewer. Each is woken, and reads what it lacks from the room's state, so a
slow one holds nobody up.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from time import monotonic

from tertulia.engine.corrections import Correction, check_is_a_chat
from tertulia.engine.live.approvals import Approvals
from tertulia.engine.live.broadcast import Broadcaster, with_draft
from tertulia.engine.live.online import OnlinePeople
from tertulia.engine.live.read_ahead import ReadAhead
from tertulia.engine.loop import STOPPED, RoomLoop
from tertulia.engine.room import Room
from tertulia.errors import InputError, LockLost, explain
from tertulia.room import events, signals
from tertulia.room.state import RoomState
from tertulia.store.database import News


@dataclass(frozen=True)
class Pace:
    """With several people, a turn waits for `quiet` seconds of silence, or `longest` at most."""

    quiet: float = 1.5
    longest: float = 6.0


class LiveRoom:
    def __init__(
        self,
        room: Room,
        loop: RoomLoop,
        read_ahead: ReadAhead,
        pace: Pace,
        broadcaster: Broadcaster,
    ) -> None:
        self._broadcaster = broadcaster
        # The room's time of change when it was last read.
        self.read_at = 0.0
        self.id, self.room = loop.room_id, room
        self.online = OnlinePeople()
        self.entered = monotonic()
        # Held while a person acts, so that what was checked is still true when it is logged.
        self.acting = asyncio.Lock()
        # Set, and replaced by a new one, whenever there may be something new to see.
        self.changed = asyncio.Event()
        self.drafts: dict[str, signals.Draft] = {}
        # The lookups of replies that are still being written.
        self.lookups: list[signals.LookedUp] = []
        self.approvals = Approvals(broadcaster, self.wake)
        self.progress: signals.Progress | None = None
        self.is_gathering = False
        self.is_closed = False
        # The error that kept a turn from even being logged.
        self.last_error = ""
        self._loop, self._read_ahead, self._pace = loop, read_ahead, pace
        self._hearing = asyncio.Lock()
        self._turn_task: asyncio.Task[None] | None = None
        self._onward_turns = self._files_being_read = 0
        self._last_message = -pace.quiet
        loop.on_change = self._drop_finished_drafts

    @property
    def state(self) -> RoomState:
        return self._loop.state

    @property
    def is_running(self) -> bool:
        return self._turn_task is not None and not self._turn_task.done()

    def wake(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()

    def spoke(self, human: str) -> None:
        self.online.spoke(human)
        self._last_message = monotonic()
        self.run()

    def typed(self, human: str) -> None:
        self.online.typed(human)
        self._broadcaster.online(self.online)
        self._read_ahead.warm(self.id, self.state)
        self.wake()

    @contextmanager
    def reading_a_file(self) -> Iterator[None]:
        """Keeps any turn from beginning while a file is being read."""
        self._files_being_read += 1
        try:
            yield
        finally:
            self._files_being_read -= 1
            self.wake()

    def run(self, onward_turns: int = 0) -> None:
        """Starts any turn that is owed, then lets the personas talk on for `onward_turns`."""
        self._onward_turns, self.last_error = onward_turns, ""
        if self.state.unanswered is not None and not self.is_running and not self.is_closed:
            self._turn_task = asyncio.create_task(self._run_turns())
        self.wake()

    async def stop(self, closing: events.TurnClosed = STOPPED) -> None:
        """Ends one turn. A message that came during it is still owed its own."""
        asked = self.state.unanswered
        self._broadcaster.stop(asked, closing)
        await self._cancel_turn(closing)
        if self.state.meeting:
            # The meeting's next turn may have been asked for meanwhile.
            asked = self.state.unanswered
        if asked is not None:
            await self._loop.dismiss(asked, closing)

    async def take_back(self, correction: Correction, closing: events.TurnClosed) -> int:
        check_is_a_chat(self.state)
        # A correction that is refused must not stop the turn.
        correction(self.state)
        try:
            await self.stop(closing)
            return await self.room.correct(correction)
        finally:
            self.run()

    async def catch_up(self) -> None:
        """Read what other processes have logged, and take over a turn that they have left."""
        before = self.state.seq
        is_left = await self._loop.append() == before and self.state.unanswered is not None
        # After an error only a person restarts the room, as each try may cost money.
        if is_left and not (self.is_running or self.last_error or self.acting.locked()):
            self.run()

    def announce(self) -> None:
        self._broadcaster.online(self.online)
        self.approvals.announce()

    async def hear(self, news: News) -> None:
        """Handles news of this room from another process, in order: a draft follows its turn."""
        async with self._hearing:
            await self._hear(news)

    async def _hear(self, news: News) -> None:
        if news["kind"] == "company":
            self.online.heard_of(news["present"], news["typing"])
        elif news["kind"] == "draft":
            self.drafts, self.progress = with_draft(self.drafts, news), None
            self._drop_finished_drafts()
        elif news["kind"] in ("approval", "decision"):
            self.approvals.hear(news)
        elif news["kind"] == "log" and news["seq"] > self.state.seq:
            await self._loop.append()
        elif news["kind"] == "stop" and (
            self.state.meeting or self.state.unanswered == news["asked"]
        ):
            await self._cancel_turn(events.TurnClosed(**news["closing"]))
        self.wake()

    async def close(self) -> None:
        """Stops the room. A turn under way is left open, and resumes when it is next entered."""
        self.is_closed = True
        await self._cancel_turn(None)

    async def _cancel_turn(self, closing: events.TurnClosed | None) -> None:
        if self._turn_task:
            if not self._turn_task.cancelling():
                self._loop.if_cancelled = closing
                self._turn_task.cancel()
            await asyncio.wait([self._turn_task])
        self.wake()

    async def _run_turns(self) -> None:
        try:
            while self.state.unanswered is not None:
                await self._wait_for_quiet()
                with self._read_ahead.paused():
                    await self._answer()
        except LockLost:
            # The turn is still owed, and the next check of the room resumes it.
            pass
        except Exception as error:
            self.last_error = explain(error)
        finally:
            self.drafts, self.lookups, self.progress, self.is_gathering = {}, [], None, False
            self.wake()

    async def _wait_for_quiet(self) -> None:
        deadline = monotonic() + self._pace.longest
        while (wait := min(self._seconds_until_quiet(), deadline - monotonic())) > 0:
            if not self.is_gathering:
                self.is_gathering = True
                self.wake()
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await self.changed.wait()
        self.is_gathering = False
        await self.files_read()

    async def files_read(self) -> None:
        while self._files_being_read:
            self.progress = signals.Progress("Waiting for a file to be read.")
            await self.changed.wait()
        self.progress = None
        self.wake()

    def _seconds_until_quiet(self) -> float:
        """Seconds until the people here seem to have finished writing."""
        if len(self.online.present) < 2 or self.state.open_turn or not self.state.has_new_messages:
            return 0
        if self.online.typing:
            return self._pace.quiet
        return self._last_message + self._pace.quiet - monotonic()

    async def _answer(self) -> None:
        if (asked := self.state.unanswered) is None:
            return
        try:
            await self.room.ready()
        except InputError as error:
            await self._loop.dismiss(asked, events.TurnClosed("failed", str(error)))
            return
        turn = await self._loop.answer(asked, self._show, resume=True)
        if self._onward_turns and turn.status == "answered" and not self.state.owes_turn:
            self._onward_turns -= 1
            with suppress(InputError):
                await self.room.request_onward()

    def _show(self, signal: signals.Signal) -> None:
        self.progress = signal if isinstance(signal, signals.Progress) else None
        if isinstance(signal, signals.Draft):
            self.drafts[signal.author] = signal
            self._broadcaster.draft(signal.author, signal)
        elif isinstance(signal, signals.HandedIn):
            self.drafts.pop(signal.author, None)
            self._broadcaster.draft(signal.author, None)
        elif isinstance(signal, signals.LookedUp) and signal.author in self.drafts:
            self.lookups.append(signal)
        elif isinstance(signal, signals.Approval):
            signal.ask = partial(self.approvals.ask, signal)
        self.wake()

    def _drop_finished_drafts(self) -> None:
        """Drops each draft as its message is logged, so that no viewer sees both or neither."""
        turn = self.state.open_turn
        done = {line.author for line in turn.replies} | turn.silent if turn else set(self.drafts)
        self.drafts = {author: draft for author, draft in self.drafts.items() if author not in done}
        self.lookups = [each for each in self.lookups if each.author in self.drafts]
        self.wake()
