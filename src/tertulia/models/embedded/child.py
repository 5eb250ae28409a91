"""A worker process's side of the pipe to its parent.

It reads its order as one line of JSON, and writes lines of `[KIND, BODY]`: any number of
`progress`, then `ready` or `error`. Once ready, it lives until its parent goes.
"""

import json
import os
import threading
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, BinaryIO

from tertulia.errors import InputError
from tertulia.models.base import Fault, ModelError, ProgressSink


def run_worker(work: Callable[[dict[str, Any], ProgressSink], str]) -> None:
    orders = os.fdopen(os.dup(0), "rb")
    reports = os.fdopen(os.dup(1), "w", buffering=1)
    # Libraries get neither pipe: they print, and on Windows a waiting read blocks their import.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    order = json.loads(orders.readline())
    threading.Thread(target=_exit_with_parent, args=(orders,), daemon=True).start()

    def report(kind: str, body: object) -> None:
        print(json.dumps([kind, body]), file=reports)

    try:
        outcome = work(order, lambda news: report("progress", asdict(news)))
    except (ModelError, InputError) as error:
        report("error", [getattr(error, "fault", Fault.UNKNOWN_MODEL), str(error)])
    else:
        report("ready", outcome)
        threading.Event().wait()


def _exit_with_parent(orders: BinaryIO) -> None:
    os.read(orders.fileno(), 1)
    os._exit(0)
