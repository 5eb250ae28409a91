"""Runs a room: asks its format for the next step, carries it out, and logs what came of it.

Only the holder of a room's floor runs its turns, and every turn that opens gets one closing event.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from tertulia.errors import FloorLost, InputError, TertuliaError, explain
from tertulia.formats.steps import (
    Ask,
    Chair,
    Close,
    Confer,
    Format,
    Moderate,
    Open,
    Speak,
    Step,
    Together,
)
from tertulia.models.base import Fault, ModelError
from tertulia.models.caller import Caller, OverBudget
from tertulia.models.registry import Registry
from tertulia.models.turnstile import queue_key
from tertulia.prompts.templates import render
from tertulia.readers.ladder import Ladder
from tertulia.room import events, signals
from tertulia.room.deliberation import Proposal, Submitted
from tertulia.room.learning import Learning
from tertulia.room.proceedings import Contributed
from tertulia.room.staging import Slot, Staging
from tertulia.room.state import RoomState
from tertulia.room.turn import Turn
from tertulia.store.store import Store
from tertulia.tracing import span
from tertulia.writers.council.chair import chair
from tertulia.writers.council.founder import hand_in
from tertulia.writers.desk import Desk
from tertulia.writers.moderator import moderate
from tertulia.writers.notes import write_note
from tertulia.writers.writing import write

# Faults that every seat with the same key, or on the same model, would meet again.
# A key may be refused for one model and good for another.
_ACCOUNT_FAULTS = (Fault.NO_CREDIT,)
_MODEL_FAULTS = (Fault.BAD_KEY, Fault.UNKNOWN_MODEL, Fault.OVERDUE)

# Past this many entries, a log that is read for the first time is folded in a thread.
_LONG_LOG = 200

STOPPED = events.TurnClosed("stopped", "You stopped this turn.")
INTERRUPTED = events.TurnClosed("failed", "Tertulia was interrupted during this turn.")


class RoomLoop:
    def __init__(
        self,
        store: Store,
        room_id: str,
        next_step: Format,
        models: Registry,
        ladder: Ladder,
        new_desk: Callable[[], Desk],
        learning_for: Callable[[RoomState], Awaitable[Learning]],
    ) -> None:
        self.room_id = room_id
        self.state = RoomState()
        self.desk, self._new_desk = new_desk(), new_desk
        self.on_change: Callable[[], None] = lambda: None
        # How a turn that is cancelled ends. With None it stays open, to be resumed.
        self.if_cancelled: events.TurnClosed | None = STOPPED
        self._store, self._next_step, self._models, self._ladder = store, next_step, models, ladder
        self._learning_for = learning_for
        self._running: set[asyncio.Task[None]] = set()

    @property
    def is_running(self) -> bool:
        return bool(self._running)

    async def append(self, *new: events.Event) -> int:
        """Log events, and catch up with other processes. Gives the last sequence number."""
        state, turn = self.state, self.state.open_turn
        closes = bool(new) and isinstance(new[-1], events.TurnClosed)
        settles = closes and turn is not None and turn.answers >= state.asked
        if closes and state.replacing and _falls_short(state, new):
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
                self.desk.sent.clear()
            self.state.apply(entry)
        self.on_change()
        return entries[-1].seq

    async def entries(self, after: int) -> list[events.Entry]:
        return await self._store.append(self.room_id, (), after=after)

    async def name(self) -> str | None:
        return await self._store.name_of(self.room_id)

    async def correct(self, correction: Callable[[RoomState], list[events.Event]]) -> int:
        """Log what `correction` makes of the room, while no process can be running a turn."""
        async with self._store.floors.hold(self.room_id, _refuse_to_wait):
            await self.append()
            return await self.append(*correction(self.state))

    async def dismiss(self, asked: int, closing: events.TurnClosed) -> None:
        """Close the turn that answers `asked` without running it, unless it has ended."""
        async with self._store.floors.hold(self.room_id, _refuse_to_wait):
            await self._abandon(asked, closing)

    async def answer(self, asked: int, show: signals.Viewer, *, resume: bool = False) -> Turn:
        """The closed turn that answers the entry `asked`, whichever process ran it.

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
        # Without the floor nothing can be logged, so the next turn answers this too.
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
            # A desk remembers messages by their position.
            self.state, self.desk = folded, self._new_desk()

    async def _traced(self, asked: int, show: signals.Viewer, resume: bool) -> None:
        kind = "council" if self.state.sitting else "meeting" if self.state.meeting else "panel"
        queue_key.set(self.room_id)
        about = {"gen_ai.workflow.name": kind, "gen_ai.conversation.id": self.room_id}
        with span("invoke_workflow", kind, about) as add:
            await self._run(asked, show, resume)
            if (turn := self._closed_turn(asked)) and turn.status == "failed":
                add({"error.type": "failed"})

    async def _run(self, asked: int, show: signals.Viewer, resume: bool) -> None:
        waiting = signals.Progress("Waiting for this room's current turn to end.")
        async with self._store.floors.hold(self.room_id, lambda: show(waiting)):
            await self.append()
            if self.state.open_turn and not resume:
                await self.append(INTERRUPTED)
            try:
                self.state.learning = await self._learning_for(self.state)
                while not self._closed_turn(asked):
                    if isinstance(step := self._next_step(self.state), Together):
                        await self._carry_out_together(step, show)
                    else:
                        await self._carry_out(step, show, self._left)
            except asyncio.CancelledError:
                if self.if_cancelled:
                    await self._abandon(asked, self.if_cancelled)
                raise
            except FloorLost:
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

    @property
    def _left(self) -> float | None:
        budget = self.state.settings.budget
        return None if budget is None else budget - self.state.spending.known_cost

    async def _carry_out_together(self, together: Together, show: signals.Viewer) -> None:
        """Each gets an equal share of the budget, and one that needs more waits for the rest."""
        steps = together.steps
        share = None if self._left is None else self._left / len(steps)
        # What one has paid for is kept, whatever happens to another.
        outcomes = await asyncio.gather(
            *(self._carry_out(step, show, share) for step in steps), return_exceptions=True
        )
        for step, outcome in zip(steps, outcomes, strict=True):
            if isinstance(outcome, OverBudget):
                await self._carry_out(step, show, self._left)
            elif outcome:
                raise outcome

    async def _carry_out(self, step: Step, show: signals.Viewer, left: float | None) -> None:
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
                if signal := _signal(event, self.state):
                    show(signal)

        try:
            await self._take(step, Caller(log, show, left))
        except asyncio.CancelledError:
            if not self.if_cancelled:
                # The step will be done again, whole.
                outcome = [event for event in outcome if isinstance(event, events.CallMade)]
            raise
        finally:
            await self.append(*outcome)

    async def _take(self, step: Step, caller: Caller) -> None:
        match step:
            case Open():
                await self._open(step, caller)
            case Confer(persona):
                await write_note(self.desk, self.state, persona, self._models.get, caller)
            case Speak(slot):
                await self._speak(slot, caller)
            case Moderate(duty):
                await moderate(self.state, duty, self._models.get, caller)
            case Chair():
                await chair(self.state, step, self._models.get, caller)
            case Ask():
                await hand_in(self.desk, self.state, step, self._models.get, caller)
            case Close():
                _close(step, caller)
            case _:
                raise TertuliaError("The room has nothing to answer.")

    async def _open(self, step: Open, caller: Caller) -> None:
        view, asked = step.view, step.answers or self.state.asked
        produced = await self._ladder.produce(view, caller, step.stage)
        caller.log(events.TurnOpened(asked, produced.producer, produced.seed, produced.staging))
        if produced.staging.distress:
            caller.log(events.Noticed(render("help_line", view.language), urgent=True))
        for notice in produced.notices:
            caller.log(events.Noticed(notice))

    async def _speak(self, slot: Slot, caller: Caller) -> None:
        persona = self.state.cast.persona(slot.persona)
        spec = persona.model or self.state.settings.model
        if earlier := self._failure_to_expect(spec):
            fault, message = earlier.fault, earlier.message
        else:
            caller.show(signals.Draft(slot.persona, persona.card.name, ""))
            try:
                await write(self.desk, self.state, slot, self._models.get(spec), caller)
                return
            except OverBudget:
                raise
            except Exception as error:
                fault = error.fault if isinstance(error, ModelError) else Fault.SETUP
                message = explain(error)
        caller.log(events.SeatFailed(slot.persona, persona.card.name, spec, fault, message))

    def _failure_to_expect(self, spec: str) -> events.SeatFailed | None:
        for failure in self.state.recent_failures:
            same_account = failure.model.partition(":")[0] == spec.partition(":")[0]
            if same_account and failure.fault in _ACCOUNT_FAULTS:
                return failure
            if failure.model == spec and failure.fault in _MODEL_FAULTS:
                return failure
        return None


def _falls_short(room: RoomState, closing: Sequence[events.Event]) -> bool:
    """Whether these events end the turn that was to replace an answer, and without one."""
    turn, last = room.open_turn, closing[-1]
    is_replacement = turn is None or turn.answers >= (room.replacing or 0)
    lead_failed = turn and any(
        s.role == "lead" and s.persona in turn.silent for s in turn.staging.slots
    )
    has_failed = isinstance(last, events.TurnClosed) and last.status != "answered"
    return is_replacement and (has_failed or bool(lead_failed and turn and turn.failures))


def _close(step: Close, caller: Caller) -> None:
    caller.log(events.TurnClosed(step.status, step.why))
    if step.goes_on:
        caller.log(events.TurnRequested(onward=True))


def _refuse_to_wait() -> None:
    raise InputError("Another program is running this room's turn. Stop it there, or wait.")


def _signal(event: events.Event, room: RoomState) -> signals.Signal | None:
    """What viewers are shown of an event that is about to be logged."""
    match event:
        case events.TurnOpened():
            return signals.Staged(event.staging)
        case events.PersonaSpoke():
            return signals.Spoken(event.author, event.name, event.text, event.trimmed)
        case events.Withheld(dropped=True) | Contributed(was_heard=False):
            return signals.Passed(event.persona, event.name)
        case events.ArtifactWritten():
            return signals.Delivered(event.title, event.version, event.markdown)
        case events.NoteWritten():
            return signals.Noted(event.persona, event.name, event.text)
        case Submitted():
            name = room.councils[event.council].names[event.founder]
            title = event.work.title if isinstance(event.work, Proposal) else ""
            return signals.HandedIn(event.founder, name, event.round, title, event.work is None)
        case events.Noticed():
            return signals.Notice(event.text, event.urgent)
        case events.SeatFailed():
            if all(event.message != earlier.message for earlier in room.recent_failures):
                text = f"{event.name} could not answer. {event.message}"
                return signals.Notice(text, urgent=True)
    return None
