"""Describes a model call as the attributes of a tracing span."""

import json

from tertulia.models.base import Usage
from tertulia.models.request import Request
from tertulia.tracing import Attributes, captures_content

_PROVIDERS = {"gemini": "gcp.gemini", "local": "llama.cpp"}


def before_call(spec: str, request: Request) -> Attributes:
    provider, _, name = spec.partition(":")
    return {
        "gen_ai.provider.name": _PROVIDERS.get(provider, provider),
        "gen_ai.request.model": name,
        "gen_ai.request.max_tokens": request.reply_tokens,
    }


def after_call(call: Usage, request: Request, reply: str, reason: str) -> Attributes:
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
