"""Runs a room: asks its format for the next step, carries it out, and logs what came of it.

Only the holder of a room's lock runs its turns, and every turn that opens gets one closing event.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from tertulia.engine.links import read_links
from tertulia.engine.showing import signal_for
from tertulia.errors import InputError, LockLost, TertuliaError, explain
from tertulia.formats.choice import Format, format_of
from tertulia.formats.steps import Close, Open, Step, Together, Wait
from tertulia.languages.catalogues import translator
from tertulia.models.budget import Budget
from tertulia.models.call_limiter import queue_key
from tertulia.models.caller import Caller, OverBudget
from tertulia.producer.turn_producer import TurnProducer
from tertulia.replies.prompter import Prompter
from tertulia.room import events, signals
from tertulia.room.learning import Learning
from tertulia.room.staging import Staging
from tertulia.room.state import RoomState
from tertulia.room.turn import Turn
from tertulia.store.store import Store
from tertulia.tracing import span

# Past this many entries, a log that is read for the first time is folded in a thread.
_LONG_LOG = 200

STOPPED = events.TurnClosed("stopped", "You stopped this turn.")
INTERRUPTED = events.TurnClosed("failed", "Tertulia was interrupted during this turn.")


class RoomLoop:
    def __init__(
        self,
        store: Store,
        room_id: str,
        turn_producer: TurnProducer,
        new_prompter: Callable[[], Prompter],
        learning_for: Callable[[RoomState], Awaitable[Learning]],
    ) -> None:
        self.room_id = room_id
        self.state = RoomState()
        self.prompter, self._new_prompter = new_prompter(), new_prompter
        self.on_change: Callable[[], None] = lambda: None
        # How a turn that is cancelled ends. With None it stays open, to be resumed.
        self.if_cancelled: events.TurnClosed | None = STOPPED
        self._store, self._turn_producer = store, turn_producer
        self._learning_for = learning_for
        self._running: set[asyncio.Task[None]] = set()

    @property
    def is_running(self) -> bool:
        return bool(self._running)

    async def append(self, *new: events.Event) -> int:
        """Logs events and reads other processes' events. Returns the last sequence number."""
        state, turn = self.state, self.state.open_turn
        closes = bool(new) and isinstance(new[-1], events.TurnClosed)
        settles = closes and turn is not None and turn.answers >= state.asked
        if closes and state.replacing and _fails_to_replace(state, new):
            new = (*new, events.PutBack(state.replacing))
        removes = any(map(state.removes, new))
        entries = await self._store.append(
            self.room_id, new, after=state.seq, settles=settles, removes=removes
        )
        if not entries:
            return self.state.seq
        await self._refold_if_corrected(entries)
        for entry in entries:
            if self.state.removes(entry.event):
                self.prompter.sent.clear()
            self.state.apply(entry)
        self.on_change()
        return entries[-1].seq

    async def entries(self, after: int) -> list[events.Entry]:
        return await self._store.append(self.room_id, (), after=after)

    async def name(self) -> str | None:
        return await self._store.name_of(self.room_id)

    async def correct(self, correction: Callable[[RoomState], list[events.Event]]) -> int:
        """Log what `correction` makes of the room, while no process can be running a turn."""
        async with self._store.locks.hold(self.room_id, _refuse_to_wait):
            await self.append()
            return await self.append(*correction(self.state))

    async def dismiss(self, asked: int, closing: events.TurnClosed) -> None:
        """Close the turn that answers `asked` without running it, unless it has ended."""
        async with self._store.locks.hold(self.room_id, _refuse_to_wait):
            await self._abandon(asked, closing)

    async def answer(self, asked: int, show: signals.Viewer, *, resume: bool = False) -> Turn:
        """Returns the closed turn that answers the entry `asked`, whichever process ran it.

        A turn that was left open is closed as failed, or with `resume` carried on.
        """
        task = asyncio.create_task(self._traced(asked, show, resume))
        self._running.add(task)
        try:
            await task
        except asyncio.CancelledError:
            if (caller := asyncio.current_task()) and caller.cancelling():
                raise
        finally:
            self._running.discard(task)
        if turn := self._closed_turn(asked):
            return turn
        # Without the room's lock nothing can be logged, so the next turn answers this too.
        why = "Stopped while another turn was running. Your message is kept for the next."
        return Turn(asked, "off", 0, Staging((), why), (), (), status="stopped", why=why)

    def stop(self) -> None:
        for task in self._running:
            if not task.cancelling():
                task.cancel()

    async def _refold_if_corrected(self, log: list[events.Entry]) -> None:
        kinds = (events.TakenBack, events.PutBack)
        corrected = max((e.seq for e in log if isinstance(e.event, kinds)), default=0)
        if corrected <= self.state.seq and (self.state.seq or len(log) < _LONG_LOG):
            return
        if log[0].seq > 1:
            log = await self.entries(after=0)
        folded = await asyncio.to_thread(RoomState, log)
        # Another caller may have done it meanwhile.
        if self.state.seq < max(corrected, 1):
            # A prompter remembers messages by their position, so it is replaced too.
            self.state, self.prompter = folded, self._new_prompter()

    async def _traced(self, asked: int, show: signals.Viewer, resume: bool) -> None:
        kind = format_of(self.state).name
        queue_key.set(self.room_id)
        about = {"gen_ai.workflow.name": kind, "gen_ai.conversation.id": self.room_id}
        with span("invoke_workflow", kind, about) as add:
            await self._run(asked, show, resume)
            if (turn := self._closed_turn(asked)) and turn.status == "failed":
                add({"error.type": "failed"})

    async def _run(self, asked: int, show: signals.Viewer, resume: bool) -> None:
        waiting = signals.Progress("Waiting for this room's current turn to end.")
        async with self._store.locks.hold(self.room_id, lambda: show(waiting)):
            await self.append()
            if self.state.open_turn and not resume:
                await self.append(INTERRUPTED)
            try:
                self.state.learning = await self._learning_for(self.state)
                while not self._closed_turn(asked):
                    await self._take_next_step(show)
            except asyncio.CancelledError:
                if self.if_cancelled:
                    await self._abandon(asked, self.if_cancelled)
                raise
            except LockLost:
                raise
            except OverBudget as error:
                await self._abandon(asked, events.TurnClosed("stopped", str(error), True))
            except Exception as error:
                await self._abandon(asked, events.TurnClosed("failed", explain(error)))

    def _closed_turn(self, asked: int) -> Turn | None:
        first = None
        for turn in reversed(self.state.turns):
            if turn.answers < asked:
                break
            first = turn
        return first if first and first.status else None

    async def _abandon(self, asked: int, closing: events.TurnClosed) -> None:
        await self.append()
        if self.state.open_turn:
            await self.append(closing)
        elif not self._closed_turn(asked):
            unstaged = events.TurnOpened(self.state.asked, "off", 0, Staging((), closing.why))
            await self.append(unstaged, closing)

    async def _take_next_step(self, show: signals.Viewer) -> None:
        current = format_of(self.state)
        step, limit = current.next_step(self.state), self.state.settings.budget
        steps = step.steps if isinstance(step, Together) else (step,)
        left = None if limit is None else limit - self.state.spending.known_cost
        await Budget(left, show, len(steps)).each(steps, partial(self._carry_out, current))

    async def _carry_out(self, current: Format, step: Step, caller: Caller) -> None:
        """A step's events are logged as one write, however the step ends."""
        outcome: list[events.Event] = []

        def log(event: events.Event) -> None:
            is_old_news = (
                isinstance(event, events.Noticed)
                and not event.urgent
                and (event.text in self.state.noticed or event in outcome)
            )
            if not is_old_news:
                outcome.append(event)
                if signal := signal_for(event, self.state):
                    caller.show(signal)

        caller.record = log
        try:
            await self._take(current, step, caller)
        except asyncio.CancelledError:
            if not self.if_cancelled:
                # The step will be done again, whole.
                outcome = [event for event in outcome if isinstance(event, events.CallMade)]
            raise
        finally:
            await self.append(*outcome)

    async def _take(self, current: Format, step: Step, caller: Caller) -> None:
        match step:
            case Open():
                await self._open(step, caller)
            case Close():
                caller.log(events.TurnClosed(step.status, step.why))
                if step.goes_on:
                    caller.log(events.TurnRequested(onward=True))
            case Wait():
                raise TertuliaError("The room has nothing to answer.")
            case _:
                await current.carry_out(step, self.state, self.prompter, caller)

    async def _open(self, step: Open, caller: Caller) -> None:
        view, asked = step.view, step.answers or self.state.asked
        produced = await self._turn_producer.produce(view, caller, step.stage)
        caller.log(events.TurnOpened(asked, produced.producer, produced.seed, produced.staging))
        if produced.staging.distress:
            say = translator(view.language)
            line = say("emergency_line") if produced.staging.emergency else say("help_line")
            caller.log(events.Noticed(line, urgent=True))
        for notice in produced.notices:
            caller.log(events.Noticed(notice))
        if not produced.staging.aside:
            await read_links(self.state, self.prompter.outside, caller)


def _fails_to_replace(room: RoomState, closing: Sequence[events.Event]) -> bool:
    """Whether these events end the turn that was to replace an answer, and without one."""
    turn, last = room.open_turn, closing[-1]
    is_replacement = turn is None or turn.answers >= (room.replacing or 0)
    lead_failed = turn and any(
        s.role == "lead" and s.persona in turn.silent for s in turn.staging.slots
    )
    has_failed = isinstance(last, events.TurnClosed) and last.status != "answered"
    return is_replacement and (has_failed or bool(lead_failed and turn and turn.failures))


def _refuse_to_wait() -> None:
    raise InputError("Another program is running this room's turn. Stop it there, or wait.")
