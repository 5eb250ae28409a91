"""The endpoint's runs, kept a while so that a client's retry joins one and does not pay again."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from tertulia.library.completions import Answer, Errand
from tertulia.library.runs import Run

_KEPT_SECONDS = 600
# An SDK waits up to 8 s before it tries again. After this, nobody is coming back.
_GRACE_SECONDS = 15


class Errands:
    def __init__(self) -> None:
        self._latest: dict[str, Run[Answer]] = {}
        self._followers: Counter[Run[Answer]] = Counter()

    def start(self, key: str, errand: Errand, *, is_retry: bool) -> Run[Answer]:
        """The same request again is a wish for a new answer, unless the first is still due."""
        if (known := self._latest.get(key)) and not known.task.cancelling():
            is_dear = errand.kind in ("meeting", "council")
            if is_retry or (is_dear and not known.task.done()):
                return known
        self._latest[key] = run = Run(errand.run)
        loop = asyncio.get_running_loop()
        run.task.add_done_callback(lambda _: loop.call_later(_KEPT_SECONDS, self._drop, key, run))
        return run

    @contextmanager
    def following(self, run: Run[Answer], *, may_return: bool) -> Iterator[None]:
        self._followers[run] += 1
        try:
            yield
        finally:
            self._followers -= Counter([run])
            grace = _GRACE_SECONDS if may_return else 0
            asyncio.get_running_loop().call_later(grace, self._stop_if_left, run)

    def _stop_if_left(self, run: Run[Answer]) -> None:
        if not self._followers[run] and not run.task.cancelling():
            run.task.cancel()

    def _drop(self, key: str, run: Run[Answer]) -> None:
        if self._latest.get(key) is run:
            del self._latest[key]
