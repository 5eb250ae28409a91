"""Converts a BERT encoder's safetensors to one 8-bit ONNX file, with its tokenizer.

The graph takes one text's token ids, and gives the state of each token after each layer.
Published ONNX builds give only the last layer, which keeps the topic and little of the form.
"""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from tertulia.models.embedded.convert import UnsupportedError, as_float, read_tensors

DESCRIPTION_FILES = ("config.json", "tokenizer.json")

_RUNTIME_OPERATORS = "com.microsoft"
# On x86 without VNNI, products of full 8-bit weights overflow their 16-bit sums.
_LARGEST_WEIGHT = 63


class Converter:
    def __init__(self, files: Mapping[str, Path]) -> None:
        self._config = json.loads(files["config.json"].read_bytes())
        self._tokenizer = files["tokenizer.json"].read_text(encoding="utf-8")
        if (self._config.get("model_type"), self._config.get("hidden_act")) != ("bert", "gelu"):
            raise UnsupportedError("its architecture is not plain BERT")

    # 8 bits for a weight of 32.
    share = 0.26

    def write(
        self, shards: list[Path], target: Path, name: str, advance: Callable[[int], None]
    ) -> None:
        model = _Graph(self._config, read_tensors(shards[0]), advance).model(name)
        helper.set_model_props(model, {"tokenizer": self._tokenizer})
        with target.open("wb") as file:
            file.write(model.SerializeToString())
            file.flush()
            os.fsync(file.fileno())


class _Graph:
    """Builds the ONNX graph. Each method adds nodes, and returns the name of their result."""

    def __init__(
        self,
        config: dict[str, Any],
        tensors: dict[str, NDArray[Any]],
        advance: Callable[[int], None],
    ) -> None:
        self._config, self._tensors, self._advance = config, tensors, advance
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def model(self, name: str) -> ModelProto:
        state, states = self._embed("ids"), []
        for layer in range(self._config["num_hidden_layers"]):
            state = self._layer(state, f"encoder.layer.{layer}")
            states.append(self._node("Unsqueeze", state, np.array([0], np.int64)))
        output = self._node("Concat", *states, axis=0)
        graph = helper.make_graph(
            self._nodes,
            name,
            [helper.make_tensor_value_info("ids", TensorProto.INT64, ["tokens"])],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self._constants,
        )
        operators = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME_OPERATORS, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=9)

    def _embed(self, ids: str) -> str:
        table, scales = _quantise(self._weight("embeddings.word_embeddings.weight"), 127)
        rows = self._node("Cast", self._node("Gather", table, ids), to=TensorProto.FLOAT)
        words = self._node("Mul", rows, self._node("Gather", scales[:, None], ids))
        places = self._weight("embeddings.position_embeddings.weight")
        places += self._weight("embeddings.token_type_embeddings.weight")[0]
        used = self._node("Slice", places, np.array([0], np.int64), self._node("Shape", ids))
        return self._add_and_norm(words, used, "embeddings")

    def _layer(self, state: str, name: str) -> str:
        attended = self._attend(state, f"{name}.attention.self")
        mixed = self._linear(attended, f"{name}.attention.output.dense")
        state = self._add_and_norm(state, mixed, f"{name}.attention.output")
        wide = self._node("Gelu", self._linear(state, f"{name}.intermediate.dense"))
        narrow = self._linear(wide, f"{name}.output.dense")
        return self._add_and_norm(state, narrow, f"{name}.output")

    def _attend(self, state: str, name: str) -> str:
        width, heads = self._config["hidden_size"], self._config["num_attention_heads"]

        def by_head(part: str, order: list[int]) -> str:
            shape = np.array([-1, heads, width // heads], np.int64)
            split = self._node("Reshape", self._linear(state, f"{name}.{part}"), shape)
            return self._node("Transpose", split, perm=order)

        scores = self._node("MatMul", by_head("query", [1, 0, 2]), by_head("key", [1, 2, 0]))
        scaled = self._node("Mul", scores, np.float32((width // heads) ** -0.5))
        values = self._node("MatMul", self._node("Softmax", scaled), by_head("value", [1, 0, 2]))
        by_token = self._node("Transpose", values, perm=[1, 0, 2])
        return self._node("Reshape", by_token, np.array([-1, width], np.int64))

    def _linear(self, state: str, name: str) -> str:
        weights, scales = _quantise(self._weight(f"{name}.weight"), _LARGEST_WEIGHT)
        inputs = state, weights.T, scales, "", self._weight(f"{name}.bias")
        return self._node("DynamicQuantizeMatMul", *inputs, domain=_RUNTIME_OPERATORS)

    def _add_and_norm(self, state: str, change: str, name: str) -> str:
        return self._node(
            "LayerNormalization",
            self._node("Add", state, change),
            self._weight(f"{name}.LayerNorm.weight"),
            self._weight(f"{name}.LayerNorm.bias"),
            epsilon=self._config["layer_norm_eps"],
        )

    def _weight(self, name: str) -> NDArray[np.float32]:
        self._advance(self._tensors[name].nbytes)
        return as_float(self._tensors[name])

    def _node(self, operator: str, *inputs: ArrayLike, **attributes: Any) -> str:
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        result = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, values: ArrayLike) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name


def _quantise(rows: NDArray[np.float32], largest: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Whole numbers and a scale for each row. It overwrites `rows`, which can be 400 MB."""
    scales = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)), 1e-12) / largest
    rows /= scales[:, None]
    return np.rint(rows, out=rows).astype(np.int8), scales
