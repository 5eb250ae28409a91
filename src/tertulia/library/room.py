"""A room, as a program uses it."""

from collections.abc import AsyncIterator, Sequence
from typing import Any, get_args

from tertulia.api import councils, meetings
from tertulia.api import room as engine
from tertulia.errors import InputError
from tertulia.exchange.export import ExportFormat
from tertulia.formats.council.criteria import DEFAULT_CRITERIA
from tertulia.library.results import Event, Listener, Message, Turn, viewer
from tertulia.library.runs import Run
from tertulia.models.registry import Registry


class Room:
    """`Tertulia.room` gives one."""

    def __init__(self, room: engine.Room, models: Registry) -> None:
        self._room, self._models = room, models

    @property
    def name(self) -> str:
        return self._room.name

    @property
    def messages(self) -> list[Message]:
        return [Message(line.name, line.text, line.role) for line in self._room.state.lines]

    @property
    def is_meeting(self) -> bool:
        return self._room.state.meeting is not None

    async def ask(
        self, text: str, *, author: str | None = None, on_event: Listener | None = None
    ) -> Turn:
        """A model's failure is the turn's status. Bad input raises `InputError`."""
        turn = await self._room.ask(text, author, viewer(on_event))
        replies = tuple(Message(line.name, line.text) for line in turn.replies)
        why = " ".join(dict.fromkeys(filter(None, [turn.why, *(f.message for f in turn.failures)])))
        return Turn(str(turn.status), why, replies, self._room.report(turn))

    async def stream(self, text: str, *, author: str | None = None) -> AsyncIterator[Event]:
        """A turn's events as they happen. To close the iterator stops the turn."""
        run = Run(lambda listener: self.ask(text, author=author, on_event=listener))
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
        """Gives what `tertulia meet --json` prints. Its topic resumes it, and another steers."""
        await meetings.take_up(self._room, meetings.checked_topic(topic), turns)
        await meetings.sit(self._room, viewer(on_event))
        return meetings.report(self._room)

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
        """Gives what `tertulia council run --json` prints. The same question again resumes it."""
        room, question = self._room, councils.checked_question(question)
        terms = councils.Terms(question, founders, models, criteria, implement)
        council = await councils.take_up(room, terms, self._models)
        await councils.sit(room, viewer(on_event))
        return councils.report(room, councils.council_of(room, council.number))

    def export(self, format: ExportFormat = "jsonl") -> str:
        if format not in get_args(ExportFormat):
            raise InputError(f"The format is one of {', '.join(get_args(ExportFormat))}.")
        return self._room.export(format)
