"""One streamed call through pydantic-ai. No other module imports it, and this one loads slowly."""

from collections.abc import AsyncIterator, Callable

from openai import AsyncOpenAI, omit
from openai.types.chat import ChatCompletionChunk
from openai.types.chat.chat_completion_chunk import ChoiceDelta
from pydantic_ai import messages as parts
from pydantic_ai.direct import model_request_stream
from pydantic_ai.exceptions import ModelAPIError, ModelConnectionError, ModelEmptyResponseError
from pydantic_ai.models import Model, StreamedResponse
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse
from pydantic_ai.profiles.anthropic import anthropic_model_profile
from pydantic_ai.profiles.openai import OpenAIModelProfile, openai_model_profile
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.settings import ModelSettings

from tertulia.models.base import Chunk, Finish, ModelError, Usage, odds_in
from tertulia.models.hosted import diagnosis
from tertulia.models.hosted.dialect import Call, Thinking
from tertulia.models.hosted.endpoint import Endpoint
from tertulia.models.hosted.rejection import Rejection
from tertulia.models.hosted.transport import TIMEOUT, Transport

# Keeps the SDKs from looking for a key. The transport sends the real one.
_NO_KEY = "unused"
_AT_CAP = ("length", "max_tokens", "model_context_window_exceeded")
_REFUSALS = ("content_filter", "refusal", "safety", "prohibited_content", "recitation")
_BREAKDOWNS = ("error", "abort", "insufficient_system_resource")


class Wire:
    def __init__(self, endpoint: Endpoint, name: str) -> None:
        self._endpoint = endpoint
        self._anthropic = endpoint.provider.protocol == "messages"
        self._transport = Transport(endpoint)
        build = _messages_model if self._anthropic else _completions_model
        self._model = build(endpoint.url, name, self._transport)

    async def send(self, call: Call, emit: Callable[[Chunk], None]) -> None:
        """Emit the reply, or raise a `Rejection` or a `ModelError`."""
        response: StreamedResponse | None = None
        try:
            async with model_request_stream(
                self._model,
                [self._prompt(call)],
                model_settings=self._settings(call),
                instrument=False,
            ) as response:
                await _relay(response, emit)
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
        emit(Finish(reason in _AT_CAP, odds_in(details.get("logprobs"))))

    async def close(self) -> None:
        await self._transport.aclose()

    def _prompt(self, call: Call) -> parts.ModelRequest:
        request = call.request
        system = request.system if request.system.strip() else ""
        folded = f"{system}\n\n" if system and call.fold_system else ""
        user = parts.UserPromptPart(
            _cached_blocks([folded, *request.shared], request.cue)
            if self._anthropic
            else folded + request.user
        )
        apart = system and not folded
        return parts.ModelRequest([parts.SystemPromptPart(system), user] if apart else [user])

    def _settings(self, call: Call) -> ModelSettings:
        fields = dict(call.fields)
        if not self._anthropic:
            # As extra body, the fields go out as they are: the library drops and adds none.
            return {"extra_body": {"stream_options": omit, call.cap_field: call.cap, **fields}}
        if self._model.profile.get("anthropic_disallows_sampling_settings"):
            fields.pop("temperature", None)
        # Later versions of the API have no temperature.
        version = {"anthropic-version": "2023-06-01"} if "temperature" in fields else {}
        return {"max_tokens": call.cap, "extra_body": fields, "extra_headers": version}

    def _translate(self, error: Exception, *, begun: bool) -> Exception:
        # The libraries wrap what the transport raises.
        cause: BaseException | None = error
        while cause:
            if isinstance(cause, Rejection | ModelError):
                return cause
            cause = cause.__cause__
        if isinstance(error, ModelAPIError) and error.body:
            return Rejection(200, error.body)
        if begun or isinstance(error, ModelConnectionError | ModelEmptyResponseError):
            return diagnosis.cut(self._endpoint)
        return diagnosis.garbled(self._endpoint, str(error))


def least_thinking(vendor: str | None, name: str, *, listed: bool) -> Thinking:
    """How to make a model answer soonest. `listed` says that the vendor's price list has it."""
    match vendor:
        case "openai" if listed:
            return _least_openai_thinking(name)
        case "anthropic":
            return _least_anthropic_thinking(name, listed=listed)
        case "gemini" if "2.5-flash" in name:
            return Thinking({"reasoning_effort": "none"}, remains=False)
        case "gemini":
            return Thinking({"reasoning_effort": "low"})
        case "deepseek" if "reasoner" not in name:
            return Thinking({"thinking": {"type": "disabled"}}, remains=False)
        case "openrouter":
            return Thinking({"reasoning": {"effort": "none"}})
        case "ollama":
            return Thinking({"reasoning_effort": "low" if "gpt-oss" in name else "none"})
    return Thinking()


def _least_openai_thinking(name: str) -> Thinking:
    profile = openai_model_profile(name)
    if not profile.get("thinking_enabled_by_default"):
        return Thinking(remains="gpt-oss" in name)
    if profile.get("openai_supports_reasoning_effort_none"):
        return Thinking({"reasoning_effort": "none"}, remains=False)
    return Thinking({"reasoning_effort": "low"})


def _least_anthropic_thinking(name: str, *, listed: bool) -> Thinking:
    profile = anthropic_model_profile(name) or {}
    if not profile.get("thinking_enabled_by_default"):
        return Thinking(remains=not listed)
    if profile.get("thinking_always_enabled"):
        return Thinking({"output_config": {"effort": "low"}})
    between_tools = profile.get("anthropic_disables_thinking_with_between_tools")
    off = "between_tools" if between_tools else "disabled"
    return Thinking({"thinking": {"type": off}}, remains=False)


def _cached_blocks(shared: list[str], cue: str) -> list[str | parts.CachePoint]:
    """Anthropic refuses a blank block, so blanks join the block after them."""
    blocks: list[str | parts.CachePoint] = []
    pending = ""
    for block in shared:
        pending += block
        if pending.strip():
            blocks.append(pending)
            pending = ""
    if blocks:
        blocks.append(parts.CachePoint())
    return [*blocks, pending + cue] if cue.strip() else blocks


async def _relay(response: StreamedResponse, emit: Callable[[Chunk], None]) -> None:
    reported = Usage()

    def report_usage() -> None:
        nonlocal reported
        now = response.usage
        usage = Usage(
            now.input_tokens, now.output_tokens, now.cache_read_tokens, now.cache_write_tokens
        )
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
    finally:
        report_usage()


def _finish_reason(response: StreamedResponse | None) -> str:
    """The server's own word. The library's `finish_reason` says "stop" when there was none."""
    details = (response.provider_details if response else None) or {}
    return "refusal" if details.get("refusal") else str(details.get("finish_reason") or "").lower()


class _TolerantStream(OpenAIStreamedResponse):
    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        async for chunk in super().validate_chunks():
            if str(chunk.object) == "error":
                raise Rejection(200, chunk.model_extra)
            # Unused, and fatal when it is not a time in seconds.
            chunk.created = 0
            usage = chunk.usage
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


def _completions_model(url: str, name: str, transport: Transport) -> Model:
    client = AsyncOpenAI(
        base_url=url, api_key=_NO_KEY, http_client=transport, timeout=TIMEOUT, max_retries=0
    )
    # The same for every name, so that nothing is guessed from it.
    profile = OpenAIModelProfile(
        # Think tags stay in the text for the fence, which also knows a lone closing tag.
        thinking_tags=None,  # type: ignore[typeddict-item]
        openai_chat_streaming_repeats_usage_totals=True,
        openai_chat_completion_tokens_omit_reasoning=True,
    )
    provider = OpenAICompatibleProvider("openai", openai_client=client, profile=lambda _: profile)
    return _TolerantModel(name, provider=provider)


def _messages_model(url: str, name: str, transport: Transport) -> Model:
    # A second SDK, which only Anthropic's users should wait for.
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(
        base_url=url, api_key=_NO_KEY, http_client=transport, timeout=TIMEOUT, max_retries=0
    )
    provider = AnthropicProvider(anthropic_client=client)
    # An old model would set off a Python warning in the middle of the conversation.
    return AnthropicModel(name, provider=provider, profile={"deprecation": None})
