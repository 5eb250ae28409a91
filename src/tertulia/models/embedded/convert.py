"""Safetensors to GGUF, for the SmolLM models and their like. It holds one tensor at a time."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from tertulia.models.embedded.quantising import Kind, has_four_bits, quantised

DESCRIPTION_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")
# Newer repositories keep their chat template in a file of its own.
TEMPLATE_FILE = "chat_template.jinja"

# A model's type and its tokenizer's steps -> its architecture and pre-tokenizer in llama.cpp.
_KINDS = {
    ("llama", "Digits", "ByteLevel"): (gguf.MODEL_ARCH.LLAMA, "smollm"),
    ("smollm3", "Split", "ByteLevel"): (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"),
}
_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_ROWS_AT_ONCE = 128  # Keeps the quantiser's temporaries inside the processor's cache.


class UnsupportedError(Exception):
    """The model would convert into something that runs wrongly, or not at all."""


class Converter:
    """Checks the model's description when it is made, so a refusal comes before the download."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self._config, self._tokenizer, self._chat = (
            json.loads(files[name].read_bytes()) for name in DESCRIPTION_FILES
        )
        config, tokenizer = self._config, self._tokenizer
        steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
        plain_llama = (
            config.get("model_type") in ("llama", "smollm3")
            and config.get("hidden_act") == "silu"
            and "rope_theta" in config
            and not any(
                config.get(key)
                for key in ("rope_scaling", "attention_bias", "mlp_bias", "quantization_config")
            )
        )
        if not plain_llama:
            raise UnsupportedError("its architecture is not plain Llama")
        kind = (config["model_type"], *(step["type"] for step in steps))
        if tokenizer.get("normalizer") or kind not in _KINDS:
            raise UnsupportedError("its tokenizer is not of the SmolLM kind")
        self._architecture, self._pre_tokenizer = _KINDS[kind]
        if TEMPLATE_FILE in files:
            self._chat["chat_template"] = files[TEMPLATE_FILE].read_text("utf-8")
        if not isinstance(self._chat.get("chat_template"), str):
            raise UnsupportedError("it has no chat template")

    def write(
        self, shards: list[Path], target: Path, name: str, advance: Callable[[int], None]
    ) -> None:
        """Writes the GGUF file. `advance` is told the source bytes of each finished tensor."""
        writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[self._architecture])
        writer.add_name(name)
        self._add_shape(writer)
        self._add_tokenizer(writer)
        names = gguf.get_tensor_name_map(self._architecture, self._config["num_hidden_layers"])
        tensors = {}
        for shard in shards:
            for source_name, tensor in read_tensors(shard).items():
                if not (new_name := names.get_name(source_name, try_suffixes=(".weight",))):
                    raise UnsupportedError(f"it has an unknown tensor, {source_name}")
                tensors[new_name] = tensor
                kind = self._kind_of(new_name, tensor)
                shape = gguf.quant_shape_to_byte_shape(tensor.shape, kind)
                writer.add_tensor_info(
                    new_name, shape, np.dtype(np.uint8), int(np.prod(shape)), kind
                )
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for new_name, tensor in tensors.items():
            writer.write_tensor_data(self._encode(new_name, tensor))
            advance(tensor.nbytes)
        writer.close()
        with target.open("rb+") as file:
            os.fsync(file.fileno())

    @property
    def share(self) -> float:
        return 0.3 if self._is_four_bit else 0.54

    @property
    def _is_four_bit(self) -> bool:
        """Four bits cost the smaller models too much of what they know."""
        return self._architecture is gguf.MODEL_ARCH.SMOLLM3 and has_four_bits()

    def _kind_of(self, name: str, tensor: NDArray[Any]) -> Kind:
        if tensor.ndim == 1:
            return Kind.F32
        if not self._is_four_bit:
            return Kind.Q8_0
        return Kind.Q6_K if name.endswith(("token_embd.weight", "attn_v.weight")) else Kind.Q4_K

    def _encode(self, name: str, tensor: NDArray[Any]) -> NDArray[Any]:
        if tensor.ndim == 1:
            return as_float(tensor)
        if name.endswith(("attn_q.weight", "attn_k.weight")):
            # llama.cpp rotates neighbouring rows of a head; the source rotates its two halves.
            halves = tensor.reshape(-1, 2, self._head_size // 2, tensor.shape[1])
            tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
        return np.concatenate(
            [
                quantised(as_float(tensor[row : row + _ROWS_AT_ONCE]), self._kind_of(name, tensor))
                for row in range(0, len(tensor), _ROWS_AT_ONCE)
            ]
        )

    @property
    def _head_size(self) -> int:
        config = self._config
        return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])

    def _add_shape(self, writer: gguf.GGUFWriter) -> None:
        config = self._config
        writer.add_block_count(config["num_hidden_layers"])
        writer.add_context_length(config["max_position_embeddings"])
        writer.add_embedding_length(config["hidden_size"])
        writer.add_feed_forward_length(config["intermediate_size"])
        writer.add_head_count(config["num_attention_heads"])
        writer.add_head_count_kv(config.get("num_key_value_heads") or config["num_attention_heads"])
        writer.add_key_length(self._head_size)
        writer.add_value_length(self._head_size)
        writer.add_rope_dimension_count(self._head_size)
        writer.add_rope_freq_base(config["rope_theta"])
        writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    def _add_tokenizer(self, writer: gguf.GGUFWriter) -> None:
        model = self._tokenizer["model"]
        tokens = [f"[PAD{index}]" for index in range(self._config["vocab_size"])]
        kinds = [gguf.TokenType.UNUSED] * len(tokens)
        for text, index in model["vocab"].items():
            tokens[index], kinds[index] = text, gguf.TokenType.NORMAL
        for added in self._tokenizer["added_tokens"]:
            kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
            tokens[added["id"]], kinds[added["id"]] = added["content"], kind
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(self._pre_tokenizer)
        writer.add_token_list(tokens)
        writer.add_token_types(kinds)
        writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in model["merges"]])
        writer.add_bos_token_id(self._config["bos_token_id"])
        writer.add_eos_token_id(tokens.index(self._chat["eos_token"]))
        writer.add_add_bos_token(False)
        writer.add_chat_template(self._chat["chat_template"])


def read_tensors(shard: Path) -> dict[str, NDArray[Any]]:
    data = np.asarray(np.memmap(shard, mode="r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    header = json.loads(data[8:start].tobytes())
    header.pop("__metadata__", None)
    header.pop("embeddings.position_ids", None)  # BERT stores a counter among its weights.
    tensors = {}
    for name, entry in header.items():
        if entry["dtype"] not in _STORED_AS:
            raise UnsupportedError(f"its weights are stored as {entry['dtype']}")
        first, last = entry["data_offsets"]
        raw = data[start + first : start + last]
        tensors[name] = raw.view(_STORED_AS[entry["dtype"]]).reshape(entry["shape"])
    return tensors


def as_float(values: NDArray[Any]) -> NDArray[np.float32]:
    if values.dtype == np.uint16:  # numpy has no bfloat16, which is the top half of a float32.
        return (values.astype(np.uint32) << 16).view(np.float32)
    return values.astype(np.float32)
