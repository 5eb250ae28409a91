"""A model behind an HTTP API."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from tertulia.models.base import Chunk, ProgressSink, Traits, Usage
from tertulia.models.call_limiter import CallLimiter, limit_for
from tertulia.models.config import ModelOptions, Server
from tertulia.models.hosted import diagnosis, prices
from tertulia.models.hosted.dialect import THINKING_ROOM, Dialect, least_thinking
from tertulia.models.hosted.endpoint import Endpoint, find_provider, locate
from tertulia.models.hosted.facts import Facts, ask_server, is_cloud
from tertulia.models.hosted.providers import Provider
from tertulia.models.hosted.rejection import Rejection
from tertulia.models.keys import SavedKey
from tertulia.models.request import Request

if TYPE_CHECKING:
    from tertulia.models.hosted.client import ProviderClient


@dataclass(frozen=True)
class _Link:
    endpoint: Endpoint
    dialect: Dialect
    client: "ProviderClient"


class HostedModel:
    """A hosted model. With `server`, `provider` is only the name that the user gave to it."""

    def __init__(
        self,
        provider: str,
        name: str,
        options: ModelOptions,
        server: Server | None = None,
        saved: SavedKey | None = None,
        limiter: CallLimiter | None = None,
    ) -> None:
        self._limiter = limiter or CallLimiter(limit_for(provider))
        self.spec = f"{provider}:{name}"
        self._name = name
        self._options = options
        self._saved = saved
        self._vendor = None if server else provider
        self._provider = find_provider(provider, server)
        self._link: _Link | None = None
        self._facts, self._window_source = Facts(), "assumed"
        # The most that a call has been billed, as a multiple of its price as we know it.
        self._markup = 1.0
        self._has_answered = self._has_asked_again = False
        self._linking = asyncio.Lock()
        self._calls: set[asyncio.Task[None]] = set()

    async def prepare(self, progress: ProgressSink) -> Traits:
        link = await self._connect()
        if self._vendor == "ollama" and self._has_answered and not self._has_asked_again:
            # Ollama tells a model's window only once that is loaded.
            self._has_asked_again = True
            if self._window_source == "assumed":
                facts = await ask_server(link.endpoint, self._name, link.client.fetch)
                if facts.window:
                    link.dialect.window, self._window_source = facts.window, f"told {facts.window}"
        leaks = self._provider.open_models or not link.endpoint.official
        return Traits(
            window=link.dialect.window - link.dialect.kept_for_thinking,
            window_source=self._window_source,
            leaks_thoughts=leaks,
            tool_style="native" if link.dialect.takes_tools else "tag",
            sees_pictures=link.dialect.takes_pictures,
        )

    async def stream(self, request: Request) -> AsyncGenerator[Chunk, None]:
        # The budget allowed for this cap, whatever is learned while the call waits its turn.
        request = replace(request, output_limit=self.output_cap(request))
        link = await self._connect()
        # The call has a task of its own. Cancelling that unwinds the libraries' nested generators
        # from the socket outwards, and its deadline cannot fire in the reader's code.
        chunks: asyncio.Queue[Chunk | None] = asyncio.Queue()

        async def send_in_turn() -> None:
            async with self._limiter.passage():
                await _send_and_amend(link, request, chunks.put_nowait)

        call = asyncio.create_task(send_in_turn())
        call.add_done_callback(lambda _: chunks.put_nowait(None))
        self._calls.add(call)
        try:
            while (chunk := await chunks.get()) is not None:
                self._learn_from(chunk, link.dialect)
                yield chunk
            if call.cancelled():
                raise diagnosis.cut(link.endpoint)
            call.result()
        finally:
            self._calls.discard(call)
            await _stop(call)

    def output_cap(self, request: Request) -> int:
        if self._link is None:
            cap = request.reply_tokens + THINKING_ROOM
            return min(cap, request.output_limit or cap)
        return self._link.dialect.output_cap(request)

    def cost(self, usage: Usage) -> float | None:
        if usage.dollars is not None:
            return usage.dollars
        expected = self._expected_cost(usage)
        return expected and expected * self._markup

    def _learn_from(self, chunk: Chunk, dialect: Dialect) -> None:
        self._has_answered = True
        dialect.thinks |= chunk == ""
        if isinstance(chunk, Usage) and chunk.dollars and (expected := self._expected_cost(chunk)):
            self._markup = max(self._markup, chunk.dollars / expected)

    def _expected_cost(self, usage: Usage) -> float | None:
        options = self._options
        local = self._vendor == "ollama" and not (is_cloud(self._name) or self._facts.is_remote)
        if local or (self._vendor == "openrouter" and self._name.endswith(":free")):
            options = replace(
                options,
                input_price=options.input_price or 0,
                output_price=options.output_price or 0,
            )
        return prices.cost(self._provider.price_list, self._name, options, self._facts.rates, usage)

    async def close(self) -> None:
        link, self._link = self._link, None
        await _stop(*self._calls)
        if link:
            await link.client.close()

    async def _connect(self) -> _Link:
        async with self._linking:
            if self._link is None:
                endpoint = locate(self.spec, self._vendor, self._provider, self._saved)
                # The imports take seconds, which would freeze every other stream.
                client, listed = await asyncio.to_thread(self._load, endpoint)
                try:
                    self._facts = await ask_server(endpoint, self._name, client.fetch)
                except asyncio.CancelledError:
                    await client.close()
                    raise
                self._link = _Link(endpoint, self._dialect(endpoint, client, listed), client)
            return self._link

    def _load(self, endpoint: Endpoint) -> tuple["ProviderClient", int | None]:
        from tertulia.models.hosted.client import ProviderClient

        listed = prices.listed_window(self._provider.price_list, self._name)
        return ProviderClient(endpoint, self._name), listed

    def _dialect(self, endpoint: Endpoint, client: "ProviderClient", listed: int | None) -> Dialect:
        facts, options, window = self._facts, self._options, self._provider.window
        if self._vendor == "ollama" and (is_cloud(self._name) or facts.is_remote):
            window = Provider.window
        elif not endpoint.official:
            window = min(window, Provider.window)
        for source, size in (("listed", listed), ("told", facts.window), ("set", options.window)):
            if size:
                window, self._window_source = size, f"{source} {size}"
        thinking = least_thinking(
            self._vendor, self._name, client.profile, facts, listed=listed is not None
        )
        dialect = Dialect(endpoint, options, thinking, window, client.profile, facts.sampling)
        dialect.thinks = facts.thinks or (self._vendor == "ollama" and "gpt-oss" in self._name)
        return dialect


async def _send_and_amend(link: _Link, request: Request, deliver: Callable[[Chunk], None]) -> None:
    """Makes one attempt, resent only to meet an objection that came before any of the reply."""
    begun = False

    def emit(chunk: Chunk) -> None:
        nonlocal begun
        begun = True
        link.dialect.accepted(call)
        deliver(chunk)

    call = link.dialect.call(request, link.dialect.output_cap(request))
    try:
        async with asyncio.timeout(link.endpoint.deadline):
            while True:
                try:
                    return await link.client.send(call, emit)
                except Rejection as rejection:
                    amended = None if begun else link.dialect.amend(call, rejection)
                    if amended is None:
                        raise diagnosis.diagnose(link.endpoint, rejection) from None
                    call = amended
    except TimeoutError:
        raise diagnosis.overdue(link.endpoint) from None


async def _stop(*calls: asyncio.Task[None]) -> None:
    for call in calls:
        call.cancel()
    await asyncio.gather(*calls, return_exceptions=True)
