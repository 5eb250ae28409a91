"""The budget for a room's step or a whole study. Parallel calls cannot overspend it."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from tertulia.errors import InputError
from tertulia.models.caller import Caller, OverBudget
from tertulia.room.events import CallMade
from tertulia.room.signals import Viewer
from tertulia.room.turn import Spending

T = TypeVar("T")

USUAL_WAYS, MOST_WAYS = 4, 64


class Budget:
    def __init__(self, dollars: float | None, show: Viewer, ways: int = USUAL_WAYS) -> None:
        if not 1 <= ways <= MOST_WAYS:
            raise InputError(f"From 1 to {MOST_WAYS} calls can run in parallel.")
        self.dollars, self.show, self._ways = dollars, show, ways
        self.spending = Spending()
        self.on_call: Callable[[CallMade], None] = lambda call: None
        # Each caller that is at work, with the share that it was given.
        self._lent: dict[Caller, float] = {}

    @contextmanager
    def caller(self, ways: int = 1) -> Iterator[Caller]:
        """Yields a caller with one of `ways` equal shares of what is neither spent nor lent."""
        share = None
        if self.dollars is not None:
            lent = sum(max(0, given - each.spent) for each, given in self._lent.items())
            share = (self.dollars - self.spending.known_cost - lent) / max(
                1, ways - len(self._lent)
            )
        caller = Caller(lambda event: None, self.show, share, self._add)
        self._lent[caller] = share or 0
        try:
            yield caller
        finally:
            del self._lent[caller]

    async def each(self, items: Iterable[T], work: Callable[[T, Caller], Awaitable[None]]) -> None:
        """Runs `work` on the items in parallel. After a failure, only work under way goes on."""
        waiting, over_share, failures = deque(items), list[T](), list[Exception]()

        async def worker() -> None:
            while waiting and not failures:
                item = waiting.popleft()
                try:
                    with self.caller(self._ways) as caller:
                        await work(item, caller)
                except OverBudget:
                    # An item that costs more than one share is tried again with all that is left.
                    over_share.append(item)
                    return
                except Exception as error:
                    failures.append(error)

        if self._ways > 1:
            # When this is cancelled, it still waits for each worker to log what it has paid for.
            await asyncio.gather(*(worker() for _ in range(self._ways)), return_exceptions=True)
        if failures:
            raise failures[0]
        for item in (*over_share, *waiting):
            with self.caller() as caller:
                await work(item, caller)

    def _add(self, call: CallMade) -> None:
        self.spending.add(call)
        self.on_call(call)
