"""The parent's hold on a worker: start it, hear from it, end it."""

import asyncio
import json
import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
import weakref
from contextlib import suppress
from typing import IO

from tertulia.models.base import Fault, ModelError, Progress, ProgressSink
from tertulia.models.embedded.sources import HubSource, locate


class WorkerProcess:
    def __init__(self, name: str, window: int) -> None:
        self._name, self._window = name, window
        self.key = secrets.token_urlsafe(32)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._child = subprocess.Popen(
            # -P keeps Python files in the user's directory from shadowing our imports.
            [sys.executable, "-P", "-m", "tertulia.models.embedded.worker"],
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

    async def start(self, progress: ProgressSink) -> str:
        """The address at which the model is served, once it is loaded."""
        assert self._child.stdin
        assert self._child.stdout
        order = {"name": self._name, "window": self._window, "key": self.key}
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
        await asyncio.to_thread(self._child.wait)
        raise ModelError(Fault.SETUP, f"local:{self._name} could not be loaded: {self._autopsy()}")

    def _autopsy(self) -> str:
        if self._child.returncode in (-signal.SIGILL, 0xC000001D):
            return "this processor lacks AVX2. Choose a hosted model with `tertulia models`."
        if self._child.returncode == -9:
            return "it was killed, probably for lack of memory. Choose a smaller model or window."
        self._log.seek(0)
        log = self._log.read().decode(errors="replace").strip()
        said = re.search(r"error loading model: (.+)", log)
        cause = said[1] if said else log.rpartition("\n")[2] or f"status {self._child.returncode}"
        source = locate(self._name)
        remedy = (
            f"Delete {source.shelf.folder} to fetch it again"
            if isinstance(source, HubSource)
            else "Check that the file is a whole GGUF chat model"
        )
        return f"{cause.strip()[:300]}. {remedy}, or choose a smaller window or another model."


def _end(child: subprocess.Popen[bytes], log: IO[bytes]) -> None:
    child.kill()
    child.wait()
    for file in (child.stdin, child.stdout, log):
        if file:
            with suppress(OSError):
                file.close()
