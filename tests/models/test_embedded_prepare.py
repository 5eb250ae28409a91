"""Getting a model ready, against a mock hub that serves tiny random weights."""

import asyncio
import json
import os
from contextlib import aclosing
from types import SimpleNamespace

import gguf
import numpy as np
import psutil
import pytest

from tertulia.models.base import Fault, ModelError, Traits, Usage
from tertulia.models.config import ModelOptions
from tertulia.models.embedded import obtain
from tertulia.models.embedded.model import EmbeddedModel
from tertulia.models.embedded.prefixes import prefix_folder
from tertulia.models.embedded.quantising import Kind, quantised
from tertulia.models.embedded.sources import is_downloaded, locate
from tertulia.models.registry import Registry
from tertulia.models.request import Request
from tests.models.mock_hub import COMMIT, WEIGHTS, random_safetensors, serving

REPO = "acme/tiny"
TEMPLATE = "{% for m in messages %}<s>{{ m.role }}:{{ m.content }}</s>{% endfor %}<s>"


def tiny_weights():
    layer = {f"self_attn.{part}_proj": (64, 64) for part in "qkvo"}
    layer |= {f"mlp.{part}_proj": (64, 64) for part in ("gate", "up", "down")}
    layer |= {"input_layernorm": (64,), "post_attention_layernorm": (64,)}
    shapes = {f"layers.0.{name}": shape for name, shape in layer.items()}
    shapes |= {"embed_tokens": (260, 64), "norm": (64,)}
    return random_safetensors({f"model.{name}.weight": shape for name, shape in shapes.items()})


def tiny_repository(template=TEMPLATE, **changes):
    tokens = ["<s>", "</s>", "ab", *gguf.vocab.bytes_to_unicode().values()]
    config = {
        "model_type": "llama",
        "hidden_act": "silu",
        "hidden_size": 64,
        "intermediate_size": 64,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "max_position_embeddings": 2048,
        "rope_theta": 10000,
        "rms_norm_eps": 1e-5,
        "vocab_size": 260,
        "bos_token_id": 0,
    }
    tokenizer = {
        "model": {"vocab": {token: i for i, token in enumerate(tokens)}, "merges": ["a b"]},
        "added_tokens": [{"id": i, "content": tokens[i], "special": True} for i in (0, 1)],
        "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
    }
    described = {
        "config.json": config | changes,
        "tokenizer.json": tokenizer,
        "tokenizer_config.json": {"eos_token": "</s>", "chat_template": template},
    }
    return {n: json.dumps(d).encode() for n, d in described.items()} | {WEIGHTS: tiny_weights()}


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    with serving(REPO, tiny_repository(), tmp_path, monkeypatch) as server:
        yield server


async def prepare(name=REPO, progress=None, **options):
    model = EmbeddedModel(name, ModelOptions(**options))
    try:
        return await model.prepare(progress or (lambda _: None))
    finally:
        await model.close()


async def failure(name=REPO):
    with pytest.raises(ModelError) as raised:
        await prepare(name)
    return raised.value


async def stalled_download(hub):
    hub.mishaps = ["stall"]
    stalled = asyncio.Event()
    task = asyncio.create_task(prepare(progress=lambda news: news.done == 40_000 and stalled.set()))
    await asyncio.wait_for(stalled.wait(), 120)
    return task


def kept_files():
    return sorted(path.name for path in locate(REPO).shelf.folder.rglob("*") if path.is_file())


async def test_first_use_announces_downloads_converts_and_tidies(hub, capfd):
    news = []
    assert not is_downloaded(REPO)
    small = Traits(
        window=2048,
        small=True,
        tool_style="separate_call",
        items_an_answer=1,
        sees_pictures=False,
        is_forgetful=True,
    )
    assert await prepare(progress=news.append, window=10**8) == small
    assert news[0].total is None
    assert "MB" in news[0].label
    size = len(hub.files[WEIGHTS])
    last = {item.label: (item.done, item.total) for item in news[1:]}
    assert last == {"Downloading tiny": (size, size), "Converting tiny": (size, size)}
    assert kept_files() == ["manifest.json", "model.gguf"]
    assert is_downloaded(REPO)

    hub.requests.clear()
    news.clear()
    assert (await prepare(progress=news.append, window=1024)).window == 1024
    assert hub.requests == news == []
    assert capfd.readouterr() == ("", "")


async def test_a_cancelled_download_leaves_no_process_and_resumes(hub):
    before = psutil.Process().children()
    task = await stalled_download(hub)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert psutil.Process().children() == before
    assert not is_downloaded(REPO)
    await prepare()
    assert hub.starts == [0, 40_000]


@pytest.mark.parametrize(("honours_ranges", "starts"), [(True, [0, 40_000]), (False, [0, 0])])
async def test_a_dropped_connection_is_picked_up(hub, honours_ranges, starts):
    hub.mishaps, hub.honours_ranges = ["drop"], honours_ranges
    await prepare()
    assert hub.starts == starts


async def test_a_second_process_waits_for_the_first(hub):
    first = await stalled_download(hub)
    news = []
    await prepare(progress=lambda item: (news.append(item.label), hub.released.set()))
    await first
    assert [label.split()[0] for label in news] == ["Waiting"]
    assert hub.starts == [0, 40_000]


async def test_a_garbled_download_is_thrown_away(hub):
    hub.mishaps = ["garble"]
    assert "damaged" in str(await failure())
    await prepare()


@pytest.mark.parametrize("damage", [lambda b: b[:-100], lambda b: b[:-100] + bytes(100)])
async def test_a_damaged_model_is_made_again(damage):
    await prepare()
    path = locate(REPO).shelf.model_file()
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    await prepare()
    assert path.read_bytes() == whole


async def test_the_users_own_copy_is_used_and_kept(hub, tmp_path):
    root = tmp_path / "hf/hub/models--acme--tiny"
    snapshot = root / "snapshots" / COMMIT
    snapshot.mkdir(parents=True)
    (root / "refs").mkdir()
    (root / "refs/main").write_text(COMMIT)
    for name, content in hub.files.items():
        (snapshot / name).write_bytes(content)
    await prepare()
    assert hub.requests == []
    assert {path.name: path.read_bytes() for path in snapshot.iterdir()} == hub.files


async def test_gguf_files_load_from_the_hub_and_from_disk(hub, tmp_path):
    await prepare()
    built = locate(REPO).shelf.model_file()
    hub.files = {"tiny-Q8_0.gguf": built.read_bytes(), "tiny-Q4_0.gguf": b"unwanted"}
    assert await prepare(f"{REPO}:q8_0") == await prepare(str(built))
    cut = tmp_path / "cut.gguf"
    cut.write_bytes(built.read_bytes()[:-5000])
    error = await failure(str(cut))
    assert error.fault is Fault.SETUP
    assert "whole GGUF" in str(error)


async def test_an_unsupported_model_is_refused_before_its_weights(hub):
    hub.files = tiny_repository(model_type="mamba")
    assert "Use a GGUF build" in str(await failure())
    assert hub.starts == []


async def test_too_little_disk_is_found_before_the_download(hub):
    hub.claimed_sizes[WEIGHTS] = 10**16
    assert "Make room" in str(await failure())
    assert hub.starts == []


async def test_an_unknown_repository():
    assert (await failure("acme/other")).fault is Fault.UNKNOWN_MODEL


async def test_no_network(hub):
    hub.shutdown()
    hub.server_close()
    error = await failure()
    assert error.fault is Fault.SETUP
    assert "Check the network" in str(error)


async def test_missing_libgomp(tmp_path, monkeypatch):
    (tmp_path / "xllamacpp.py").write_text("raise ImportError('libgomp.so.1: cannot open')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    error = await failure()
    assert error.fault is Fault.SETUP
    assert "apt install libgomp1" in str(error)


async def test_a_template_with_no_system_role_still_gets_the_system_text(hub):
    refusal = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}"
    hub.files = tiny_repository(template=refusal + TEMPLATE)
    model = EmbeddedModel(REPO, ModelOptions())
    async with aclosing(model.stream(Request("x" * 100, (), "Hi", reply_tokens=1))) as chunks:
        usage = await anext(chunks)
    await model.close()
    assert isinstance(usage, Usage)
    assert 100 < usage.input_tokens < 120


def test_a_ready_build_is_preferred_and_the_weights_serve_where_it_is_lacking(monkeypatch):
    listings = {
        "ggml-org/SmolLM3-3B-GGUF": dict.fromkeys(["SmolLM3-Q8_0.gguf", "SmolLM3-Q4_K_M.gguf"]),
        "HuggingFaceTB/SmolLM3-3B": dict.fromkeys(tiny_repository()),
    }

    def listing(repo, patience=None):
        if repo not in listings:
            raise ModelError(Fault.UNKNOWN_MODEL, "No.")
        return listings[repo]

    monkeypatch.setattr(obtain.hub, "cached_listing", lambda repo: {})
    monkeypatch.setattr(obtain.hub, "remote_listing", listing)
    source = locate("smollm3-3b")
    assert obtain.choose_files(source, obtain.CHAT_MODEL)[2] == ["SmolLM3-Q4_K_M.gguf"]
    del listings["ggml-org/SmolLM3-3B-GGUF"]
    assert obtain.choose_files(source, obtain.CHAT_MODEL)[2] == [WEIGHTS]


@pytest.mark.parametrize(("kind", "error"), [(Kind.Q4_K, 0.1), (Kind.Q6_K, 0.03)])
def test_packed_weights_unpack_to_nearly_the_same(kind, error):
    weights = np.random.default_rng(0).normal(size=(8, 512)).astype(np.float32)
    assert (gguf.dequantize(quantised(weights, kind), kind) - weights).std() < error


@pytest.mark.parametrize(
    ("gigabytes", "name"), [(16, "smollm3-3b"), (4, "smollm2-1.7b"), (2, "smollm2-360m")]
)
def test_the_default_suits_the_memory_unless_one_was_chosen(gigabytes, name, monkeypatch, tmp_path):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=gigabytes * 1e9))
    models = Registry(tmp_path / "models.toml")
    assert models.default == f"local:{name}"
    models.set_default("local:smollm2-135m")
    assert models.default == "local:smollm2-135m"


@pytest.mark.parametrize("is_public", [True, False])
async def test_only_a_public_system_prompt_is_kept_on_disk(is_public):
    request = Request("Advise them well.", (), "My secret.", 1, is_system_public=is_public)
    for _ in range(2):
        model = EmbeddedModel(REPO, ModelOptions())
        usages = [chunk async for chunk in model.stream(request) if isinstance(chunk, Usage)]
        await model.close()
    assert len(await asyncio.to_thread(os.listdir, prefix_folder())) == is_public
    assert (usages[-1].cached_tokens > len(request.system)) == is_public
    assert usages[-1].input_tokens - usages[-1].cached_tokens >= len(request.cue)
