"""Work that goes on in the background, whose events any number of callers can follow."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine
from contextlib import suppress
from typing import Any, Generic, TypeVar

from tertulia.library.results import Event, Listener

T = TypeVar("T")


class Run(Generic[T]):
    def __init__(self, work: Callable[[Listener], Coroutine[Any, Any, T]]) -> None:
        self.events: list[Event] = []
        self._news = asyncio.Event()
        self.task = asyncio.create_task(work(self._hear))
        self.task.add_done_callback(self._end)

    async def follow(self, pulse: float | None = None) -> AsyncGenerator[Event | None, None]:
        """From its first event to its end, with None after each `pulse` seconds of quiet."""
        at = 0
        while at < len(self.events) or not self.task.done():
            if at == len(self.events):
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._news.wait(), pulse)
            if at < len(self.events):
                at += 1
                yield self.events[at - 1]
            elif not self.task.done():
                yield None

    async def stop(self) -> None:
        self.task.cancel()
        await asyncio.wait([self.task])

    def _hear(self, event: Event) -> None:
        self.events.append(event)
        self._wake()

    def _end(self, task: "asyncio.Task[T]") -> None:
        # A failure that nobody came back for is not worth a warning.
        if not task.cancelled():
            task.exception()
        self._wake()

    def _wake(self) -> None:
        self._news.set()
        self._news = asyncio.Event()
