"""Which of a repository's files make up the model."""

import re
from collections.abc import Collection

from tertulia.models.base import Fault, ModelError
from tertulia.models.embedded.convert import DESCRIPTION_FILES
from tertulia.models.embedded.sources import HubSource

# Best first for a processor: near the original's quality, at a size that reads quickly.
_QUANTS = ("q4_k_m", "q4_k_s", "q4_0", "q5_k_m", "q5_k_s", "q5_0", "q6_k", "q8_0", "q4")
_PART = re.compile(r"-(\d{5})-of-(\d{5})(?=\.\w+$)")
_WEIGHTS = re.compile(r"model(-\d{5}-of-\d{5})?\.safetensors")
_NOT_A_MODEL = re.compile(r"mmproj|imatrix[^/-]*$|lora\b", re.IGNORECASE)


def select_files(source: HubSource, paths: Collection[str]) -> list[str]:
    """GGUF files in loading order, or else safetensors files to convert."""
    builds = sorted(
        (p for p in paths if p.lower().endswith(".gguf") and p == _parts(p)[0]),
        key=lambda path: (len(path), path),
    )
    models = [path for path in builds if not _NOT_A_MODEL.search(path)]
    weights = sorted(path for path in paths if _WEIGHTS.fullmatch(path))
    if source.choice:
        found = [p for p in builds if p == source.choice] or _with_quant(models, source.choice)
        remedy = f"It has {', '.join(models[:12])}." if models else "Use a GGUF build of the model."
        problem = f"has no GGUF file that matches {source.choice}. {remedy}"
    elif models:
        found = [path for quant in _QUANTS for path in _with_quant(models, quant)] or models
    else:
        found = weights if all(name in paths for name in DESCRIPTION_FILES) else []
        problem = "holds no model that Tertulia can run. Use a GGUF build of the model."
    if not found:
        raise ModelError(Fault.UNKNOWN_MODEL, f"{source.repo} {problem}")
    if missing := [part for part in _parts(found[0]) if part not in paths]:
        raise ModelError(
            Fault.UNKNOWN_MODEL, f"{source.repo} lacks {missing[0]}. Use another GGUF build."
        )
    return _parts(found[0])


def _with_quant(paths: list[str], quant: str) -> list[str]:
    pattern = re.compile(rf"(?<![a-z0-9]){re.escape(quant)}(?!\w)", re.IGNORECASE)
    return [path for path in paths if pattern.search(path)]


def _parts(path: str) -> list[str]:
    match = _PART.search(path)
    count = int(match[2]) if match else 0
    return [_PART.sub(f"-{n:05}-of-{count:05}", path) for n in range(1, count + 1)] or [path]
