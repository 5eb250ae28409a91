"""The limit on calls at once."""

import asyncio

import pytest

from tertulia.errors import InputError
from tertulia.models import call_limiter
from tertulia.models.base import ModelError


async def test_rooms_take_turns_a_leaver_loses_no_place_and_overload_is_refused(monkeypatch):
    monkeypatch.setattr(call_limiter, "MOST_WAITING", 6)
    gate, order = call_limiter.CallLimiter(1), []

    async def call(room):
        call_limiter.queue_key.set(room)
        async with gate.passage():
            order.append(room)

    async with gate.passage():
        tasks = [asyncio.create_task(call(room)) for room in "aaaxbc"]
        await asyncio.sleep(0)
        with pytest.raises(ModelError, match="Too many calls"):
            await call("d")
        tasks[3].cancel()
    await asyncio.wait(tasks)
    await call("e")
    assert "".join(order) == "abcaae"


def test_the_limit_is_read_for_each_provider(monkeypatch):
    monkeypatch.setenv("TERTULIA_CONCURRENCY", "32, ollama=2")
    assert [call_limiter.limit_for(each) for each in ("openai", "ollama")] == [32, 2]
    monkeypatch.setenv("TERTULIA_CONCURRENCY", "0")
    with pytest.raises(InputError):
        call_limiter.limit_for("openai")
