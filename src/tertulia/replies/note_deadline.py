"""Keeps one slow note from holding up an answer."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from tertulia.models.deadlines import CALL_SECONDS, CALL_VARIABLE, seconds_in

# The shortest wait, as a share of a call's time limit: 10 seconds by default.
_LEAST_PATIENCE = 1 / 30


class NoteDeadline:
    """Once half of the notes are in, the rest get twice as long again."""

    def __init__(self) -> None:
        self._waiting: list[asyncio.Timeout] = []
        self._began, self._done = 0.0, 0

    @asynccontextmanager
    async def limit(self) -> AsyncIterator[None]:
        now = asyncio.get_running_loop().time
        if not self._waiting:
            self._began, self._done = now(), 0
        async with asyncio.timeout(None) as timeout:
            self._waiting.append(timeout)
            try:
                yield
            finally:
                self._waiting.remove(timeout)
        self._done += 1
        least = seconds_in(CALL_VARIABLE, CALL_SECONDS) * _LEAST_PATIENCE
        for other in self._waiting if self._done >= len(self._waiting) else ():
            if other.when() is None:
                other.reschedule(now() + max(least, 2 * (now() - self._began)))
