"""Every model call goes through here: the budget before it, retries, and the record after it."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

from tertulia.errors import TertuliaError
from tertulia.models.base import Chunk, Fault, Finish, Listener, Model, ModelError, Traits, Usage
from tertulia.models.deadlines import CALL_SECONDS, CALL_VARIABLE, seconds_in
from tertulia.models.request import Request
from tertulia.models.tool_loop import call_with_tools
from tertulia.room.events import CallMade, Event
from tertulia.room.signals import Progress, Viewer
from tertulia.text.length import estimate_tokens
from tertulia.text.printable import PrintableStream
from tertulia.tracing import Attributes, captures_content, span

# Seconds before each retry, unless the server names a time.
BACKOFF = (0.5, 2.0)
LONGEST_WAIT = 60.0
# A call is reported as slow after this share of its time limit: 15 seconds by default.
_SHARE_BEFORE_SLOW = 0.05
# Under a budget, a reply that is no longer wanted is read on for its usage: 5 seconds by default.
_SHARE_TO_READ_ON = 1 / 60
# A call that ends so may have been worked on, though nothing came of it.
_BILLED_FAULTS = (Fault.CUT, Fault.OVERDUE)
# Providers' names in the GenAI tracing conventions, where they differ from ours.
_PROVIDERS = {"gemini": "gcp.gemini", "local": "llama.cpp"}


class OverBudget(TertuliaError):
    """The next call could cost more than is left."""


@dataclass
class _Received:
    """What has come of one attempt."""

    pieces: list[str] = field(default_factory=list)
    usage: Usage | None = None
    finish: Finish | None = None

    def add(self, chunk: Chunk) -> None:
        if isinstance(chunk, Usage):
            self.usage = chunk
        elif isinstance(chunk, Finish):
            self.finish = chunk
            self.pieces += [str(chunk.tool_calls.parts)] if chunk.tool_calls else []
        else:
            self.pieces.append(chunk)

    async def read_on(self, chunks: AsyncIterator[Chunk], seconds: float) -> None:
        with suppress(ModelError, TimeoutError):
            async with asyncio.timeout(seconds):
                async for chunk in chunks:
                    self.add(chunk)


class Caller:
    """Makes the calls of one step, within the dollars that the room has `left`."""

    def __init__(
        self,
        log: Callable[[Event], None],
        show: Viewer,
        left: float | None,
        on_call: Callable[[CallMade], None] = lambda call: None,
    ) -> None:
        self._on_call = on_call
        self.record = log
        # The events of this step, which the room's state does not hold yet.
        self.logged: list[Event] = []
        self.show = show
        self.left = left
        self.calls: list[CallMade] = []

    def log(self, event: Event) -> None:
        self.logged.append(event)
        self.record(event)

    @property
    def last_call(self) -> CallMade | None:
        return self.calls[-1] if self.calls else None

    @property
    def spent(self) -> float:
        return sum(call.cost or 0 for call in self.calls)

    @classmethod
    def unlogged(cls, show: Viewer) -> Self:
        """A caller with no log and no budget, for calls outside any room."""
        return cls(lambda event: None, show, left=None)

    async def prepare(self, model: Model) -> Traits:
        return await model.prepare(self.show)

    async def call(
        self, model: Model, request: Request, listener: Listener, persona: str | None = None
    ) -> Finish | None:
        """Streams a reply to the listener. Returns None if the listener ended the call early.

        Any tools that the model calls are run, and it is called again with their results.
        """
        send = partial(self._with_retries, model, persona)
        if request.tools is None:
            return await send(request, listener)
        return await call_with_tools(send, partial(self.prepare, model), request, listener)

    async def _with_retries(
        self, model: Model, persona: str | None, request: Request, listener: Listener
    ) -> Finish | None:
        for backoff in BACKOFF:
            try:
                return await self._attempt(model, request, listener, persona)
            except ModelError as error:
                wait = backoff if error.wait is None else error.wait
                if not error.retryable or wait > LONGEST_WAIT:
                    raise
                if wait > BACKOFF[-1]:
                    self.show(Progress(f"{model.spec} asks us to wait {wait:.0f} s."))
                await asyncio.sleep(wait)
        return await self._attempt(model, request, listener, persona)

    async def _attempt(
        self, model: Model, request: Request, listener: Listener, persona: str | None
    ) -> Finish | None:
        request = self._affordable(model, request)
        with span(
            "chat", model.spec.partition(":")[2], _request_attributes(model.spec, request)
        ) as add:
            return await self._listen(model, request, listener, persona, add)

    async def _listen(
        self,
        model: Model,
        request: Request,
        listener: Listener,
        persona: str | None,
        trace: Callable[[Attributes], None],
    ) -> Finish | None:
        listener.begin()
        got, cap = _Received(), model.output_cap(request)
        is_billed, cleaner = True, PrintableStream()
        slow = Progress(f"{model.spec} is slow to answer. You can wait, or stop and try another.")
        limit = seconds_in(CALL_VARIABLE, CALL_SECONDS)
        warning = asyncio.get_running_loop().call_later(limit * _SHARE_BEFORE_SLOW, self.show, slow)
        if model.spec.startswith("local:"):
            # The embedded model is always slow, and reports its own progress.
            warning.cancel()
        try:
            async with aclosing(model.stream(request)) as chunks:
                async for chunk in chunks:
                    got.add(chunk)
                    if isinstance(chunk, str) and chunk:
                        warning.cancel()
                        if (text := cleaner.feed(chunk)) and not await listener.hear(text):
                            if self.left is not None and model.cost(Usage(0, cap)):
                                await got.read_on(chunks, limit * _SHARE_TO_READ_ON)
                            return None
        except ModelError as error:
            is_billed = bool(got.pieces or got.usage) or error.fault in _BILLED_FAULTS
            raise
        finally:
            warning.cancel()
            if is_billed:
                call = self._record(model, request, persona, got, cap)
                used = Usage(call.input_tokens, call.output_tokens, call.cached_tokens)
                reason = "length" if got.finish and got.finish.hit_cap else "stop"
                trace(_reply_attributes(used, request, "".join(got.pieces), reason))
        if got.finish is None:
            message = f"The reply from {model.spec} was cut off. Try again."
            raise ModelError(Fault.CUT, message, retryable=True)
        return got.finish

    def _affordable(self, model: Model, request: Request) -> Request:
        """The request, with its output limited to what the budget can pay for."""
        if self.left is None:
            return request
        size, cap = request.prompt_tokens, model.output_cap(request)
        reading, in_full = _worst_cost(model, size, 0), _worst_cost(model, size, cap)
        if reading is None or in_full is None:
            raise OverBudget(
                f"The price of {model.spec} is unknown, so the budget cannot be kept. Give it with "
                f"`tertulia models set {model.spec} --input-price X --output-price Y`."
            )
        writing, spare = in_full - reading, self.left - reading
        if writing <= spare or in_full == 0:
            return request
        limit = int(cap * spare / writing) if spare > 0 else 0
        if limit < request.least_output(cap):
            raise OverBudget(
                f"The budget has ${max(self.left, 0):.4f} left, which may not cover the next "
                "reply. Raise it with --budget, or in the room's settings."
            )
        return replace(request, output_limit=limit)

    def _record(
        self, model: Model, request: Request, persona: str | None, got: _Received, cap: int
    ) -> CallMade:
        usage = got.usage or Usage(request.prompt_tokens)
        estimated = not (got.usage and got.finish) and usage.dollars is None
        if estimated:
            seen = estimate_tokens("".join(got.pieces))
            usage = replace(usage, output_tokens=max(usage.output_tokens, seen))
        cost = model.cost(usage)
        # All that was written is known only if the reply ended and had no room to think.
        is_all_seen = got.finish and cap <= request.reply_tokens and not request.output_limit
        if estimated and self.left is not None and not is_all_seen:
            cost = _worst_cost(model, usage.input_tokens, cap)
        purpose = "tools" if got.finish and got.finish.tool_calls else request.purpose
        tokens = (usage.input_tokens, usage.output_tokens, usage.cached_tokens)
        self.charge(call := CallMade(model.spec, persona, *tokens, cost, estimated, purpose))
        return call

    def charge(self, call: CallMade) -> None:
        if self.left is not None:
            self.left -= call.cost or 0.0
        self.calls.append(call)
        self._on_call(call)
        self.log(call)


def _worst_cost(model: Model, read: int, written: int) -> float | None:
    # Writing to a cache may cost more than plain input.
    costs = (model.cost(Usage(read, written, cache_write_tokens=n)) for n in (0, read))
    return max((cost for cost in costs if cost is not None), default=None)


def _request_attributes(spec: str, request: Request) -> Attributes:
    provider, _, name = spec.partition(":")
    return {
        "gen_ai.provider.name": _PROVIDERS.get(provider, provider),
        "gen_ai.request.model": name,
        "gen_ai.request.max_tokens": request.reply_tokens,
    }


def _reply_attributes(call: Usage, request: Request, reply: str, reason: str) -> Attributes:
    attributes: dict[str, str | int] = {
        "gen_ai.usage.input_tokens": call.input_tokens,
        "gen_ai.usage.output_tokens": call.output_tokens,
        "gen_ai.usage.cache_read.input_tokens": call.cached_tokens,
    }
    if captures_content():
        answer = {"role": "assistant", "parts": _parts(reply), "finish_reason": reason}
        attributes |= {
            "gen_ai.system_instructions": json.dumps(_parts(request.system)),
            "gen_ai.input.messages": json.dumps([{"role": "user", "parts": _parts(request.user)}]),
            "gen_ai.output.messages": json.dumps([answer]),
        }
    return attributes


def _parts(text: str) -> list[dict[str, str]]:
    return [{"type": "text", "content": text}]
