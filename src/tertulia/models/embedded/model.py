"""The embedded model, behind the `Model` interface."""

import asyncio
import re
import secrets
import signal
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from itertools import takewhile
from typing import Any

from tertulia.models.base import (
    ODDS_ASKED,
    Chunk,
    Fault,
    Finish,
    ModelError,
    ProgressSink,
    Traits,
    Usage,
    odds_in,
)
from tertulia.models.config import ModelOptions
from tertulia.models.embedded.prefixes import load_prefix, prefix_folder
from tertulia.models.embedded.process import WorkerDiedError, WorkerProcess
from tertulia.models.embedded.server import LlamaServer, ServerError, ServerGoneError
from tertulia.models.embedded.sources import HubSource, locate
from tertulia.models.request import Request

# In llama.cpp's names. DRY penalises only the continuation of a run of tokens that the prompt or
# the reply already holds, so it discourages copying the transcript and spares common words.
SAMPLING: dict[str, Any] = {
    "temperature": 0.7,
    "min_p": 0.05,
    "top_k": 40,
    "top_p": 1.0,
    "dry_multiplier": 0.8,
    "dry_base": 1.75,
    "dry_allowed_length": 3,
    "dry_penalty_last_n": 2048,
}

# A larger model copies less, and gets more right when it may repeat the person's own words.
_STEADIER = {"temperature": 0.4, "dry_allowed_length": 8}

DEFAULT_WINDOW = 4096
# Its cache takes a third as much memory for each token.
_WINDOWS = {"smollm3-3b": 8192}
_SMALL_BELOW_PARAMETERS = 4_000_000_000
_FORGETFUL_BELOW_PARAMETERS = 2_000_000_000
_RANDOM_SEED = 2**32 - 1  # llama.cpp takes this one to mean "any".


class EmbeddedModel:
    def __init__(self, name: str, options: ModelOptions) -> None:
        self._name, self._options = name, options
        self._starting = asyncio.Lock()
        self._worker: WorkerProcess | None = None
        self._loaded: tuple[LlamaServer, Traits] | None = None
        # Names the weights that have been loaded, until they have read a system prompt.
        self._cold = ""

    @property
    def spec(self) -> str:
        return f"local:{self._name}"

    async def prepare(self, progress: ProgressSink) -> Traits:
        _, traits = await self._load(progress)
        return traits

    async def stream(self, request: Request) -> AsyncGenerator[Chunk, None]:
        server, traits = await self._load(lambda _: None)
        with self._explaining_failures():
            prompt = await server.prompt_tokens(request, fold_system=self._options.fold_system)
            self._check_fit(len(prompt) + request.reply_tokens, traits.window)
            if self._cold and request.is_system_public:
                identity, self._cold = self._cold, ""
                await load_prefix(
                    server, identity, await self._system_part(server, request, prompt)
                )
            space_is_given = request.opening.endswith(" ")
            odds: tuple[tuple[str, float], ...] = ()
            async with aclosing(
                server.complete(self._completion(request, prompt, traits))
            ) as events:
                async for event in events:
                    # Usage goes first, as the reader may stop at any piece of text.
                    if usage := _usage(event, len(prompt)):
                        yield usage
                    if text := event["content"].removeprefix(" " if space_is_given else ""):
                        yield text
                    space_is_given = space_is_given and not event["content"]
                    odds = odds or odds_in(event.get("completion_probabilities"))
                    if event["stop"]:
                        yield Finish(event["stop_type"] == "limit", odds)
                        return
            raise ServerGoneError

    async def _system_part(
        self, server: LlamaServer, request: Request, prompt: list[int]
    ) -> list[int]:
        """The tokens that come before anything that a person wrote."""
        bare = Request(request.system, (), "", 1)
        others = await server.prompt_tokens(bare, fold_system=self._options.fold_system)
        pairs = takewhile(lambda pair: pair[0] == pair[1], zip(prompt, others, strict=False))
        return [token for token, _ in pairs]

    def output_cap(self, request: Request) -> int:
        return request.reply_tokens

    def cost(self, usage: Usage) -> float:
        return 0.0

    async def close(self) -> None:
        self._unload()

    def _unload(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = self._loaded = None

    async def _load(self, progress: ProgressSink) -> tuple[LlamaServer, Traits]:
        async with self._starting:
            if self._loaded and self._worker and self._worker.is_alive:
                return self._loaded
            self._unload()
            window = self._options.window or _WINDOWS.get(self._name, DEFAULT_WINDOW)
            worker = self._worker = WorkerProcess("tertulia.models.embedded.worker")
            key = secrets.token_urlsafe(32)
            order = {"name": self._name, "window": window, "key": key, "prefixes": prefix_folder()}
            try:
                with self._explaining_failures():
                    server = LlamaServer(await worker.start(order, progress), key)
                    facts = await server.facts()
            except BaseException:
                self._unload()
                raise
            is_small = facts.parameters < _SMALL_BELOW_PARAMETERS
            traits = Traits(
                window=min(window, facts.window),
                small=is_small,
                is_forgetful=facts.parameters < _FORGETFUL_BELOW_PARAMETERS,
                sees_pictures=False,
                tool_style="separate_call" if is_small else "tag",
                items_an_answer=1 if is_small else Traits.items_an_answer,
                english_only="smollm2" in self._name.lower(),
            )
            self._loaded, self._cold = (server, traits), f"{self._name} {facts.size}"
            return self._loaded

    def _completion(self, request: Request, prompt: list[int], traits: Traits) -> dict[str, Any]:
        body = SAMPLING | {
            "prompt": prompt,
            "n_predict": request.reply_tokens,
            "seed": request.seed % _RANDOM_SEED,
            "cache_prompt": True,
        }
        if not traits.is_forgetful:
            body |= _STEADIER
        if request.copies:
            body["dry_multiplier"] = 0
        if request.wants_odds:
            body["n_probs"] = ODDS_ASKED
        if request.grammar and (traits.small or request.wants_odds):
            body["grammar"] = request.grammar
        elif request.output:
            body["json_schema"] = request.output.for_a_model()
        for temperature in (self._options.temperature, request.temperature):
            if temperature is not None:
                body["temperature"] = temperature
        return body

    def _check_fit(self, needed: int, window: int) -> None:
        if needed > window:
            raise ModelError(
                Fault.OVERFLOW,
                f"{self.spec} has room for {window:,} tokens, and this call needs {needed:,}. "
                "Shorten the message, or choose a model with a larger window.",
                window=window,
            )

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        worker = self._worker
        try:
            yield
        except WorkerDiedError as death:
            raise ModelError(
                Fault.SETUP,
                f"{self.spec} could not be loaded: {_why_died(self._name, death)}",
            ) from None
        except ServerGoneError:
            if worker:
                worker.stop()  # A dying process can look alive to the next call.
            raise ModelError(
                Fault.CUT,
                f"{self.spec} stopped unexpectedly, perhaps for lack of memory. "
                "Try again, or choose a smaller model.",
                retryable=True,
            ) from None
        except ServerError as error:
            raise ModelError(
                Fault.REFUSED,
                f"{self.spec} could not answer ({error}). Check its options, or choose another.",
            ) from None


def _why_died(name: str, death: WorkerDiedError) -> str:
    if death.status in (-signal.SIGILL, 0xC000001D):
        return "this processor lacks AVX2. Choose a hosted model with `tertulia models`."
    if death.status == -9:
        return "it was killed, probably for lack of memory. Choose a smaller model or window."
    said = re.search(r"error loading model: (.+)", death.log)
    cause = said[1] if said else str(death)
    source = locate(name)
    remedy = (
        f"Delete {source.shelf.folder} to fetch it again"
        if isinstance(source, HubSource)
        else "Check that the file is a whole GGUF chat model"
    )
    return f"{cause.strip()[:300]}. {remedy}, or choose a smaller window or another model."


def _usage(event: dict[str, Any], input_tokens: int) -> Usage | None:
    if reading := event.get("prompt_progress"):
        return Usage(input_tokens, 0, reading["cache"])
    if timings := event.get("timings"):
        return Usage(input_tokens, timings["predicted_n"], timings["cache_n"])
    return None
