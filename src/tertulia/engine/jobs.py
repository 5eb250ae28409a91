"""Work that goes on in the background. The pages, `/v1` and MCP all start and find it here."""

import asyncio
import secrets
from collections.abc import AsyncGenerator, Callable, Coroutine, Hashable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any, Generic, Literal, TypeVar

from tertulia.errors import NotFound, explain

News = TypeVar("News")
Result = TypeVar("Result")
Work = Callable[[Callable[[News], None]], Coroutine[Any, Any, Result]]
JobState = Literal["running", "done", "failed"]

_FINISHED_KEPT = 100
# The same request within this long of its answer may be a retry.
_RETRY_SECONDS = 600


class Job(Generic[News, Result]):
    """Runs `work`, and keeps what it reports for any number of followers."""

    def __init__(self, work: Work[News, Result], key: Hashable = None) -> None:
        self.id, self.key = secrets.token_hex(8), key
        self.news: list[News] = []
        self.ended: float | None = None
        self._changed, self._followers = asyncio.Event(), 0
        self.task = asyncio.create_task(work(self._report))
        self.task.add_done_callback(self._end)

    @property
    def error(self) -> str | None:
        if self.task.cancelled():
            return "It was cancelled."
        error = self.task.exception() if self.task.done() else None
        return explain(error) if isinstance(error, Exception) else None

    @property
    def state(self) -> JobState:
        return "failed" if self.error else "done" if self.task.done() else "running"

    async def follow(self, pulse: float | None = None) -> AsyncGenerator[News | None, None]:
        """Yields all the job's news until it ends, and None after `pulse` quiet seconds."""
        at = 0
        while at < len(self.news) or not self.task.done():
            if at == len(self.news):
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._changed.wait(), pulse)
            if at < len(self.news):
                at += 1
                yield self.news[at - 1]
            elif not self.task.done():
                yield None

    @contextmanager
    def wanted(self, grace: float) -> Iterator[None]:
        """The job is stopped `grace` seconds after the last of these blocks ends."""
        self._followers += 1
        try:
            yield
        finally:
            self._followers -= 1
            asyncio.get_running_loop().call_later(grace, self._stop_if_unwanted)

    async def stop(self) -> None:
        self.task.cancel()
        await asyncio.wait([self.task])

    def _stop_if_unwanted(self) -> None:
        if not self._followers and not self.task.cancelling():
            self.task.cancel()

    def _report(self, news: News) -> None:
        self.news.append(news)
        self._wake()

    def _end(self, task: "asyncio.Task[Result]") -> None:
        # Reading the failure keeps asyncio from warning of one that nobody came back for.
        if not task.cancelled():
            task.exception()
        self.ended = monotonic()
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()


class Jobs(Generic[News, Result]):
    def __init__(self) -> None:
        self._jobs: dict[str, Job[News, Result]] = {}

    def start(self, work: Work[News, Result], key: Hashable = None) -> Job[News, Result]:
        """Starts a job. `key` says what was asked, so that `latest` can find it for a retry."""
        for old in [job for job in self._jobs.values() if job.ended][:-_FINISHED_KEPT]:
            del self._jobs[old.id]
        job = Job(work, key)
        self._jobs[job.id] = job
        return job

    def latest(self, key: Hashable) -> Job[News, Result] | None:
        """The newest job with this key, unless it was stopped or ended long ago."""
        job = next((job for job in reversed(self._jobs.values()) if job.key == key), None)
        is_stale = job and job.ended and monotonic() - job.ended > _RETRY_SECONDS
        return None if not job or is_stale or job.task.cancelling() else job

    def get(self, job_id: str) -> Job[News, Result]:
        if job_id not in self._jobs:
            raise NotFound("There is no such job. The server may have restarted, so ask again.")
        return self._jobs[job_id]

    async def close(self) -> None:
        for job in list(self._jobs.values()):
            await job.stop()
