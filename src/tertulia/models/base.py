"""The one interface that every model stands behind.

A model makes one attempt at one request. Retries, budgets and the log belong to `caller`.
"""

from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, Protocol

from tertulia.errors import TertuliaError
from tertulia.models.request import ModelMessage, Request
from tertulia.room.signals import Progress as Progress


@dataclass(frozen=True)
class Usage:
    """Token counts. The input count includes both cache counts; the output includes thinking."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    # What the provider says that it charged.
    dollars: float | None = None


@dataclass(frozen=True)
class Finish:
    """The model's own mark that the reply is over."""

    hit_cap: bool = False
    # The likeliest first tokens, each with its log-probability.
    odds: tuple[tuple[str, float], ...] = ()
    # The reply as a message, if it calls tools.
    tool_calls: ModelMessage | None = None


Chunk = str | Usage | Finish
ODDS_ASKED = 10


def odds_in(tokens: Any) -> tuple[tuple[str, float], ...]:
    """The likeliest first tokens, from log-probabilities as OpenAI and llama.cpp give them."""
    try:
        return tuple((each["token"], float(each["logprob"])) for each in tokens[0]["top_logprobs"])
    except (LookupError, TypeError, ValueError):
        return ()


@dataclass(frozen=True)
class Traits:
    """What a prompt's author must know about a model."""

    # Prompt and `Request.reply_tokens` together may take this many tokens.
    window: int
    # Reads slowly and follows little, so it gets the short prompts.
    small: bool = False
    english_only: bool = False
    # It loses sight of the question unless the end of its prompt repeats it.
    is_forgetful: bool = False
    # Its server may pass thinking on as text, with a closing tag and no opening one.
    leaks_thoughts: bool = False
    # How it calls a tool: through its API, by a tag in its reply, or by a tag in a call of its own.
    tool_style: Literal["native", "tag", "separate_call"] = "native"
    sees_pictures: bool = True
    # How many items of a list, such as personas, it can write well in one answer.
    items_an_answer: int = 8
    # Who gave the window and as what, such as "set 8192". It is "assumed" if nobody has.
    window_source: str = ""


ProgressSink = Callable[[Progress], None]


class Fault(StrEnum):
    BAD_KEY = "bad_key"
    NO_CREDIT = "no_credit"
    UNKNOWN_MODEL = "unknown_model"
    RATE_LIMIT = "rate_limit"
    OVERFLOW = "overflow"
    UNAVAILABLE = "unavailable"
    OVERDUE = "overdue"
    REFUSED = "refused"
    CUT = "cut"
    EMPTY = "empty"
    SETUP = "setup"
    NO_TOOLS = "no_tools"
    NO_PICTURES = "no_pictures"


# To send the same request again would not help, though another request may do well.
LASTING_FAULTS = (Fault.OVERFLOW, Fault.REFUSED, Fault.EMPTY)


class ModelError(TertuliaError):
    """A failed call. The message names the model, the cause and the remedy, and never a key."""

    def __init__(
        self,
        fault: Fault,
        message: str,
        *,
        retryable: bool = False,
        wait: float | None = None,
        window: int | None = None,
    ) -> None:
        super().__init__(message)
        self.fault = fault
        # The same request may succeed later, after `wait` seconds if the server named a time.
        self.retryable = retryable
        self.wait = wait
        # On overflow or a rate limit, the most tokens that the server says one call may take.
        self.window = window


class Listener(Protocol):
    """Takes a reply as it streams."""

    def begin(self) -> None:
        """An attempt starts. What an earlier one said may be kept in case this one fails."""

    def discard(self) -> None:
        """What was said led up to a tool call, and is no part of the reply."""

    async def hear(self, text: str) -> bool:
        """Takes the next piece of the reply, and returns whether to go on listening."""


class Collector:
    """A listener that keeps the whole reply."""

    def __init__(self) -> None:
        self.text = ""

    def begin(self) -> None:
        self.text = ""

    def discard(self) -> None:
        self.begin()

    async def hear(self, text: str) -> bool:
        self.text += text
        return True


class Model(Protocol):
    @property
    def spec(self) -> str:
        """`PROVIDER:NAME`, as the user wrote it."""

    async def prepare(self, progress: ProgressSink) -> Traits:
        """Get ready (download, load, find the key). Cheap after the first time."""

    def stream(self, request: Request) -> AsyncGenerator[Chunk, None]:
        """Text and usage as they come (the last usage counts), then one `Finish`.

        Empty text means that the model has begun to think.
        Closing the generator cancels the call. Every failure is a `ModelError`.
        """

    def output_cap(self, request: Request) -> int:
        """The most output tokens, thinking included, that this request can be billed for."""

    def cost(self, usage: Usage) -> float | None:
        """What this usage costs in US dollars, or None when the price is unknown."""

    async def close(self) -> None: ...
