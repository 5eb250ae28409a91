"""Runs one expression, script or query. This is a process of its own, and it limits itself."""

import contextlib
import json
import re
import sys
from typing import Any

_CHARACTERS = 10_000


def _run(language: str, code: str, options: dict[str, Any]) -> str:
    if language == "sql":
        from tertulia.tools.database import run_query

        # It reserves far more addresses than it uses, and opens its own tables' files.
        _confine(CPU=20, DATA=2 * 2**30, FSIZE=0)
        return run_query(code, **options)
    if language == "arithmetic":
        from tertulia.tools.arithmetic import calculate as run
    else:
        from tertulia.tools.javascript import run_script as run
    # No file or socket can be opened.
    _confine(CPU=3, AS=512 * 2**20, NOFILE=3)
    return run(code)[:_CHARACTERS]


def _confine(**limits: int) -> None:
    """Limits this process's resources. Failing that, the parent's and the engine's limits hold."""
    if sys.platform != "win32":
        import resource

        for kind, most in (limits | {"CORE": 0}).items():
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(getattr(resource, f"RLIMIT_{kind}"), (most, most))


if __name__ == "__main__":
    try:
        result = _run(*json.load(sys.stdin))
    except Exception as error:
        cause = str(error).partition("\n")[0][:_CHARACTERS]
        is_limit = isinstance(error, MemoryError) or re.search("interrupted|memory|^null", cause)
        result = f"Error: {'it ran out of time or memory.' if is_limit else cause}"
    print(json.dumps(result))
