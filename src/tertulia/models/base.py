"""The one interface that every model stands behind.

A model makes one attempt at one request. Retries, budgets and the log belong to `caller`.
"""

from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol

from tertulia.errors import TertuliaError
from tertulia.room.signals import Progress as Progress


@dataclass(frozen=True)
class Request:
    """One system message and one user message: the only shape that every server accepts."""

    system: str
    # The user message opens with these blocks. They only grow at the end, so they can be cached.
    shared: tuple[str, ...]
    # It ends with this, which differs for each call.
    cue: str
    # Room for the visible reply. A model that thinks adds its own room for that.
    reply_tokens: int
    seed: int = 0
    # Words put in the model's mouth, where it allows that. They are never streamed back.
    opening: str = ""
    # The most output, thinking included, that the budget can pay for.
    output_limit: int | None = None
    # A llama.cpp grammar for the reply. Only the embedded model keeps to it.
    grammar: str = ""
    # The reply should repeat much of the prompt, so sampling must not discourage that.
    copies: bool = False
    # Part of the reply is of no use, so the budget must cover all of `reply_tokens`.
    is_form: bool = False
    # Report how likely each first token was, if the model can.
    wants_odds: bool = False
    # In place of the model's own, where it takes one.
    temperature: float | None = None
    # For the bill: what it is for, if not a first try at what was asked.
    purpose: str = ""

    @property
    def user(self) -> str:
        return "".join(self.shared) + self.cue


@dataclass(frozen=True)
class Usage:
    """Tokens so far. The input count includes both cache counts; the output includes thinking."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0


@dataclass(frozen=True)
class Finish:
    """The model's own mark that the reply is over."""

    hit_cap: bool = False
    # The likeliest first tokens, each with its log-probability.
    odds: tuple[tuple[str, float], ...] = ()


Chunk = str | Usage | Finish
ODDS_ASKED = 10


def odds_in(tokens: Any) -> tuple[tuple[str, float], ...]:
    """From the log-probabilities of a reply's tokens, as OpenAI and llama.cpp both give them."""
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
    # Its server may pass thinking on as text, with a closing tag and no opening one.
    leaks_thoughts: bool = False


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
        # On overflow, the window that the server says it has.
        self.window = window


class Model(Protocol):
    @property
    def spec(self) -> str:
        """`PROVIDER:NAME`, as the user wrote it."""

    async def prepare(self, progress: ProgressSink) -> Traits:
        """Get ready (download, load, find the key). Cheap after the first time."""

    def stream(self, request: Request) -> AsyncGenerator[Chunk, None]:
        """Text and usage as they come (the last usage counts), then one `Finish`.

        Closing the generator cancels the call. Every failure is a `ModelError`.
        """

    def output_cap(self, request: Request) -> int:
        """The most output tokens, thinking included, that this request can be billed for."""

    def cost(self, usage: Usage) -> float | None:
        """In US dollars; None when the price is unknown."""

    async def close(self) -> None: ...
