"""Packs weights into fewer bits. The K kinds need llama.cpp's own routine, which gguf lacks."""

import ctypes
from functools import cache
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Kind
from numpy.typing import NDArray

__all__ = ["Kind", "has_four_bits", "quantised"]


def has_four_bits() -> bool:
    """False where the runtime's library does not export the routine."""
    return _routine() is not None


def quantised(rows: NDArray[np.float32], kind: Kind) -> NDArray[Any]:
    if kind is Kind.Q8_0:
        return gguf.quantize(rows, kind)
    rows = np.ascontiguousarray(rows)
    packed = np.empty(gguf.quant_shape_to_byte_shape(rows.shape, kind), np.uint8)
    _routine()(kind, rows.ctypes.data, packed.ctypes.data, 0, *rows.shape, None)
    return packed


@cache
def _routine() -> Any:
    import xllamacpp

    routine = getattr(ctypes.CDLL(xllamacpp.xllamacpp.__file__), "ggml_quantize_chunk", None)
    if routine:
        pointer, count = ctypes.c_void_p, ctypes.c_int64
        routine.argtypes = [ctypes.c_int, pointer, pointer, count, count, count, pointer]
    return routine
