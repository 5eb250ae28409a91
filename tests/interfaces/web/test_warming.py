"""The embedded model reads ahead while someone types."""

import asyncio
import threading

import pytest

from tertulia.models.base import Finish
from tests.interfaces.web.serving import GatedModel, until
from tests.scripted import HANG


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr("tertulia.models.registry.is_downloaded", lambda name: name == "here")
    return GatedModel("local:here", small=True, window=4096)


@pytest.mark.parametrize("earlier", [0, 2, 12])
def test_what_is_read_ahead_is_how_the_next_prompt_starts(owner, model, earlier):
    owner.do("POST", "/files?name=lease.txt", content=b"The rent is 900.")
    for number in range(earlier):
        owner.ask(f"@Anna about flat {number}: {'the roof leaks and ' * 60}")
    before, spent = len(model.requests), owner.look()["room"]["spending"]
    for _ in range(3):
        owner.do("POST", "/typing")
    ahead = until(lambda: model.requests[before:])[0]
    assert (owner.look()["room"]["spending"], len(model.requests)) == (spent, before + 1)
    owner.ask("@Will what about flat 0 and its roof?")
    real = model.requests[before + 1]
    assert "The rent is 900." in ahead.user
    assert (ahead.system, real.user[: len(ahead.user)]) == (real.system, ahead.user)


def test_a_turn_in_any_room_cancels_it_and_keeps_it_off(owner, new_room, model):
    model.script([HANG], [gate := threading.Event(), "Fine.", Finish()])
    owner.do("POST", "/typing")
    until(lambda: model.requests)
    (other := new_room()).say("@Anna what now?")
    until(lambda: model.cancelled == 1 and len(model.requests) == 2)
    owner.do("POST", "/typing")
    gate.set()
    assert other.settled()["items"][-1]["status"] == "answered"
    assert len(model.requests) == 2


def test_a_turn_does_not_throw_away_a_load_that_has_begun(owner, model):
    loads, gate = [], threading.Event()

    async def prepare(progress):
        loads.append("begun")
        await asyncio.to_thread(gate.wait)
        loads.append("ended")
        return model.traits

    model.prepare = prepare
    try:
        owner.do("POST", "/typing")
        until(lambda: loads)
        owner.say("@Anna what now?")
        until(lambda: len(loads) == 2)
    finally:
        gate.set()
    owner.settled()
    until(lambda: loads.count("begun") == loads.count("ended"))


@pytest.mark.parametrize("spec", ["openai:scripted", "local:not-downloaded"])
def test_it_spends_no_money_and_downloads_nothing(served, new_room, spec):
    served.home.models.add(other := GatedModel(spec))
    (seat := new_room(model=spec)).do("POST", "/typing")
    seat.ask("@Anna what now?")
    assert other.speakers() == ["Anna"]
