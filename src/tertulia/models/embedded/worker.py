"""The child process: obtains a model, then serves it on a loopback port until its parent goes.

It reads one line of JSON, `{"name", "window", "key"}`, and writes lines of `[KIND, BODY]`: any
number of `progress`, then `ready` or `error`.
"""

import json
import os
import re
import threading
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

from tertulia.errors import InputError
from tertulia.models.base import Fault, ModelError, ProgressSink
from tertulia.models.embedded.cores import usable_cores
from tertulia.models.embedded.sources import locate

# A cancelled call is noticed between batches, so they are short.
_BATCH_TOKENS = 32


def main() -> None:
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
        llama = _import_llama()
        path = _model_file(order["name"], lambda news: report("progress", asdict(news)))
        server = llama.Server(_parameters(llama, path, order["window"], order["key"]))
    except (ModelError, InputError) as error:
        report("error", [getattr(error, "fault", Fault.UNKNOWN_MODEL), str(error)])
    else:
        report("ready", server.listening_address)
        threading.Event().wait()


def _exit_with_parent(orders: BinaryIO) -> None:
    os.read(orders.fileno(), 1)
    os._exit(0)


def _import_llama() -> Any:
    try:
        import xllamacpp
    except ImportError as error:
        remedy = (
            "Install it with `apt install libgomp1` or `dnf install libgomp`."
            if "libgomp" in str(error)
            else "Reinstall xllamacpp, or choose a hosted model with `tertulia models`."
        )
        raise ModelError(
            Fault.SETUP, f"The embedded model lacks a library ({error}). {remedy}"
        ) from None
    return xllamacpp


def _model_file(name: str, progress: ProgressSink) -> Path:
    source = locate(name)
    if isinstance(source, Path):
        return source
    if path := source.shelf.model_file():
        return path
    from tertulia.models.embedded.obtain import obtain  # Slow to import, and needed only once.

    return obtain(source, progress)


def _parameters(llama: Any, path: Path, window: int, key: str) -> Any:
    parameters = llama.CommonParams()
    parameters.model.path = str(path)
    parameters.n_ctx = min(window, _trained_window(path) or window)
    parameters.n_parallel = 1
    parameters.n_batch = parameters.n_ubatch = _BATCH_TOKENS
    parameters.cache_ram_mib = 0
    threads = usable_cores()
    parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = threads
    parameters.hostnames = ["127.0.0.1"]
    parameters.api_keys = [key]
    parameters.ui = parameters.endpoint_slots = parameters.warmup = False
    parameters.verbosity = 1
    return parameters


def _trained_window(path: Path) -> int | None:
    """llama.cpp would reserve memory beyond it. A full parse of the header takes seconds."""
    with path.open("rb") as file:
        field = re.search(rb"\.context_length\x04\0\0\0(.{4})", file.read(1 << 16), re.DOTALL)
    return int.from_bytes(field[1], "little") if field else None


if __name__ == "__main__":
    main()
