"""Starts a worker process, reads its reports, and ends it."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import weakref
from contextlib import suppress
from typing import IO

from tertulia.models.base import Fault, ModelError, ProgressSink
from tertulia.room.signals import Progress


class WorkerDiedError(Exception):
    def __init__(self, status: int, log: str) -> None:
        super().__init__(log.rpartition("\n")[2] or f"status {status}")
        self.status, self.log = status, log


class WorkerProcess:
    def __init__(self, module: str) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._child = subprocess.Popen(
            # -P keeps Python files in the user's directory from shadowing our imports.
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            # Threads that spin while they wait make a busy computer many times slower.
            env={"OMP_WAIT_POLICY": "PASSIVE", **os.environ},
            # Ctrl-C in the terminal stops a turn, and must not unload the model.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.stop = weakref.finalize(self, _end, self._child, self._log)

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    async def start(self, order: dict[str, object], progress: ProgressSink) -> str:
        """Sends the worker its order, and returns what it reports when it is ready."""
        assert self._child.stdin
        assert self._child.stdout
        with suppress(OSError):  # If it has died already, the log says why.
            self._child.stdin.write(json.dumps(order).encode() + b"\n")
            self._child.stdin.flush()
        while line := await asyncio.to_thread(self._child.stdout.readline):
            kind, body = json.loads(line)
            if kind == "ready":
                return str(body)
            if kind == "error":
                raise ModelError(Fault(body[0]), body[1])
            progress(Progress(**body))
        status = await asyncio.to_thread(self._child.wait)
        self._log.seek(0)
        raise WorkerDiedError(status, self._log.read().decode(errors="replace").strip())


def _end(child: subprocess.Popen[bytes], log: IO[bytes]) -> None:
    child.kill()
    child.wait()
    for file in (child.stdin, child.stdout, log):
        if file:
            with suppress(OSError):
                file.close()
