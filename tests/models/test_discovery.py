"""What a person already has is found, and offered at a keyboard."""

import os
import socket
import subprocess
import sys

import pytest

from tertulia.errors import InputError
from tertulia.models import discovery
from tertulia.models.config import Server
from tertulia.models.discovery import Offer, discover
from tests.provider_server import Body, ProviderServer


@pytest.fixture
def server(monkeypatch):
    """It plays all three."""
    with ProviderServer() as server:
        port = server.origin.rpartition(":")[2]
        monkeypatch.setenv("TERTULIA_LOCAL_PORTS", f"ollama={port},lmstudio={port},llamacpp={port}")
        monkeypatch.setenv("OLLAMA_HOST", server.origin)
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setattr(discovery, "_SECONDS", 30)
        yield server


async def test_the_best_chat_model_of_each_is_ranked_and_no_key_is_sent(home, server, monkeypatch):
    sizes = {"tiny": "494.03M", "good": "12.2B", "qwen-coder": "32B", "big:cloud": "120B"}
    listed = [{"name": name, "details": {"parameter_size": size}} for name, size in sizes.items()]
    server.pages["/api/tags"] = {"models": [*listed, {"name": "embedding:70b"}, 5, {"name": 5}]}
    loaded = {"id": "gemma-4b", "type": "vlm", "state": "loaded"}
    others = [{"id": "llama-70b", "type": "llm"}, {"id": "e5-80b", "type": "embeddings"}]
    server.pages["/api/v0/models"] = {"data": [loaded, *others]}
    served = {"id": "m.gguf", "owned_by": "llamacpp", "meta": {"n_params": 27_000_000_000}}
    server.pages["/v1/models"] = {"data": [served]}
    monkeypatch.setenv("OPENAI_API_KEY", "key-of-the-test")
    home.models.add_server("lmstudio", Server(f"{server.origin}/other"))

    assert await discover(home.models) == [
        Offer("llamacpp:m.gguf", "llama.cpp", server.url),
        Offer("ollama:good", "Ollama"),
        Offer("openai:gpt-5.5", "OpenAI", None, "OPENAI_API_KEY"),
        Offer("lmstudio-2:gemma-4b", "LM Studio", server.url),
    ]
    assert server.requests == []
    assert not any("authorization" in each.headers for each in server.lookups)


@pytest.mark.parametrize(
    "page", [Body(200, "<html>"), Body(200, "[]"), Body(500, "{}"), {"data": [{"id": "x"}]}]
)
async def test_another_program_on_the_port_is_passed_over(home, server, page):
    server.pages = dict.fromkeys(["/api/tags", "/api/v0/models", "/v1/models"], page)
    assert await discover(home.models) == []


async def test_a_server_that_never_answers_is_given_up(home, monkeypatch):
    monkeypatch.setattr(discovery, "_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("TERTULIA_LOCAL_PORTS", f"lmstudio={silent.getsockname()[1]}")
        assert await discover(home.models) == []


@pytest.mark.parametrize("ports", ["ollama", "ollama=0", "ollama=70000", "other=5", "ollama=a/b"])
async def test_bad_ports_are_refused(home, monkeypatch, ports):
    monkeypatch.setenv("TERTULIA_LOCAL_PORTS", ports)
    with pytest.raises(InputError, match="Write it like"):
        await discover(home.models)


def test_a_pipe_is_never_asked(tertulia, server):
    assert tertulia("chat").status == 0
    assert server.lookups == []


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal.")
def test_one_keypress_chooses_and_enter_never_chooses_a_key(server, monkeypatch, tmp_path):
    server.pages["/api/tags"] = {"models": [{"name": "small:3b"}]}
    monkeypatch.setenv("OPENAI_API_KEY", "key-of-the-test")
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "tertulia", "ask", "Rent or buy?", "--producer", "off"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        try:
            shown = b""
            while b"Press 1 to 3" not in shown:
                shown += os.read(ours, 4096)
            os.write(ours, b"\rx2")
            while b"New rooms will use" not in shown:
                shown += os.read(ours, 4096)
        finally:
            process.kill()
            os.close(ours)
    assert b"1  openai:gpt-5.5, with OPENAI_API_KEY: paid" in shown
    assert 'default = "ollama:small:3b"' in (tmp_path / "home" / "models.toml").read_text()
    assert {each.model for each in server.requests} == {"small:3b"}
