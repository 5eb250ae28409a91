"""Runs the library's coroutines from code that cannot `await`."""

import asyncio
import threading
from collections.abc import Coroutine
from functools import cache
from typing import Any, TypeVar

from tertulia.errors import InputError

T = TypeVar("T")
_THREAD = "tertulia-wait"
_STARTING = threading.Lock()


def wait(work: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine on a separate event loop, so that it also works in a notebook."""
    if threading.current_thread().name == _THREAD:
        work.close()
        raise InputError("`wait` was called from work that it is waiting for. Use `await` there.")
    with _STARTING:
        future = asyncio.run_coroutine_threadsafe(work, _loop())
    try:
        return future.result()
    finally:
        future.cancel()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=_THREAD, daemon=True).start()
    return loop
