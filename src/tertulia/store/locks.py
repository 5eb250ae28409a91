"""The lock that a process must hold to run a room's turns."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from time import monotonic

from tertulia.store.database import Database

_POLL_SECONDS, _SHARED_POLL_SECONDS = 0.05, 0.2
# Time for another machine to hear that it should stop, or to be found dead.
_SHARED_WAIT_SECONDS = 8.0
# The room whose lock this task holds, and how many times that lock had been taken.
_held: ContextVar[tuple[str, int] | None] = ContextVar("room_lock", default=None)


def lock_count_of(room: str) -> int | None:
    """The count at which the running task took this room's lock, or None if it did not."""
    held = _held.get()
    return held[1] if held and held[0] == room else None


class RoomLocks:
    def __init__(self, database: Database, count_locking: Callable[[str], Awaitable[int]]) -> None:
        self._database, self._count_locking = database, count_locking
        self._own: set[str] = set()

    @asynccontextmanager
    async def hold(self, room: str, on_wait: Callable[[], None]) -> AsyncIterator[None]:
        is_shared = self._database.is_shared
        notify_at = monotonic() + _SHARED_WAIT_SECONDS * is_shared
        while not await self._take(room):
            if monotonic() >= notify_at:
                on_wait()
                notify_at = float("inf")
            await asyncio.sleep(_SHARED_POLL_SECONDS if is_shared else _POLL_SECONDS)
        token = None
        try:
            token = _held.set((room, await self._count_locking(room)) if is_shared else None)
            yield
        finally:
            if token:
                _held.reset(token)
            await self._give_up(room)

    async def is_free(self, room: str) -> bool:
        if is_free := await self._take(room):
            await self._give_up(room)
        return is_free

    async def _take(self, room: str) -> bool:
        if room in self._own:
            return False
        self._own.add(room)
        is_taken = False
        try:
            is_taken = await self._database.lock(room)
            return is_taken
        finally:
            if not is_taken:
                self._own.remove(room)

    async def _give_up(self, room: str) -> None:
        try:
            await self._database.unlock(room)
        finally:
            self._own.remove(room)
