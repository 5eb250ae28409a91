"""Slow work outside any room. It goes on without whoever asked for it, who may look in later."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from typing import Literal

from tertulia.errors import NotFound, explain
from tertulia.room.cast import Cast
from tertulia.room.signals import Notice, Progress, Signal, Viewer
from tertulia.runtime.warmer import Warmer

_KEPT = 20

Work = Callable[[Viewer], Awaitable[Cast | None]]
JobState = Literal["running", "done", "failed"]


class Job:
    def __init__(self, work: Work, warmer: Warmer) -> None:
        self.id = uuid.uuid4().hex
        self.progress: Progress | None = None
        self.error: str | None = None
        self.cast: Cast | None = None
        self.notices: list[str] = []
        self._task = asyncio.create_task(self._run(work, warmer))

    @property
    def state(self) -> JobState:
        return "failed" if self.error else "done" if self._task.done() else "running"

    async def cancel(self) -> None:
        if self._task.cancel():
            self.error = "It was cancelled."
            await asyncio.wait([self._task])

    async def _run(self, work: Work, warmer: Warmer) -> None:
        try:
            with warmer.giving_way():
                self.cast = await work(self._show)
        except Exception as error:
            self.error = explain(error)
        finally:
            self.progress = None

    def _show(self, signal: Signal) -> None:
        if isinstance(signal, Progress):
            self.progress = signal
        elif isinstance(signal, Notice):
            self.notices.append(signal.text)


class Jobs:
    def __init__(self, warmer: Warmer) -> None:
        self._warmer = warmer
        self._jobs: dict[str, Job] = {}

    def start(self, work: Work) -> Job:
        for old in [job for job in self._jobs.values() if job.state != "running"][:-_KEPT]:
            del self._jobs[old.id]
        job = Job(work, self._warmer)
        self._jobs[job.id] = job
        return job

    def get(self, job_id: str) -> Job:
        if job_id not in self._jobs:
            raise NotFound("There is no such job. The server may have restarted, so ask again.")
        return self._jobs[job_id]

    async def close(self) -> None:
        for job in list(self._jobs.values()):
            await job.cancel()
