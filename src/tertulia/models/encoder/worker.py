"""The child process that downloads and converts an encoder."""

from collections.abc import Collection
from typing import Any

from tertulia.models.base import Fault, ModelError, ProgressSink
from tertulia.models.embedded.child import run_worker
from tertulia.models.embedded.obtain import Recipe, obtain
from tertulia.models.embedded.sources import HubSource
from tertulia.models.encoder.convert import DESCRIPTION_FILES, Converter
from tertulia.models.encoder.loading import source_of

_WEIGHTS = "model.safetensors"


def _select(source: HubSource, paths: Collection[str]) -> list[str]:
    if missing := [name for name in (_WEIGHTS, *DESCRIPTION_FILES) if name not in paths]:
        raise ModelError(Fault.UNKNOWN_MODEL, f"{source.repo} lacks {missing[0]}.")
    return [_WEIGHTS]


_ENCODER = Recipe(
    _select,
    DESCRIPTION_FILES,
    Converter,
    "model.onnx",
    remedy="Upgrade Tertulia",
    # A message is waiting, and can be answered without an encoder.
    patience=5,
    purpose="It is a sentence encoder, which reads messages and searches files on this computer.",
)


def _prepare(order: dict[str, Any], progress: ProgressSink) -> str:
    return str(obtain(source_of(order["repo"]), progress, _ENCODER))


if __name__ == "__main__":
    run_worker(_prepare)
