"""The child process: obtains a model, then serves it on a loopback port until its parent goes."""

import re
from pathlib import Path
from typing import Any

from tertulia.models.base import Fault, ModelError, ProgressSink
from tertulia.models.embedded.child import run_worker
from tertulia.models.embedded.cores import usable_cores
from tertulia.models.embedded.sources import locate

# A cancelled call is noticed between batches, so they are short.
_BATCH_TOKENS = 32
# A server stops when nothing refers to it.
_running: list[object] = []


def _serve(order: dict[str, Any], progress: ProgressSink) -> str:
    llama = _import_llama()
    path = _model_file(order["name"], progress)
    parameters = _parameters(llama, path, order["window"], order["key"])
    parameters.slot_save_path = order["prefixes"]
    server = llama.Server(parameters)
    _running.append(server)
    return str(server.listening_address)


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
    parameters.cache_ram_mib = 0
    # A GPU build puts every layer that fits on its device, and its own defaults suit that.
    if not any("GPU" in device["type"].name for device in llama.get_device_info()):
        parameters.n_batch = parameters.n_ubatch = _BATCH_TOKENS
        # Weights are repacked for the processor, so a mapped file would be in memory twice.
        parameters.load_mode = llama.llama_load_mode.LLAMA_LOAD_MODE_NONE
        # On a CPU, flash attention writes a third slower once the context is long.
        parameters.flash_attn_type = llama.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    threads = usable_cores()
    parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = threads
    parameters.hostnames = ["127.0.0.1"]
    parameters.api_keys = [key]
    parameters.ui = parameters.endpoint_slots = parameters.warmup = False
    parameters.verbosity = 1
    return parameters


def _trained_window(path: Path) -> int | None:
    """The window that the model was trained on. Parsing the whole header would take seconds."""
    with path.open("rb") as file:
        field = re.search(rb"\.context_length\x04\0\0\0(.{4})", file.read(1 << 16), re.DOTALL)
    return int.from_bytes(field[1], "little") if field else None


if __name__ == "__main__":
    run_worker(_serve)
