"""Finds the models that a person already has: servers on this computer, and keys.

It only lists. No key is sent anywhere, and no model is called.
"""

import asyncio
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import httpx2

from tertulia.errors import InputError
from tertulia.models.base import ModelError
from tertulia.models.hosted.endpoint import first_set, locate
from tertulia.models.hosted.providers import PROVIDERS
from tertulia.models.registry import Registry

PORTS_VARIABLE = "TERTULIA_LOCAL_PORTS"

# Name -> its title, its usual port, and where it lists its models.
_SERVERS = {
    "ollama": ("Ollama", 11434, "/api/tags"),
    "lmstudio": ("LM Studio", 1234, "/api/v0/models"),
    "llamacpp": ("llama.cpp", 8080, "/v1/models"),
}
_WITH_A_KEY = {
    "anthropic": "claude-sonnet-5-5",
    "openai": "gpt-5.5",
    "gemini": "gemini-3.8-flash",
    "deepseek": "deepseek-flash",
    "openrouter": "anthropic/claude-sonnet-5.5",
}
_SECONDS = 1.0
_MOST_BYTES = 1_000_000
# In billions of parameters. A smaller model here is offered after a provider's.
_GOOD_SIZE = 7
_NOT_FOR_CHAT = re.compile(r"embed|rerank|bert|minilm|\bbge\b|whisper|guard|ocr|[-:]base\b", re.I)
_SPECIALIST = re.compile(r"code|math|llava", re.I)
_BILLIONS = re.compile(r"(?<![a-z\d.])(\d{1,4}(?:\.\d{1,3})?)b\b", re.I)


@dataclass(frozen=True)
class Offer:
    """A model to choose. `model` and `url` are what `Registry.choose` takes."""

    model: str
    title: str
    url: str | None = None
    # The variable that holds its key. None for a server on this computer.
    key_variable: str | None = None


async def discover(models: Registry) -> list[Offer]:
    """The best chat model of each server and provider that is found, best first."""
    addresses = _addresses()
    # No proxy: these requests stay on this computer.
    async with httpx2.AsyncClient(trust_env=False) as client:
        listings = await asyncio.gather(*(_listing(client, *each) for each in addresses.items()))
    ranked = []
    for (server, address), listing in zip(addresses.items(), listings, strict=True):
        if best := max(_chat_models(server, listing), default=None):
            *_, size, name = best
            ranked.append((size, _offer(models, server, f"{address}/v1", name)))
    for provider, name in _WITH_A_KEY.items():
        if variable := first_set(PROVIDERS[provider].key_variables)[0]:
            offer = Offer(f"{provider}:{name}", PROVIDERS[provider].title, None, variable)
            ranked.append((_GOOD_SIZE, offer))
    return [offer for _, offer in sorted(ranked, key=lambda each: -each[0])]


def _addresses() -> dict[str, str]:
    given = os.environ.get(PORTS_VARIABLE, "").replace(" ", "")
    if not given:
        found = {name: f"http://127.0.0.1:{port}" for name, (_, port, _) in _SERVERS.items()}
        if urlsplit(url := _ollama_url()).hostname in ("127.0.0.1", "localhost", "::1"):
            return found | {"ollama": url.removesuffix("/v1")}
        return found
    ports = dict(each.partition("=")[::2] for each in given.split(",") if each != "none")
    for name, port in ports.items():
        if name not in _SERVERS or not re.fullmatch(r"[1-9][0-9]{0,4}", port) or int(port) > 65535:
            raise InputError(
                f"{PORTS_VARIABLE} cannot be read. "
                "Write it like ollama=11434,lmstudio=1234,llamacpp=8080, or as none."
            )
    return {name: f"http://127.0.0.1:{port}" for name, port in ports.items()}


def _ollama_url() -> str:
    with suppress(ModelError):
        return locate("ollama", "ollama", PROVIDERS["ollama"]).url
    return ""


async def _listing(client: httpx2.AsyncClient, server: str, address: str) -> list[Any]:
    """Empty if nothing answers in time, or something else has the port."""
    with suppress(
        httpx2.HTTPError, TimeoutError, ValueError, LookupError, TypeError, RecursionError
    ):
        url, body = address + _SERVERS[server][2], b""
        async with asyncio.timeout(_SECONDS), client.stream("GET", url) as response:
            async for piece in response.raise_for_status().aiter_bytes():
                if len(body := body + piece) > _MOST_BYTES:
                    return []
        return list(json.loads(body)["models" if server == "ollama" else "data"])
    return []


def _chat_models(server: str, listing: list[Any]) -> Iterator[tuple[bool, bool, float, str]]:
    """Each as it ranks: whether it is loaded and for general use, its size, and then its name."""
    for each in listing:
        with suppress(AttributeError, LookupError, TypeError):
            name = each["name" if server == "ollama" else "id"]
            details, meta = each.get("details") or {}, each.get("meta") or {}
            is_served = {
                # Ollama lists its cloud's models too, which would send the talk away.
                "ollama": not (each.get("remote_host") or name.endswith("cloud")),
                "lmstudio": each.get("type") in ("llm", "vlm"),
                "llamacpp": each.get("owned_by") == "llamacpp",
            }[server]
            is_for_chat = not _NOT_FOR_CHAT.search(f"{name} {details.get('family')}")
            if is_served and is_for_chat and name.strip() and name.isprintable():
                stated = _BILLIONS.search(f"{details.get('parameter_size')} {name}")
                size = meta.get("n_params", 0) / 1e9 or (float(stated[1]) if stated else 0)
                yield each.get("state") == "loaded", not _SPECIALIST.search(name), size, name


def _offer(models: Registry, server: str, url: str, name: str) -> Offer:
    title, taken = _SERVERS[server][0], models.providers
    if server == "ollama" and url == _ollama_url():
        return Offer(f"ollama:{name}", title)
    if known := next((key for key, each in models.config.servers.items() if each.url == url), None):
        return Offer(f"{known}:{name}", title)
    names = (server if number == 1 else f"{server}-{number}" for number in count(1))
    return Offer(f"{next(each for each in names if each not in taken)}:{name}", title, url)
