"""Limits the calls to one provider that are under way at once, and lets rooms through in turn."""

import asyncio
import os
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar

from tertulia.errors import InputError
from tertulia.models.base import Fault, ModelError

USUAL_LIMIT, MOST_WAITING = 64, 2000
# The room on whose behalf the running task calls.
queue_key: ContextVar[str] = ContextVar("queue_key", default="")


def limit_for(provider: str) -> int:
    """A provider's limit on parallel calls, from TERTULIA_CONCURRENCY, as in "32,ollama=2"."""
    given = (each.rpartition("=") for each in os.environ.get("TERTULIA_CONCURRENCY", "").split(","))
    limits = {name.strip(): value.strip() for name, _, value in given if name or value}
    if not all(value.isdecimal() and int(value) for value in limits.values()):
        raise InputError("TERTULIA_CONCURRENCY must look like 32, or 32,ollama=2.")
    return int(limits.get(provider) or limits.get("") or USUAL_LIMIT)


class CallLimiter:
    def __init__(self, limit: int) -> None:
        self._free = limit
        self._queues: dict[str, deque[asyncio.Future[None]]] = {}

    @asynccontextmanager
    async def passage(self) -> AsyncIterator[None]:
        if self._free:
            self._free -= 1
        else:
            await self._wait()
        try:
            yield
        finally:
            self._release()

    async def _wait(self) -> None:
        if sum(map(len, self._queues.values())) >= MOST_WAITING:
            raise ModelError(
                Fault.RATE_LIMIT,
                "Too many calls are waiting for this provider. Try again in a minute, "
                "or raise TERTULIA_CONCURRENCY.",
            )
        place = asyncio.get_running_loop().create_future()
        self._queues.setdefault(queue_key.get(), deque()).append(place)
        try:
            await place
        except asyncio.CancelledError:
            if not place.cancelled():
                self._release()
            raise

    def _release(self) -> None:
        while self._queues:
            queue = self._queues.pop(key := next(iter(self._queues)))
            place = queue.popleft()
            if queue:
                self._queues[key] = queue
            if not place.cancelled():
                place.set_result(None)
                return
        self._free += 1
