"""What servers say of their models, when asked and when they refuse."""

import asyncio
import re
from dataclasses import replace
from pathlib import Path

import pytest
from pydantic_ai.providers import infer_provider_class

from tertulia.models import discovery
from tertulia.models.base import Collector, Fault, ModelError, Usage
from tertulia.models.caller import Caller
from tertulia.models.config import Server
from tertulia.models.hosted import facts
from tertulia.models.request import Form, Request
from tertulia.tools.memory import Memory
from tertulia.tools.toolbox import Toolbox
from tests.provider_server import HANG, Body, Reply, error

REQUEST = Request("Be brief.", ("Mara: Hi.\n",), "Now Zoë.", 1280)
WITH_TOOLS = replace(REQUEST, tools=Toolbox(["date_calc"], Memory()).offer(3, "When?"))
TOO_LARGE = (
    "Request too large for m in organization o on tokens per min (TPM): Limit 30000, "
    "Requested 41000. The input or output tokens must be reduced in order to run successfully."
)


class Verdict(Form):
    score: int


async def said(model, request=REQUEST):
    await Caller.unlogged(print).call(model, request, reply := Collector())
    return reply.text


async def window(model):
    return (await model.prepare(print)).window


def listing(name, **fields):
    return {"data": [{"id": "other", "context_length": 999}, {"id": name, **fields}]}


@pytest.mark.parametrize("name", ["a/b", "a/b:nitro"])
async def test_openrouter_tells_window_price_and_least_effort(server, hosted, name):
    dearer = {"min_prompt_tokens": 200_000, "prompt": "0.000002"}
    server.pages["/v1/models"] = listing(
        "a/b",
        context_length=1_000_000,
        pricing={"prompt": "0.000001", "completion": "0.000004", "overrides": [dearer]},
        reasoning={"mandatory": True, "supported_efforts": ["high", "low"]},
    )
    await said(model := hosted(f"openrouter:{name}"))
    assert (await window(model), len(server.lookups)) == (1_000_000, 1)
    assert [model.cost(Usage(n, 1000)) for n in (1000, 300_000)] == pytest.approx([0.005, 0.604])
    assert server.requests[0].body["reasoning"] == {"effort": "low"}


async def test_a_router_has_no_price_and_a_route_has_its_models(server, hosted):
    server.pages["/v1/models"] = listing("a/auto", pricing={"prompt": "-1", "completion": "-1"})
    await window(model := hosted("openrouter:a/auto"))
    assert model.cost(Usage(1, 1)) is None
    assert hosted("openrouter:openai/gpt-4o:nitro").cost(Usage(1000, 1000)) == 0.0125


@pytest.mark.parametrize(
    "pages",
    [
        {"/v1/models": listing("m", max_model_len=8192)},
        {
            "/v1/models": listing("m", meta={"n_ctx_train": 131_072}),
            "/props": {"default_generation_settings": {"n_ctx": 8192}},
        },
        {"/api/v0/models": listing("m", max_context_length=131_072, loaded_context_length=8192)},
    ],
)
async def test_a_users_server_tells_its_window(server, hosted, pages):
    server.pages = pages
    assert await window(hosted("mine:m", Server(server.url))) == 8192
    assert await window(hosted(window=5000)) == 5000


@pytest.mark.parametrize("spec", ["openai:m", "openrouter:m", "ollama:m"])
async def test_no_answer_to_a_question_fails_the_call(server, hosted, monkeypatch, spec):
    monkeypatch.setattr(facts, "SECONDS", 0.1)
    odd = {"data": [3], "parameters": 3, "models": None}
    for page in (Reply([HANG]), Body(200, "<p>"), Body(307, "", {"location": "/away"}), odd):
        server.pages = dict.fromkeys(("/v1/models", "/api/show", "/api/ps"), page)
        assert await said(hosted(spec)) == "Fine."
    assert "/away" not in [seen.path for seen in server.lookups]


@pytest.mark.parametrize(
    ("name", "shown", "tokens"),
    [
        ("m:cloud", {}, 131_072),
        ("m", {"remote_host": "https://ollama.com:443"}, 131_072),
        ("m", {"parameters": "num_ctx   16384"}, 16_384),
        ("m", {}, 8192),
        ("idle", {}, 4096),
    ],
)
async def test_ollama_tells_the_window_in_use(server, hosted, name, shown, tokens):
    server.pages["/api/show"] = {"model_info": {"llama.context_length": 131_072}, **shown}
    server.pages["/api/ps"] = {"models": [{"name": "m:latest", "context_length": 8192}]}
    model = hosted(f"ollama:{name}")
    assert await window(model) == tokens
    assert model.cost(Usage(1, 1)) == (None if tokens == 131_072 else 0)


async def test_ollama_is_asked_again_once_the_model_is_loaded(server, hosted):
    await said(model := hosted("ollama:m"))
    server.pages["/api/ps"] = {"models": [{"name": "m:latest", "context_length": 32_768}]}
    assert await window(model) == 32_768


@pytest.mark.parametrize(("own", "sent"), [(None, 0.6), (0.1, 0.1)])
async def test_ollama_gets_its_modelfiles_sampling_and_room_to_think(server, hosted, own, sent):
    parameters = 'stop    "<x>"\ntemperature    0.6\ntop_p    0.95'
    server.pages["/api/show"] = {"parameters": parameters, "capabilities": ["thinking"]}
    model = hosted("ollama:m", temperature=own)
    assert await window(model) == 3072
    await said(model, replace(REQUEST, cue="word " * 1700))
    body = server.requests[0].body
    assert (body["temperature"], body["top_p"], body["max_tokens"]) == (sent, 0.95, 1280 + 1024)


async def test_a_refused_effort_gives_way_to_the_next_lowest(server, hosted):
    refusal = error(400, "Reasoning is mandatory for this endpoint and cannot be disabled.")
    server.respond = lambda seen: refusal if "none" in str(seen.body["reasoning"]) else "Yes."
    model = hosted("openrouter:a/b")
    await asyncio.gather(said(model), said(model), said(model))
    assert {seen.body["reasoning"]["effort"] for seen in server.requests} == {"none", "minimal"}


async def test_the_cap_is_lowered_to_what_the_credit_covers(server, hosted):
    words = "This request requires more credits. You requested up to 5376, but can only afford {}."
    server.script(error(402, words.format(3000)), "Yes.", error(402, words.format(20)))
    model = hosted("openrouter:a/b")
    assert await said(model) == "Yes."
    assert server.requests[1].body["max_tokens"] == 3000
    with pytest.raises(ModelError, match="too little credit"):
        await said(model)


async def test_a_model_that_may_not_stream_answers_whole(server, hosted):
    function = {"name": "date_calc", "arguments": '{"dates": "2024-03-01"}'}
    call = {"tool_calls": [{"id": "a", "type": "function", "function": function}]}
    usage = {"prompt_tokens": 9, "completion_tokens": 4}
    server.script(
        error(400, "Your organization must be verified to stream this model.", param="stream"),
        *(
            Body(200, {"choices": [{"message": message}], "usage": usage})
            for message in (call, {"content": "A Friday."})
        ),
    )
    await (caller := Caller.unlogged(print)).call(hosted(), WITH_TOOLS, reply := Collector())
    assert (reply.text, caller.last_call.output_tokens) == ("A Friday.", 4)
    assert [seen.body["stream"] for seen in server.requests] == [True, False, False]


async def test_a_model_of_the_responses_api_is_not_called_retired(server, hosted):
    words = "This model is only supported in v1/responses and not in v1/chat/completions."
    server.script(error(404, words, param="model"))
    with pytest.raises(ModelError, match="only through the Responses API"):
        await said(hosted(), WITH_TOOLS)


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Function calling with a response mime type: 'application/json' is unsupported"),
        error(500, "Cannot specify grammar with tools"),
        error(
            400, "You can only either use constraints for structured outputs or tools, not both."
        ),
        error(400, "No."),
    ],
)
async def test_a_refused_pair_costs_neither_tools_nor_schema_alone(server, hosted, refusal):
    pair, model = {"tools", "response_format"}, hosted()
    server.respond = lambda seen: refusal if pair <= set(seen.body) else "Yes."
    both = replace(WITH_TOOLS, output=Verdict)
    for request in (both, both, WITH_TOOLS, replace(REQUEST, output=Verdict)):
        assert await said(model, request) == "Yes."
    sent = [pair & set(seen.body) for seen in server.requests]
    assert sent == [pair, {"tools"}, {"tools"}, {"tools"}, {"response_format"}]


@pytest.mark.parametrize("status", [413, 429])
async def test_a_limit_on_tokens_a_minute_is_no_window(server, hosted, status):
    server.script(error(status, TOO_LARGE, code="rate_limit_exceeded"))
    with pytest.raises(ModelError, match="30,000 tokens a minute") as caught:
        await said(model := hosted())
    assert (caught.value.fault, await window(model)) == (Fault.RATE_LIMIT, 32_768)


@pytest.mark.parametrize(
    ("spec", "refusal", "is_kept"),
    [
        ("openai:m", error(429, TOO_LARGE), False),
        ("openai:gpt-4o", error(413, "Too big."), False),
        ("openai:m", error(413, "Too big."), True),
        ("openai:gpt-4o", error(400, "The maximum context length is 4096 tokens."), True),
    ],
)
async def test_a_rooms_guess_ends_with_better_knowledge(
    server, home, cast_file, spec, refusal, is_kept
):
    room = await home.enter(None, cast_file, model=spec)
    is_long = lambda seen: len(seen.user) > 20_000  # noqa: E731
    server.respond = lambda seen: refusal if is_long(seen) else "Rent it."
    paste = "@Anna " + " ".join(f"Item {n} is due." for n in range(2000))
    assert (await room.send(paste)).replies
    assert (spec in room.state.windows) == is_kept
    server.respond = lambda seen: "Buy the oven."
    home.models.set_options(spec, window=128_000)
    await room.send(paste)
    assert server.requests[-1].user.count("is due") >= 2000


def test_no_doc_or_page_names_a_deprecated_model():
    root = Path(__file__).parents[3]
    files = [root / "README.md", *(root / "docs").rglob("*.md")]
    files += (f for kind in ("py", "js", "toml", "po") for f in (root / "src").rglob(f"*.{kind}"))
    text = "\n".join(file.read_text("utf-8") for file in files)
    named = set(re.findall(r"\b(openai|anthropic):([a-z][\w.-]*\w)", text))
    assert named
    named |= {each for each in discovery._WITH_A_KEY.items() if each[0] in ("openai", "anthropic")}
    for vendor, name in named:
        profile = infer_provider_class(vendor).model_profile(name)
        assert not (profile or {}).get("deprecation"), name
