"""What is logged against what a provider bills, and what lowers the bill."""

from dataclasses import replace

import pytest

from tertulia.models import caller as calling
from tertulia.models.base import Collector, ModelError, Usage
from tertulia.models.caller import Caller, OverBudget
from tertulia.models.request import Request
from tests.provider_server import HANG, Reply

REQUEST = Request("Be brief.", ("Mara: Hi.\n", "Tom: Well?\n"), "Now Zoë.", 300)
PRICES = {"input_price": 1, "output_price": 10}
THOUGHT = {"choices": [{"delta": {"reasoning": "Hm."}}]}


class Impatient(Collector):
    async def hear(self, text):
        return not await super().hear(text)


def with_budget(dollars):
    return Caller(lambda event: None, lambda signal: None, dollars)


async def test_hidden_thinking_in_replies_cut_short_stays_within_the_budget(server, hosted):
    billed = []

    def respond(seen):
        written = min(620, seen.body["max_tokens"])
        billed.append((20 + written * 10) / 1e6)
        return Reply(["One.", " Two."], usage=(20, written))

    server.respond, model, caller = respond, hosted(**PRICES), with_budget(0.03)
    for _ in range(5):
        await caller.call(model, REQUEST, heard := Impatient())
        assert heard.text == "One."
    with pytest.raises(OverBudget):
        await caller.call(model, REQUEST, Impatient())
    assert caller.spent == pytest.approx(sum(billed))
    assert 0.029 < sum(billed) <= 0.03


@pytest.mark.parametrize(
    "reply", [Reply(["One.", HANG]), Reply("One.", finish=None), Reply("One.", usage=None)]
)
async def test_a_budget_pays_the_worst_case_for_no_usage(server, hosted, monkeypatch, reply):
    monkeypatch.setattr(calling, "_SHARE_TO_READ_ON", 1e-4)
    server.script(reply)
    await (caller := with_budget(1)).call(hosted(**PRICES), REQUEST, Impatient())
    worst = (REQUEST.prompt_tokens + server.requests[0].body["max_tokens"] * 10) / 1e6
    assert (caller.spent, caller.last_call.estimated) == (pytest.approx(worst), True)


@pytest.mark.parametrize("end", [[], [{"error": {"code": 502, "message": "Lost."}}]])
async def test_a_call_that_breaks_while_thinking_is_paid_for(server, hosted, end):
    server.respond = lambda seen: Reply([THOUGHT, *end], finish=None)
    with pytest.raises((OverBudget, ModelError)):
        await (caller := with_budget(0.05)).call(hosted(**PRICES), REQUEST, Collector())
    assert len(caller.calls) == len(server.requests)
    assert 0.04 < caller.spent <= 0.05


@pytest.mark.parametrize(("spec", "cost"), [("openrouter:a/b", 0.0123), ("openai:m", 0.00006)])
async def test_openrouters_own_cost_counts_and_raises_later_estimates(server, hosted, spec, cost):
    server.script(Reply(cost=0.0123))
    await (caller := with_budget(None)).call(model := hosted(spec, **PRICES), REQUEST, Collector())
    assert (caller.spent, model.cost(Usage(10, 5))) == pytest.approx((cost, cost))


@pytest.mark.parametrize(
    ("spec", "mark", "marked"),
    [
        ("openai:gpt-5.6-sol", "prompt_cache_breakpoint", [True, True, False]),
        ("openrouter:openai/gpt-5.6-sol", "prompt_cache_breakpoint", [True, True, False]),
        ("openrouter:anthropic/claude-sonnet-5", "cache_control", [False, True, False]),
    ],
)
async def test_the_shared_start_is_marked_for_the_cache(server, hosted, spec, mark, marked):
    model = hosted(spec)
    for shared in (REQUEST.shared, ("A line.\n",) * 50, ()):
        await with_budget(None).call(model, replace(REQUEST, shared=shared), Collector())
    short, long, _ = (seen.body["messages"][-1]["content"] for seen in server.requests)
    assert [mark in block for block in short] == marked
    assert [mark in block for block in long[-3:]] == marked
    assert server.requests[0].user == REQUEST.user


@pytest.mark.parametrize("spec", ["openai:gpt-5.5", "openrouter:google/gemini-2.5-flash"])
async def test_a_model_that_caches_by_itself_gets_no_mark(server, hosted, spec):
    await with_budget(None).call(hosted(spec), REQUEST, Collector())
    assert server.requests[0].body["messages"][-1]["content"] == REQUEST.user
