"""Texts as vectors of one byte a dimension, which are small enough to keep in a room's log."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray


class Embedder(Protocol):
    def embed(self, text: str) -> NDArray[np.float32]: ...


def vector_of(text: str, encoder: Embedder) -> bytes:
    vector = encoder.embed(text)
    return bytes(np.rint(vector * 127 / max(np.abs(vector).max(), 1e-9)).astype(np.int8).tobytes())


def cosines(question: bytes, vectors: Sequence[bytes]) -> list[float]:
    rows = np.frombuffer(b"".join([question, *vectors]), np.int8).reshape(-1, len(question))
    units = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1)
    return [float(cosine) for cosine in (units[1:] * units[0]).sum(axis=1)]
