"""Loads an encoder by name, fetching it if needed. Importing this is cheap."""

import asyncio
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from tertulia.models.base import Fault, ModelError, ProgressSink
from tertulia.models.embedded.process import WorkerDiedError, WorkerProcess
from tertulia.models.embedded.sources import HubSource

if TYPE_CHECKING:
    from tertulia.models.encoder.encoder import Encoder

ENGLISH = "sentence-transformers/all-MiniLM-L12-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def source_of(repo: str) -> HubSource:
    # Raise the number when the graph changes, so that older conversions are not used.
    return HubSource(repo, "encoder-1")


async def load_encoder(repo: str, progress: ProgressSink) -> "Encoder":
    path = await asyncio.to_thread(source_of(repo).shelf.model_file) or await _fetch(repo, progress)
    return await asyncio.to_thread(_open, path)


async def _fetch(repo: str, progress: ProgressSink) -> Path:
    worker = WorkerProcess("tertulia.models.encoder.worker")
    try:
        return Path(await worker.start({"repo": repo}, progress))
    except WorkerDiedError as death:
        raise ModelError(Fault.SETUP, f"{repo} could not be prepared: {death}.") from None
    finally:
        worker.stop()


@cache
def _open(path: Path) -> "Encoder":
    """Loads an encoder once, so that readers and searches share it."""
    try:
        from tertulia.models.encoder.encoder import Encoder

        return Encoder(path)
    except Exception as error:  # ONNX Runtime's errors have no narrower base.
        raise ModelError(
            Fault.SETUP,
            f"The sentence encoder could not be loaded ({str(error)[:200]}). "
            f"Delete {path.parent} to fetch it again, or reinstall onnxruntime.",
        ) from None
