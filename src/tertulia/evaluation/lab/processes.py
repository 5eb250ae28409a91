"""Runs one of the person's commands: no shell, text by standard input, and a time limit."""

import asyncio
import os
import re
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from time import monotonic
from typing import IO

from tertulia.errors import InputError, TertuliaError
from tertulia.exchange.sheets import quoted
from tertulia.text.printable import printable

_OUTPUT_BYTES, _LOG_BYTES = 1_000_000, 50_000_000


class CommandFailed(TertuliaError):
    """It may quote a hidden case, so it is for the person alone."""


async def output_of(command: Sequence[str], given: str, folder: Path, seconds: float) -> str:
    # With files in place of pipes, a child that it leaves behind cannot keep us waiting.
    with TemporaryFile() as stdin, TemporaryFile() as out, TemporaryFile() as log:
        stdin.write(given.encode())
        stdin.seek(0)
        try:
            process = await asyncio.create_subprocess_exec(
                *command, stdin=stdin, stdout=out, stderr=log, cwd=folder, start_new_session=True
            )
        except OSError as error:
            raise InputError(
                f"Cannot run {command[0]}: {error.strerror}. Mend the command in lab.toml."
            ) from None
        deadline, fault = monotonic() + seconds, ""
        try:
            while process.returncode is None and not fault:
                with suppress(TimeoutError):
                    await asyncio.wait_for(process.wait(), 0.05)
                if _size(out) > _OUTPUT_BYTES or _size(log) > _LOG_BYTES:
                    fault = "printed too much. Have it print only its result."
                elif process.returncode is None and monotonic() > deadline:
                    fault = f"took over {seconds:g} seconds. Raise seconds in lab.toml."
        finally:
            with suppress(OSError):
                if sys.platform != "win32":
                    os.killpg(process.pid, signal.SIGKILL)
                else:
                    process.kill()
            await process.wait()
        if not fault and process.returncode:
            fault = f"ended with status {process.returncode}{_last_line(log)}. Mend it."
        if fault:
            raise CommandFailed(f"The command {Path(command[0]).name} {fault}")
        out.seek(0)
        return printable(out.read().decode(errors="replace")).strip()


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _last_line(log: IO[bytes]) -> str:
    """The end of what it complained of, without anything that could be a key."""
    log.seek(max(0, _size(log) - 4000))
    line = log.read().decode(errors="replace").strip().rpartition("\n")[2]
    for name, value in os.environ.items():
        if len(value) >= 8 and re.search("KEY|TOKEN|SECRET|PASSW", name, re.I):
            line = line.replace(value, "…")
    line = re.sub(r"[\w+=-]{20,}", lambda run: "…" if re.search(r"\d", run[0]) else run[0], line)
    return f": {quoted(line, 200)}" if line else ""
