"""What to send to one model, and how that changes when its server objects."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from tertulia.models.base import ODDS_ASKED, Fault, ModelError
from tertulia.models.config import ModelOptions
from tertulia.models.hosted.diagnosis import OTHER_API, classify
from tertulia.models.hosted.endpoint import Endpoint
from tertulia.models.hosted.facts import Facts
from tertulia.models.hosted.rejection import Rejection
from tertulia.models.request import Request

THINKING_ROOM = 4_096

_THINKING = r"reasoning|think|effort"
# Fields that are spelled for each provider: pydantic-ai's `thinking`, the schema and cache marks.
LEVEL, SCHEMA, MARKS = "thinking_level", "output_schema", "cache_marks"
# The fields that a call can do without, and the words in which servers object to them.
_OPTIONAL = {
    "temperature": r"temperature",
    "top_p": r"top_p",
    MARKS: r"cache|breakpoint",
    "stream_options": r"stream_options|include_usage",
    "plugins": r"plugin",
    "logprobs": r"log.?prob",
    "reasoning_effort": _THINKING,
    "reasoning": _THINKING,
    "thinking": _THINKING,
    SCHEMA: r"response_format|schema|structured|output_config.format|grammar",
    LEVEL: rf"{_THINKING}|output_config",
}
_NO_SYSTEM_ROLE = (
    r"system\W{1,3}(role|message|prompt|instruction)|role\b.{0,60}\bsystem\b"
    r"|developer instruction|roles must alternate|only user and assistant"
)
_NO_TOOLS = r"\btools?(?:\b|_)|function.?call"
_NO_STREAM = (
    r"verified to stream|\bstream(?:ing)?\b.{0,30}(?:not support|unsupported|not allowed)"
    r"|not support stream(?:ing)?\b"
)
_NO_IMAGES = r"image|vision|multi.?modal"
_CAP_TOO_HIGH = r"too large|at most|range|less than|maximum|exceed|<="


@dataclass(frozen=True)
class Thinking:
    """The fields that turn a model's thinking off or down, and whether it may think even so."""

    switch: dict[str, object] = field(default_factory=dict)
    remains: bool = True
    # The switches to try in turn if that one is refused.
    others: tuple[dict[str, object], ...] = ()


def least_thinking(
    vendor: str | None, name: str, profile: Mapping[str, object], facts: Facts, *, listed: bool
) -> Thinking:
    """How to make a model answer soonest. `listed` says that the vendor's price list has it."""
    thinks = profile.get("thinking_enabled_by_default")
    match vendor:
        case "openai" | "anthropic" if thinks and (listed or vendor == "anthropic"):
            must = bool(profile.get("thinking_always_enabled"))
            return Thinking({LEVEL: "low" if must and vendor == "openai" else False}, remains=must)
        case "openai" | "anthropic" if listed:
            return Thinking(remains="gpt-oss" in name)
        case "gemini" if "2.5-flash" in name:
            return Thinking({"reasoning_effort": "none"}, remains=False)
        case "gemini":
            return Thinking({"reasoning_effort": "low"})
        case "deepseek" if "reasoner" not in name:
            return Thinking({"thinking": {"type": "disabled"}}, remains=False)
        case "openrouter" if facts.efforts:
            least, *others = (dict[str, object](reasoning={"effort": e}) for e in facts.efforts)
            return Thinking(least, others=tuple(others))
        case "ollama":
            return Thinking({"reasoning_effort": "low" if "gpt-oss" in name else "none"})
    return Thinking()


@dataclass(frozen=True)
class Call:
    request: Request
    cap: int
    cap_field: str
    fields: dict[str, object]
    fold_system: bool


class Dialect:
    def __init__(
        self,
        endpoint: Endpoint,
        options: ModelOptions,
        thinking: Thinking,
        window: int,
        profile: Mapping[str, object] = {},
        sampling: Mapping[str, float] = {},
    ) -> None:
        self.window, self._spec = window, endpoint.spec
        self._thinking = thinking
        # It is known to think, whatever it is told.
        self.thinks = False
        self._output_limit: int | None = None
        self._refused = {"system"} if options.fold_system else set()
        if not profile.get("supports_json_schema_output"):
            self._refused.add(SCHEMA)
        if not profile.get("supports_tools", True):
            self._refused.add("tools")
        self._fields: dict[str, object] = {**sampling, **thinking.switch}
        if profile.get("openai_supports_prompt_cache_breakpoints"):
            self._fields[MARKS] = "breakpoints"
        # Gemini's routes, which lack this, cache without a mark and charge for storing with one.
        elif endpoint.provider.protocol == "messages" or (
            profile.get("openrouter_supports_cache_control")
            and profile.get("openrouter_supports_trailing_cache_control")
        ):
            self._fields[MARKS] = "cache_control"
        if options.temperature is not None:
            self._fields["temperature"] = options.temperature
        if endpoint.vendor == "openrouter":
            # Left on, it cuts the middle out of a prompt for a small model.
            self._fields["plugins"] = [{"id": "context-compression", "enabled": False}]
        self._cap_fields = ["max_tokens"]
        if endpoint.provider.protocol == "messages":
            self._refused.add("logprobs")
        if endpoint.provider.protocol == "completions":
            self._fields["stream_options"] = {"include_usage": True}
            # Only OpenAI gets the newer name first: other servers may ignore it in silence.
            newer_first = endpoint.vendor == "openai" and endpoint.official
            self._cap_fields.insert(0 if newer_first else 1, "max_completion_tokens")

    @property
    def takes_tools(self) -> bool:
        return "tools" not in self._refused

    @property
    def takes_pictures(self) -> bool:
        return "pictures" not in self._refused

    @property
    def kept_for_thinking(self) -> int:
        """The part of the window that no prompt may fill."""
        return min(THINKING_ROOM, self.window // 4) if self.thinks else 0

    def output_cap(self, request: Request) -> int:
        is_switched = self._refused.isdisjoint(self._thinking.switch)
        thinks = self.thinks or self._thinking.remains or not is_switched
        # Three bytes a token is too many tokens for English, and about right for Chinese.
        text = request.system + request.user + str(request.later or "")
        prompt = len(text.encode(errors="replace")) // 3 + 32
        spare = max(self.kept_for_thinking, self.window - prompt - request.reply_tokens)
        cap = request.reply_tokens + (min(THINKING_ROOM, spare) if thinks else 0)
        return min(cap, self._output_limit or cap, request.output_limit or cap)

    def call(self, request: Request, cap: int) -> Call:
        fields = {k: v for k, v in self._fields.items() if k not in self._refused}
        if request.temperature is not None and "temperature" not in self._refused:
            fields["temperature"] = request.temperature
        clashes = request.tools and "schema_with_tools" in self._refused
        if request.output and SCHEMA not in self._refused and not clashes:
            fields[SCHEMA] = True
        if "stream" in self._refused:
            fields.pop("stream_options", None)
            fields["stream"] = False
        if request.wants_odds and "logprobs" not in self._refused:
            fields |= {"logprobs": True, "top_logprobs": ODDS_ASKED}
        return Call(
            request,
            cap,
            cap_field=next(name for name in self._cap_fields if name not in self._refused),
            fields=fields,
            fold_system="system" in self._refused,
        )

    def accepted(self, sent: Call) -> None:
        """The server has begun to answer, so what the call gave up was the obstacle."""
        if sent.request.given_up:
            self._refused.add(sent.request.given_up)

    def amend(self, sent: Call, rejection: Rejection) -> Call | None:
        """The call to send in place of a rejected one, if the objection can be met.

        Each amendment gives something up, so resending ends. None of them raises the cap.
        """
        fault = classify(rejection)
        if fault is Fault.OVERFLOW:
            return self._fit_window(sent, rejection)
        if most := rejection.affordable:
            is_enough = sent.request.least_output(sent.cap) <= most < sent.cap
            return replace(sent, cap=most) if is_enough else None
        if rejection.says(OTHER_API):
            return None
        may_be_whole = "stream_options" in self._fields and "stream" not in sent.fields
        if may_be_whole and rejection.says(_NO_STREAM):
            self._refused.add("stream")
            return self.call(sent.request, sent.cap)
        return self._meet_objection(sent, rejection, fault)

    def _meet_objection(self, sent: Call, rejection: Rejection, fault: Fault) -> Call | None:
        is_refusal = fault is Fault.SETUP or (fault, rejection.status) == (Fault.UNAVAILABLE, 501)
        # llama.cpp reports a template's objection as 500, and OpenRouter a lack of tools as 404.
        is_objection = is_refusal or (fault, rejection.status) == (Fault.UNAVAILABLE, 500)
        is_pair = SCHEMA in sent.fields and sent.request.tools
        if is_objection or rejection.status == 404:
            # Either may be welcome alone, so neither is given up for other calls.
            if is_pair and rejection.says(f"{_NO_TOOLS}|{_OPTIONAL[SCHEMA]}"):
                return self._without_schema(sent)
            self._check_abilities(sent.request, rejection)
        if not is_objection:
            return None
        if rejection.says(sent.cap_field) and (limit := _stated_limit(sent, rejection)):
            self._output_limit = limit
            return replace(sent, cap=limit)
        objections = {name: _OPTIONAL[name] for name in _OPTIONAL if name in sent.fields}
        if sent.cap_field != self._cap_fields[-1]:
            objections = {sent.cap_field: sent.cap_field, **objections}
        if not sent.fold_system:
            objections["system"] = _NO_SYSTEM_ROLE
        for name, words in objections.items():
            if rejection.says(words):
                self._give_up(name, sent)
                return self.call(sent.request, sent.cap)
        # Whatever the server's words, the prompt alone can ask for a form, or offer tools.
        if is_refusal and SCHEMA in sent.fields:
            return self._without_schema(sent)
        if is_refusal and sent.request.tools:
            raise self._no_tools()
        if is_refusal and sent.request.has_images:
            raise self._no_pictures()
        return None

    def _give_up(self, name: str, sent: Call) -> None:
        """Stops sending a field, or moves on to the next least thinking."""
        switch, others = self._thinking.switch, self._thinking.others
        if name in switch and sent.fields[name] != switch[name]:
            return  # A call made beside this one has moved on already.
        if name in switch and others:
            self._thinking = Thinking(others[0], others=others[1:])
            self._fields |= others[0]
        else:
            self._refused.add(name)

    def _without_schema(self, sent: Call) -> Call:
        request = replace(
            sent.request,
            output=None,
            given_up="schema_with_tools" if sent.request.tools else "output_schema",
        )
        return self.call(request, sent.cap)

    def _check_abilities(self, request: Request, rejection: Rejection) -> None:
        """Raises if the server says that it takes no tools, or no pictures."""
        if request.has_images and rejection.says(_NO_IMAGES):
            raise self._no_pictures()
        if request.tools and rejection.says(_NO_TOOLS):
            raise self._no_tools()

    def _no_tools(self) -> ModelError:
        return ModelError(Fault.NO_TOOLS, f"{self._spec} takes no tools.")

    def _no_pictures(self) -> ModelError:
        return ModelError(Fault.NO_PICTURES, f"{self._spec} cannot see pictures.")

    def _fit_window(self, sent: Call, rejection: Rejection) -> Call | None:
        window, prompt = rejection.window, rejection.prompt_tokens
        self.window = min(self.window, window or self.window)
        if not rejection.says(r"completion|output|max_tokens"):
            return None
        cap = window - prompt if window and prompt else sent.request.reply_tokens
        return replace(sent, cap=cap) if sent.request.reply_tokens <= cap < sent.cap else None


def _stated_limit(sent: Call, rejection: Rejection) -> int | None:
    if not rejection.says(_CAP_TOO_HIGH):
        return None
    numbers = map(int, re.findall(r"(?<![\w-])\d{3,6}(?![\w-])", rejection.message))
    return max((n for n in numbers if n < sent.cap and n != rejection.status), default=None)
