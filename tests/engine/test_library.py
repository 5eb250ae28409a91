"""The library, as a program uses it."""

import asyncio
import json
from contextlib import aclosing

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from tertulia import InputError, Message, OwnModel, Producer, Slot, Tertulia, wait


async def in_pieces(system, user):
    for word in ("Rent ", "it ", "for ", "now. "):
        yield word


async def at_once(system, user):
    return "Rent it for now."


def house(reply=at_once, **more):
    return Tertulia(in_memory=True, models=[OwnModel("m", reply)], **more)


@pytest.mark.parametrize("reply", [in_pieces, at_once, lambda *_: "Rent it for now."])
async def test_any_kind_of_function_is_a_model_and_nothing_is_stored(reply, cast_file, tmp_path):
    async with house(reply) as home:
        room = await home.room(cast=cast_file, model="own:m")
        events = [event async for event in room.stream("@Anna rent or buy?")]
    assert (events[-1].kind, events[-1].author) == ("reply", "Anna")
    assert room.messages[-1] == Message("Anna", "Rent it for now.")
    assert not (tmp_path / "home").exists()


async def test_failures_name_their_cause():
    async with house(lambda *_: 1 / 0) as home:
        turn = await (await home.room(model="own:m")).ask("Well?")
        assert (turn.status, "ZeroDivisionError" in turn.why) == ("failed", True)
        with pytest.raises(InputError, match="“colour” is not a setting"):
            await home.room(colour="red")
        for setting in ({"producer": "wise"}, {"budget": "5"}):
            with pytest.raises(InputError, match="The setting"):
                await home.room(**setting)
    async with house(producer=lambda scene: [Slot("Nobody")]) as home:
        assert "Nobody" in (await (await home.room(model="own:m")).ask("Well?")).why


async def test_closing_a_stream_stops_its_turn():
    began, ended = asyncio.Event(), asyncio.Event()

    async def slow(system, user):
        try:
            began.set()
            await asyncio.Event().wait()
        finally:
            ended.set()

    async with house(slow) as home:
        async with aclosing((await home.room(model="own:m")).stream("Well?")) as events:
            await anext(events)
            await began.wait()
        assert ended.is_set()


async def test_wait_works_inside_a_running_loop():
    home = house()
    assert wait(wait(home.room(model="own:m")).ask("Well?")).status == "answered"
    wait(home.close())


async def test_the_producer_alone_honours_a_name_and_then_moves_on():
    producer = Producer({"Ann": "Rents.", "Bo": "Loans.", "Cy": "Repairs."}, reader="rules")
    asked = Message("Sam", "Bo, what rate would I get?", "human")
    assert [slot.persona for slot in await producer.stage([asked])] == ["Bo"]
    assert (await producer.stage([asked, Message("Bo", "Five percent.")]))[0].persona != "Bo"


@pytest.mark.parametrize("with_content", [False, True])
async def test_a_turn_holds_its_calls_and_no_content_unless_asked(monkeypatch, with_content):
    provider, kept = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(kept))
    monkeypatch.setattr(trace, "get_tracer", provider.get_tracer)
    monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", str(with_content))
    async with house() as home:
        await (await home.room(model="own:m")).ask("Shall I keep ferrets?")
    call, *_, turn = kept.get_finished_spans()
    assert (call.name, turn.name) == ("chat m", "invoke_workflow panel")
    assert call.parent.span_id == turn.context.span_id
    assert call.attributes["gen_ai.usage.input_tokens"] > 0
    assert ("ferrets" in json.dumps([dict(call.attributes), dict(turn.attributes)])) is with_content
