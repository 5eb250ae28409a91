"""A loaded encoder. It is safe to call from several threads."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

# ONNX Runtime reports to Microsoft unless this is set before it starts.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

Floats = NDArray[np.float32]

# The length on which these encoders were trained, less the two marks around a text.
MAX_TOKENS = 126


class Encoder:
    def __init__(self, path: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # More threads cost more than they save on one short text, and starve a local model.
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        description = self._session.get_modelmeta().custom_metadata_map["tokenizer"]
        self._tokenizer = Tokenizer.from_str(description).compile()
        self._start, self._end = self._tokenizer.encode("", padding=None).ids

    def tokens(self, text: str) -> list[int]:
        encoding = self._tokenizer.encode(
            text.encode(errors="replace").decode(),  # The tokenizer refuses lone surrogates.
            add_special_tokens=False,
            encode_special_tokens=True,
            padding=None,
            truncation=None,
        )
        return list(encoding.ids)

    def states(self, tokens: Sequence[int]) -> Floats:
        """The hidden states by layer, token and dimension, with the start and end marks."""
        ids = np.array([self._start, *tokens[:MAX_TOKENS], self._end], np.int64)
        states: Floats = self._session.run(None, {"ids": ids})[0]
        return states

    def embed(self, text: str) -> Floats:
        """The meaning of the text's opening, as a vector of length 1."""
        return unit(self.states(self.tokens(text))[-1].mean(axis=0))


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled
