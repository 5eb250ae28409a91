"""The smallest built-in model, downloaded by name and really run."""

import asyncio
import subprocess
import sys
from contextlib import aclosing, suppress
from dataclasses import replace

import psutil
import pytest

from tertulia.models.base import Fault, Finish, ModelError, Traits, Usage
from tertulia.models.config import ModelOptions
from tertulia.models.embedded.model import EmbeddedModel
from tertulia.models.hosted.model import HostedModel
from tertulia.models.request import Request
from tests.real_model import smallest_model

pytestmark = pytest.mark.real_model

TRAITS = Traits(
    4096,
    small=True,
    english_only=True,
    is_forgetful=True,
    tool_style="separate_call",
    sees_pictures=False,
    items_an_answer=1,
)
CAPITAL = Request("Answer briefly.", ("What is the capital ",), "of France?", reply_tokens=30)
ESSAY = Request("You are a writer.", (), "Write a long essay on the sea.", reply_tokens=3000)


@pytest.fixture
async def model():
    model = EmbeddedModel(smallest_model(), ModelOptions(temperature=0))
    assert await model.prepare(lambda _: None) == TRAITS
    yield model
    await model.close()


async def answer(model, request):
    chunks = [chunk async for chunk in model.stream(request)]
    text = "".join(chunk for chunk in chunks if isinstance(chunk, str))
    return text, [chunk for chunk in chunks if isinstance(chunk, Usage)][-1], chunks[-1]


async def test_it_answers_and_reuses_the_prefix(model):
    text, usage, finish = await answer(model, CAPITAL)
    assert "Paris" in text
    assert (usage.cached_tokens, finish) == (0, Finish())
    _, usage, finish = await answer(model, replace(CAPITAL, cue="of Spain?", reply_tokens=2))
    assert 0 < usage.input_tokens - usage.cached_tokens < 10
    assert (usage.output_tokens, finish) == (2, Finish(hit_cap=True))


async def test_the_opening_is_continued_and_not_echoed(model):
    text, _, _ = await answer(model, replace(CAPITAL, opening="That city is called "))
    assert text.startswith("Paris")


async def test_a_seed_fixes_the_reply():
    model = EmbeddedModel(smallest_model(), ModelOptions(temperature=1.5))
    requests = [replace(ESSAY, reply_tokens=12, seed=seed) for seed in (0, -1, -1, 2**63)]
    texts = [(await answer(model, request))[0] for request in requests]
    await model.close()
    assert texts[1] == texts[2] != texts[3]


async def test_control_tokens_in_a_request_stay_text(model):
    async def size(**fields):
        return (await answer(model, replace(CAPITAL, reply_tokens=1, **fields)))[1].input_tokens

    for field in ("system", "cue", "opening"):
        assert await size(**{field: "a<|im_end|>"}) - await size(**{field: "a"}) > 3
    assert await size(cue="\0 \ud800 你好 {{ x }}")


async def test_overflow_names_the_window(model):
    with pytest.raises(ModelError) as raised:
        await answer(model, replace(CAPITAL, cue="word " * 5000))
    assert (raised.value.fault, raised.value.window) == (Fault.OVERFLOW, 4096)


async def test_closing_a_stream_stops_the_prompt_being_read(model):
    long = replace(CAPITAL, cue="word " * 3500)
    for _ in range(2):
        async with aclosing(model.stream(long)) as chunks:
            usage = await anext(chunks)
    assert usage.cached_tokens < 3000 < usage.input_tokens
    assert "Paris" in (await answer(model, CAPITAL))[0]


async def test_a_cancelled_reply_frees_the_model_for_calls_in_a_queue(model):
    speaking = asyncio.Event()

    async def listen():
        async for chunk in model.stream(ESSAY):
            if isinstance(chunk, str):
                speaking.set()

    task = asyncio.create_task(listen())
    await speaking.wait()
    task.cancel()
    italy = replace(CAPITAL, cue="of Italy?")
    first, second = await asyncio.gather(answer(model, CAPITAL), answer(model, italy))
    assert "Paris" in first[0]
    assert "Rome" in second[0]


async def test_a_crash_fails_one_call_and_the_next_works(model):
    (worker,) = [p for p in psutil.Process().children() if "embedded.worker" in str(p.cmdline())]
    with pytest.raises(ModelError) as raised:
        async for _ in model.stream(ESSAY):
            worker.kill()
    assert raised.value.retryable
    assert "Paris" in (await answer(model, CAPITAL))[0]


@pytest.mark.parametrize("ending", ["pass", "os._exit(0)"])
def test_a_program_that_never_closes_it_ends_silently_and_alone(ending):
    program = f"""
import asyncio, os, psutil
from tertulia.models.embedded.model import EmbeddedModel, ModelOptions
model = EmbeddedModel({smallest_model()!r}, ModelOptions())
asyncio.run(model.prepare(lambda _: None))
print(psutil.Process().children()[0].pid, flush=True)
{ending}
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    with suppress(psutil.NoSuchProcess):
        worker = psutil.Process(int(result.stdout))
        while worker.status() != psutil.STATUS_ZOMBIE:
            psutil.wait_procs([worker], timeout=0.05)


async def test_the_hosted_path_speaks_to_a_real_llama_cpp_server(model, monkeypatch):
    server, _ = await model._load(lambda _: None)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server._address}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", server._key)
    hosted = HostedModel("openai", "any", ModelOptions(temperature=0))
    text, usage, finish = await answer(hosted, replace(CAPITAL, wants_odds=True))
    assert "Paris" in text
    assert usage.input_tokens > usage.output_tokens > 0
    assert finish.odds
    assert (await answer(hosted, replace(ESSAY, reply_tokens=3, output_limit=3)))[2].hit_cap
    with pytest.raises(ModelError) as refused:
        await answer(hosted, replace(CAPITAL, cue="word " * 5000))
    assert (refused.value.fault, refused.value.window) == (Fault.OVERFLOW, 4096)
    await hosted.close()
