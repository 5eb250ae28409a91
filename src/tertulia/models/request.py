"""What is sent to a model: messages made of parts, with any tools and any form for the answer."""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from tertulia.text.length import estimate_tokens

# What a chat template adds to a prompt, and about the most that a provider counts for a picture.
_TEMPLATE_TOKENS, IMAGE_TOKENS = 16, 1600
# A reply is not begun if fewer tokens than this can be paid for.
_LEAST_REPLY_TOKENS = 256
# Cached, as most of a prompt's blocks were in the one before.
_LONGEST_CACHED, _cached_tokens = 2000, lru_cache(maxsize=16_384)(estimate_tokens)


@dataclass(frozen=True)
class Image:
    data: bytes = field(repr=False)
    media_type: str


@dataclass(frozen=True)
class CacheMark:
    """Later requests will repeat the parts before this one."""


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    # A JSON object, unless the model made a mistake.
    arguments: str


@dataclass(frozen=True)
class ToolResult:
    call: ToolCall
    text: str


Part = str | Image | CacheMark | ToolCall | ToolResult


@dataclass(frozen=True)
class ModelMessage:
    role: Literal["user", "assistant"]
    parts: tuple[Part, ...]
    # The adapter's own copy of a reply. Providers want its signed thinking back with tool results.
    original: object = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    # A JSON schema. A call that is written as a tag gives a JSON object, or the first property.
    parameters: dict[str, Any] = field(compare=False)
    # A value for that property, shown to a model that writes tags.
    example: str = field(compare=False)
    # A failure is returned as a result, for the model to read.
    run: Callable[[Mapping[str, Any]], Awaitable[str]] = field(compare=False)


@dataclass(frozen=True)
class ToolOffer:
    tools: tuple[Tool, ...]
    most_calls: int
    # The person's message, which is all that a small model can choose a tool from.
    question: str
    # A call is likely enough to be worth reading on for, past the end of a reply.
    is_expected: bool = True


class Form(BaseModel):
    """The base of every answer's schema. A model is asked for all fields, whatever the defaults."""

    model_config = ConfigDict(
        json_schema_serialization_defaults_required=True,
        json_schema_extra={"additionalProperties": False},
    )

    @classmethod
    def for_a_model(cls) -> dict[str, Any]:
        return cls.model_json_schema(mode="serialization")


@dataclass(frozen=True)
class Request:
    system: str
    # The first message opens with these blocks. They only grow at the end, so they can be cached.
    shared: tuple[str | Image, ...]
    # It ends with this, which differs for each call.
    cue: str
    # Room for the visible reply. A model that thinks adds its own room for that.
    reply_tokens: int
    seed: int = 0
    # The reply's first words, for a model that can be given them. They are never streamed back.
    opening: str = ""
    # The messages after the first: tool calls and their results.
    later: tuple[ModelMessage, ...] = ()
    tools: ToolOffer | None = None
    # The reply is to be JSON of this form. Not every server enforces that, so `ask` checks it.
    output: type[Form] | None = None
    # What this retry does without, after a refusal. If it works, the adapter remembers that.
    given_up: Literal["tools", "output_schema", "schema_with_tools", "pictures"] | None = None
    # A llama.cpp grammar, stricter than `output`. Only the embedded adapter uses it.
    grammar: str = ""
    # The most output, thinking included, that the budget can pay for.
    output_limit: int | None = None
    # The reply should repeat much of the prompt, so sampling must not discourage that.
    copies: bool = False
    # A partial reply is of no use, so the budget must cover all of `reply_tokens`.
    must_finish: bool = False
    # Report how likely each first token was, if the model can.
    wants_odds: bool = False
    # Overrides the model's own temperature, where it takes one.
    temperature: float | None = None
    # The system prompt holds nothing that a person wrote of themselves, so it may be kept on disk.
    is_system_public: bool = False
    # What the call is for, in the cost report. Empty for a first try at a reply.
    purpose: str = ""

    @property
    def messages(self) -> tuple[ModelMessage, ...]:
        return ModelMessage("user", (*self.shared, CacheMark(), self.cue)), *self.later

    @property
    def user(self) -> str:
        """The text of the first message."""
        return "".join(part for part in self.shared if isinstance(part, str)) + self.cue

    def least_output(self, cap: int) -> int:
        """The fewest tokens that make this call worth paying for, of the `cap` that it may use."""
        return min(self.reply_tokens, cap if self.must_finish else _LEAST_REPLY_TOKENS)

    @property
    def has_images(self) -> bool:
        return any(isinstance(part, Image) for each in self.messages for part in each.parts)

    @property
    def prompt_tokens(self) -> int:
        """The prompt's size in tokens, estimated on the high side."""
        tools = self.tools.tools if self.tools else ()
        parts: list[Part] = [self.system, *(part for e in self.messages for part in e.parts)]
        parts += [json.dumps([each.name, each.description, each.parameters]) for each in tools]
        parts += [json.dumps(self.output.for_a_model())] if self.output else []
        return sum(map(_tokens_in, parts)) + _TEMPLATE_TOKENS


def _tokens_in(part: Part) -> int:
    match part:
        case str():
            return (_cached_tokens if len(part) <= _LONGEST_CACHED else estimate_tokens)(part)
        case ToolCall(_, _, text) | ToolResult(_, text):
            return estimate_tokens(text) + _TEMPLATE_TOKENS
    return IMAGE_TOKENS if isinstance(part, Image) else 0
