"""One streamed call through pydantic-ai. No other module imports it, and this one loads slowly."""

import math
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from typing import Any, cast

from openai import AsyncOpenAI, omit
from openai.types.chat import ChatCompletionChunk, ChatCompletionContentPartParam
from openai.types.chat.chat_completion_chunk import ChoiceDelta
from pydantic_ai import messages as parts
from pydantic_ai.direct import model_request_stream
from pydantic_ai.exceptions import (
    ModelAPIError,
    ModelConnectionError,
    ModelEmptyResponseError,
    ModelRequestRejectedError,
    UserError,
)
from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.profiles import ModelProfile, merge_profile
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from tertulia.models.base import Chunk, Finish, ModelError, Usage, odds_in
from tertulia.models.hosted import diagnosis
from tertulia.models.hosted.dialect import LEVEL, MARKS, SCHEMA, Call
from tertulia.models.hosted.endpoint import Endpoint
from tertulia.models.hosted.rejection import Rejection
from tertulia.models.hosted.transport import TIMEOUT, Transport
from tertulia.models.request import CacheMark, Image, ModelMessage, Part, ToolCall, ToolResult

# Keeps the SDKs from looking for a key. The transport sends the real one.
_NO_KEY = "unused"
_WITH_PROFILES = ("openai", "deepseek", "openrouter", "ollama")
_AT_CAP = ("length", "max_tokens", "model_context_window_exceeded")
_REFUSALS = ("content_filter", "refusal", "safety", "prohibited_content", "recitation")
_BREAKDOWNS = ("error", "abort", "insufficient_system_resource")

# OpenAI finds a cached start only where the new request has a mark, so recent blocks keep theirs.
_BREAKPOINTS = 20


class ProviderClient:
    def __init__(self, endpoint: Endpoint, name: str) -> None:
        self._endpoint = endpoint
        self._anthropic = endpoint.provider.protocol == "messages"
        self._transport = Transport(endpoint)
        self.fetch = self._transport.fetch
        build = _messages_model if self._anthropic else _completions_model
        self._model = build(endpoint, name, self._transport)

    @property
    def profile(self) -> ModelProfile:
        """What pydantic-ai knows of this model."""
        return self._model.profile

    async def send(self, call: Call, emit: Callable[[Chunk], None]) -> None:
        """Emit the reply, or raise a `Rejection` or a `ModelError`."""
        response: StreamedResponse | None = None
        try:
            async with model_request_stream(
                self._model,
                self._messages(call),
                model_request_parameters=_parameters(call),
                model_settings=self._settings(call),
                instrument=False,
            ) as response:
                await _relay(response, emit, has_cost=self._endpoint.is_openrouter)
        # The libraries raise all sorts on a malformed stream.
        except Exception as error:
            # A connection that breaks after the finish marker has lost only the usage.
            if not (isinstance(error, ModelConnectionError) and _finish_reason(response)):
                raise self._translate(error, begun=response is not None) from None
        reason = _finish_reason(response)
        if reason.startswith(_REFUSALS):
            raise Rejection(200, {"code": "content_filter"})
        if not reason or reason in _BREAKDOWNS:
            raise diagnosis.cut(self._endpoint)
        details = (response.provider_details if response else None) or {}
        calls = _tool_calls(response.get()) if response and call.request.tools else None
        emit(Finish(reason in _AT_CAP, odds_in(details.get("logprobs")), calls))

    async def close(self) -> None:
        await self._transport.aclose()

    def _messages(self, call: Call) -> list[parts.ModelMessage]:
        first, *later = call.request.messages
        system = call.request.system if call.request.system.strip() else ""
        folded = f"{system}\n\n" if system and call.fold_system else ""
        user = parts.UserPromptPart(_content([folded, *first.parts], call.fields.get(MARKS)))
        apart = [parts.SystemPromptPart(system)] if system and not folded else []
        return [parts.ModelRequest([*apart, user]), *map(_later_message, later)]

    def _settings(self, call: Call) -> ModelSettings:
        fields = dict(call.fields)
        settings = cast(ModelSettings, {"thinking": fields.pop(LEVEL)} if LEVEL in fields else {})
        fields.pop(SCHEMA, None)
        fields.pop(MARKS, None)
        if not self._anthropic:
            # As extra body, the fields go out as they are: the library drops and adds none.
            body = {"stream_options": omit, call.cap_field: call.cap, **fields}
            return settings | {"extra_body": body}
        if self._model.profile.get("anthropic_disallows_sampling_settings"):
            fields.pop("temperature", None)
        # Later versions of the API have no temperature.
        version = {"anthropic-version": "2023-06-01"} if "temperature" in fields else {}
        return settings | {"max_tokens": call.cap, "extra_body": fields, "extra_headers": version}

    def _translate(self, error: Exception, *, begun: bool) -> Exception:
        # The libraries wrap what the transport raises.
        cause: BaseException | None = error
        while cause:
            if isinstance(cause, Rejection | ModelError):
                return cause
            cause = cause.__cause__
        if isinstance(error, ModelRequestRejectedError):
            return Rejection(400, str(error))
        if isinstance(error, ModelAPIError) and error.body:
            return Rejection(200, error.body)
        if begun or isinstance(error, ModelConnectionError | ModelEmptyResponseError):
            return diagnosis.cut(self._endpoint)
        return diagnosis.garbled(self._endpoint, str(error))


def _parameters(call: Call) -> ModelRequestParameters:
    request = call.request
    tools = [
        ToolDefinition(
            name=tool.name,
            description=tool.description,
            parameters_json_schema=tool.parameters,
            strict=False,
        )
        for tool in (request.tools.tools if request.tools else ())
    ]
    if not (request.output and SCHEMA in call.fields):
        return ModelRequestParameters(function_tools=tools)
    form = OutputObjectDefinition(request.output.for_a_model(), "answer", strict=True)
    return ModelRequestParameters(function_tools=tools, output_mode="native", output_object=form)


def _content(given: Sequence[Part], marks: object) -> str | list[parts.UserContent]:
    """Plain text where that will do, as every server takes it. No block is blank."""
    if not marks and not any(isinstance(part, Image) for part in given):
        return "".join(part for part in given if isinstance(part, str))
    blocks: list[parts.UserContent] = []
    pending = ""
    for part in given:
        if isinstance(part, str) and (pending := pending + part).strip():
            blocks.append(pending)
            pending = ""
        elif isinstance(part, Image):
            blocks.append(parts.BinaryContent(part.data, media_type=part.media_type))
        elif isinstance(part, CacheMark) and marks:
            start = -_BREAKPOINTS if marks == "breakpoints" else -1
            blocks[start:] = [e for block in blocks[start:] for e in (block, parts.CachePoint())]
    return blocks


def _later_message(message: ModelMessage) -> parts.ModelMessage:
    if isinstance(message.original, parts.ModelResponse):
        return message.original
    results = (part for part in message.parts if isinstance(part, ToolResult))
    return parts.ModelRequest(
        [parts.ToolReturnPart(e.call.name, e.text, e.call.id) for e in results]
    )


def _tool_calls(reply: parts.ModelResponse) -> ModelMessage | None:
    calls = [ToolCall(e.tool_call_id, e.tool_name, e.args_as_json_str()) for e in reply.tool_calls]
    return ModelMessage("assistant", tuple(calls), reply) if calls else None


async def _relay(
    response: StreamedResponse, emit: Callable[[Chunk], None], *, has_cost: bool
) -> None:
    reported = Usage()

    def report_usage() -> None:
        nonlocal reported
        now = response.usage
        counts = now.input_tokens, now.output_tokens, now.cache_read_tokens, now.cache_write_tokens
        dollars = response.dollars if has_cost and isinstance(response, _TolerantStream) else None
        usage = Usage(*counts, dollars)
        if usage not in (reported, Usage()):
            emit(reported := usage)

    try:
        async for event in response:
            report_usage()
            match event:
                case (
                    parts.PartStartEvent(part=parts.TextPart(content=text))
                    | parts.PartDeltaEvent(delta=parts.TextPartDelta(content_delta=text))
                ) if text:
                    emit(text)
                case parts.PartStartEvent(part=parts.ThinkingPart()):
                    emit("")
    finally:
        report_usage()


def _finish_reason(response: StreamedResponse | None) -> str:
    """The server's own word. The library's `finish_reason` says "stop" when there was none."""
    details = (response.provider_details if response else None) or {}
    return "refusal" if details.get("refusal") else str(details.get("finish_reason") or "").lower()


def _dollars_in(usage: dict[str, Any]) -> float | None:
    """OpenRouter's charge, and the provider's too where the account brings its own key."""
    with suppress(LookupError, TypeError, ValueError):
        own = usage["cost_details"]["upstream_inference_cost"] if usage.get("is_byok") else 0
        if 0 <= (dollars := float(usage["cost"]) + float(own)) < math.inf:
            return dollars
    return None


class _TolerantStream(OpenAIStreamedResponse):
    dollars: float | None = None

    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        async for chunk in super().validate_chunks():
            if str(chunk.object) == "error":
                raise Rejection(200, chunk.model_extra)
            # Unused, and fatal when it is not a time in seconds.
            chunk.created = 0
            usage = chunk.usage
            if usage:
                self.dollars = _dollars_in(usage.model_extra or {})
            if usage and None in (usage.prompt_tokens, usage.completion_tokens):
                chunk.usage = None
            for choice in chunk.choices or ():
                # Without a delta the library skips the finish reason.
                choice.delta = choice.delta or ChoiceDelta()
            yield chunk


class _TolerantModel(OpenAIChatModel):
    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _TolerantStream

    async def _map_user_prompt_content_item(
        self, item: parts.UserContent, content: list[ChatCompletionContentPartParam]
    ) -> None:
        by_breakpoint = self.profile.get("openai_supports_prompt_cache_breakpoints")
        if isinstance(item, parts.CachePoint) and not by_breakpoint:
            cast(dict[str, Any], content[-1])["cache_control"] = {"type": "ephemeral"}
        else:
            await super()._map_user_prompt_content_item(item, content)


def _completions_model(endpoint: Endpoint, name: str, transport: Transport) -> Model:
    url = endpoint.url
    client = AsyncOpenAI(
        base_url=url, api_key=_NO_KEY, http_client=transport, timeout=TIMEOUT, max_retries=0
    )
    vendor = endpoint.vendor if endpoint.vendor in _WITH_PROFILES else None
    known = None
    # The library refuses a name that it cannot parse, which is for the server to judge.
    with suppress(UserError):
        known = infer_provider_class(vendor).model_profile(name) if vendor else None
    tolerant = OpenAIModelProfile(
        # Think tags stay in the text for the fence, which also knows a lone closing tag.
        thinking_tags=None,  # type: ignore[typeddict-item]
        openai_chat_streaming_repeats_usage_totals=True,
        openai_chat_completion_tokens_omit_reasoning=True,
        deprecation=None,
    )
    profile = merge_profile(known or {"supports_json_schema_output": True}, tolerant)
    provider = OpenAICompatibleProvider("openai", openai_client=client, profile=lambda _: profile)
    return _TolerantModel(name, provider=provider)


def _messages_model(endpoint: Endpoint, name: str, transport: Transport) -> Model:
    # A second SDK, which only Anthropic's users should wait for.
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    url = endpoint.url
    client = AsyncAnthropic(
        base_url=url, api_key=_NO_KEY, http_client=transport, timeout=TIMEOUT, max_retries=0
    )
    provider = AnthropicProvider(anthropic_client=client)
    # An old model would set off a Python warning in the middle of the conversation.
    return AnthropicModel(name, provider=provider, profile={"deprecation": None})
