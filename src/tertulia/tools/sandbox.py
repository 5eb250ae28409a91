"""Runs a model's code in a process of its own, which is given no keys."""

import asyncio
import json
import os
import sys
from contextlib import suppress
from typing import Literal

# The worker limits its own processor time. This deadline is for a busy machine.
_DEADLINE = 20
_INHERITED = ("HOME", "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "APPDATA", "SYSTEMROOT")


async def run_code(
    language: Literal["arithmetic", "javascript", "sql"], code: str, **options: object
) -> str:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "tertulia.tools.worker"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        env={name: os.environ[name] for name in _INHERITED if name in os.environ} | {"TZ": "UTC0"},
    )
    try:
        async with asyncio.timeout(_DEADLINE):
            output, _ = await process.communicate(json.dumps([language, code, options]).encode())
        return str(json.loads(output))
    except (TimeoutError, ValueError):
        return "Error: it ran out of time or memory."
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
