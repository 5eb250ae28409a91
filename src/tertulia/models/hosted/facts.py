"""What a server says of a model when asked. A server that will not say costs only a short wait."""

import asyncio
import math
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from tertulia.models.hosted.endpoint import Endpoint
from tertulia.models.hosted.prices import Rates

SECONDS = 4.0
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
# In the model lists of vLLM, OpenRouter, Groq and LM Studio.
_WINDOWS = ("max_model_len", "context_length", "context_window", "loaded_context_length")
_RATES = ("prompt", "completion", "input_cache_read", "input_cache_write", "request")

# Takes a URL and any body to post, and gives the JSON object there, or else an empty one.
Fetch = Callable[[str, object], Awaitable[dict[str, Any]]]


@dataclass
class Facts:
    window: int | None = None
    rates: list[Rates] = field(default_factory=list)
    # The efforts of thinking to try, least first.
    efforts: tuple[str, ...] = EFFORTS[:3]
    thinks: bool = False
    # Ollama passes its calls on to a paid service.
    is_remote: bool = False
    # The model's own settings, which Ollama's Chat Completions would replace with 1.0.
    sampling: dict[str, float] = field(default_factory=dict)


async def ask_server(endpoint: Endpoint, name: str, fetch: Fetch) -> Facts:
    facts = Facts()
    # What was learned before a timeout, or before an answer of the wrong shape, is kept.
    with suppress(TimeoutError, LookupError, TypeError, ValueError, AttributeError):
        async with asyncio.timeout(min(SECONDS, endpoint.deadline)):
            if endpoint.is_openrouter:
                await _ask_openrouter(endpoint.url, name, fetch, facts)
            elif endpoint.vendor == "ollama":
                await _ask_ollama(endpoint.url.removesuffix("/v1"), name, fetch, facts)
            elif endpoint.vendor in ("openai", None) and not endpoint.official:
                facts.window = await _window_of_any_server(endpoint.url, name, fetch)
    return facts


async def _ask_openrouter(url: str, name: str, fetch: Fetch, facts: Facts) -> None:
    listing = await fetch(f"{url}/models", None)
    # Endings such as ":nitro" choose a route, and have no entry of their own.
    entry = _entry(listing, name) or _entry(listing, name.partition(":")[0])
    facts.window = _window_in(entry)
    reasoning = entry.get("reasoning") or {}
    if reasoning.get("mandatory"):
        allowed = reasoning.get("supported_efforts") or EFFORTS[1:3]
        facts.efforts = tuple(each for each in EFFORTS[1:] if each in allowed)
    usual = entry["pricing"]
    tiers = [usual, *(usual | other for other in usual.get("overrides") or ())]
    rates = [
        Rates(int(tier.get("min_prompt_tokens") or 0), *(float(tier.get(n) or 0) for n in _RATES))
        for tier in tiers
    ]
    # A router's price is given as -1.
    if {"prompt", "completion"} <= set(usual) and all(0 <= n < math.inf for r in rates for n in r):
        facts.rates = rates


async def _ask_ollama(root: str, name: str, fetch: Fetch, facts: Facts) -> None:
    shown = await fetch(f"{root}/api/show", {"model": name})
    own = dict(re.findall(r"(?m)^(\w+)[ \t]+(\d+(?:\.\d+)?)$", shown.get("parameters") or ""))
    facts.sampling = {key: float(own[key]) for key in ("temperature", "top_p") if key in own}
    facts.thinks = "thinking" in (shown.get("capabilities") or ())
    facts.is_remote = bool(shown.get("remote_host"))
    about = shown.get("model_info") or {}
    trained = _first(n for key, n in about.items() if re.fullmatch(r"[^.]*\.context_length", key))
    if facts.is_remote or is_cloud(name):
        facts.window = trained
    elif chosen := int(own.get("num_ctx", 0)):
        facts.window = min(chosen, trained or chosen)
    else:
        running = (await fetch(f"{root}/api/ps", None))["models"]
        names = (name.lower(), f"{name.lower()}:latest")
        facts.window = _first(_window_in(e) for e in running if e["name"].lower() in names)


async def _window_of_any_server(url: str, name: str, fetch: Fetch) -> int | None:
    root = url.removesuffix("/v1")
    if window := _window_in(_entry(await fetch(f"{url}/models", None), name)):
        return window
    # llama.cpp's list has only the size that the model was trained for.
    settings = (await fetch(f"{root}/props", None)).get("default_generation_settings") or {}
    return _first([settings.get("n_ctx")]) or _window_in(
        _entry(await fetch(f"{root}/api/v0/models", None), name)
    )


def is_cloud(name: str) -> bool:
    return name.endswith((":cloud", "-cloud"))


def _entry(listing: dict[str, Any], name: str) -> dict[str, Any]:
    return next((each for each in listing.get("data") or () if each.get("id") == name), {})


def _window_in(entry: dict[str, Any]) -> int | None:
    return _first(map(entry.get, _WINDOWS))


def _first(values: Any) -> int | None:
    return next((each for each in values if isinstance(each, int) and each >= 512), None)
