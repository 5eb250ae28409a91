"""A budget for calls outside any room, which work that runs side by side cannot overdraw."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from tertulia.errors import InputError
from tertulia.models.caller import Caller, OverBudget
from tertulia.room.events import CallMade, Event
from tertulia.room.settings import Settings
from tertulia.room.signals import Viewer
from tertulia.room.turn import Spending

T = TypeVar("T")

USUAL_WAYS, MOST_WAYS = 4, 64


class Purse:
    def __init__(self, budget: float | None, show: Viewer, ways: int = USUAL_WAYS) -> None:
        if not 1 <= ways <= MOST_WAYS:
            raise InputError(f"From 1 to {MOST_WAYS} calls can run in parallel.")
        self.budget, self.show, self._ways = Settings(budget=budget).budget, show, ways
        self.spending = Spending()
        self.on_call: Callable[[CallMade], None] = lambda call: None
        self._lent: list[Caller] = []

    @contextmanager
    def caller(self, ways: int = 1) -> Iterator[Caller]:
        """It holds one of `ways` equal shares of what is neither spent nor lent."""
        share = None
        if self.budget is not None:
            lent = sum(max(0, each.left or 0) for each in self._lent)
            share = (self.budget - self.spending.known_cost - lent) / max(1, ways - len(self._lent))
        self._lent.append(caller := Caller(self._log, self.show, share))
        try:
            yield caller
        finally:
            self._lent.remove(caller)

    async def each(self, items: Iterable[T], work: Callable[[T, Caller], Awaitable[None]]) -> None:
        """After a failure nothing more is begun, and what is under way is let finish."""
        waiting, too_dear, failures = deque(items), list[T](), list[Exception]()

        async def worker() -> None:
            while waiting and not failures:
                item = waiting.popleft()
                try:
                    with self.caller(self._ways) as caller:
                        await work(item, caller)
                except OverBudget:
                    # A share may be too little where all that is left is enough.
                    too_dear.append(item)
                    return
                except Exception as error:
                    failures.append(error)

        await asyncio.gather(*(worker() for _ in range(self._ways)))
        if failures:
            raise failures[0]
        for item in (*too_dear, *waiting):
            with self.caller() as caller:
                await work(item, caller)

    def _log(self, event: Event) -> None:
        if isinstance(event, CallMade):
            self.spending.add(event)
            self.on_call(event)
