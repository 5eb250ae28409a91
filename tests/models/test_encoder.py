"""Getting an encoder ready, against a mock hub that serves tiny random weights."""

import asyncio
import json
import os

import numpy as np
import psutil
import pytest

from tertulia.errors import TertuliaError
from tertulia.models.encoder.loading import load_encoder, source_of
from tests.models.mock_hub import WEIGHTS, random_safetensors, serving

REPO = "acme/tiny-encoder"
WIDTH = 64
WORDS = ["[UNK]", "[CLS]", "[SEP]", "tea", "or", "coffee"]


def tiny_repository(model_type="bert"):
    linear = [f"attention.self.{part}" for part in ("query", "key", "value")]
    linear += ["attention.output.dense", "intermediate.dense", "output.dense"]
    layer = dict.fromkeys(linear, (WIDTH, WIDTH))
    layer |= dict.fromkeys(["attention.output.LayerNorm", "output.LayerNorm"], (WIDTH,))
    parts = {f"encoder.layer.{n}.{name}": shape for n in (0, 1) for name, shape in layer.items()}
    parts["embeddings.LayerNorm"] = (WIDTH,)
    shapes = {f"{name}.weight": shape for name, shape in parts.items()}
    shapes |= {f"{name}.bias": (WIDTH,) for name in parts}
    for name, rows in {"word": len(WORDS), "position": 128, "token_type": 2}.items():
        shapes[f"embeddings.{name}_embeddings.weight"] = (rows, WIDTH)
    config = {
        "model_type": model_type,
        "hidden_act": "gelu",
        "hidden_size": WIDTH,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "layer_norm_eps": 1e-12,
    }
    vocabulary = {word: index for index, word in enumerate(WORDS)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
    }
    return {
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        WEIGHTS: random_safetensors(shapes),
    }


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    with serving(REPO, tiny_repository(), tmp_path, monkeypatch) as server:
        yield server


async def load(progress=lambda _: None):
    return await load_encoder(REPO, progress)


async def test_first_use_announces_and_downloads_and_the_next_needs_no_network(hub, capfd):
    news, before = [], psutil.Process().children()
    encoder = await load(news.append)
    assert "MB" in news[0].label
    assert news[-1].done == news[-1].total == len(hub.files[WEIGHTS])
    kept = [path.name for path in source_of(REPO).shelf.folder.rglob("*") if path.is_file()]
    assert sorted(kept) == ["manifest.json", "model.onnx"]
    assert psutil.Process().children() == before

    hub.requests.clear()
    news.clear()
    again = await load(news.append)
    assert hub.requests == news == []
    assert capfd.readouterr() == ("", "")
    assert np.array_equal(again.embed("tea"), encoder.embed("tea"))
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


async def test_any_text_is_encoded():
    encoder = await load()
    assert encoder.states(encoder.tokens("tea or coffee")).shape == (2, 5, WIDTH)
    for text in ("", "\ud800\0", "tea " * 1000):
        assert np.linalg.norm(encoder.embed(text)) == pytest.approx(1)


async def test_a_cancelled_download_leaves_no_process_and_resumes(hub):
    hub.mishaps, stalled, before = ["stall"], asyncio.Event(), psutil.Process().children()
    task = asyncio.create_task(load(lambda news: news.done == 40_000 and stalled.set()))
    await asyncio.wait_for(stalled.wait(), 120)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert psutil.Process().children() == before
    await load()
    assert hub.starts == [0, 40_000]


async def test_a_damaged_encoder_is_made_again():
    await load()
    source_of(REPO).shelf.model_file().write_bytes(b"damaged")
    assert (await load()).tokens("coffee") == [WORDS.index("coffee")]


async def test_another_architecture_is_refused_before_its_weights(hub):
    hub.files = tiny_repository("mpnet")
    with pytest.raises(TertuliaError, match="not plain BERT"):
        await load()
    assert hub.starts == []


async def test_no_network(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(TertuliaError, match="connection to Hugging Face failed"):
        await load()
