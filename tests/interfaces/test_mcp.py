"""The official MCP client, against the real server."""

import asyncio
import os
import sys
import threading

from mcp import Client, StdioServerParameters

from tertulia import Tertulia
from tertulia.interfaces.mcp import server
from tests.founders import honest


async def test_the_command_serves_every_tool_on_stdio(provider, cast_file):
    provider.respond = lambda seen: honest(seen.user)
    async with Tertulia() as home:
        await home.room("r", cast=cast_file, producer="rules")
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "tertulia", "mcp"], env=dict(os.environ)
    )
    news = []

    async def note(done, total, message):
        news.append(message)

    async with Client(command) as client:

        async def result(tool, **given):
            answer = (
                await client.call_tool(tool, given, progress_callback=note)
            ).structured_content
            while answer["status"] == "running":
                answer = (
                    await client.call_tool("get_result", {"id": answer["id"]})
                ).structured_content
            return answer["result"]

        assert len((await client.list_tools()).tools) == 7
        assert (await result("ask_panel", question="@Anna rent?", room="r"))["replies"]
        assert (await result("convene_council", question="Rent?", room="r"))["winner"]
        assert (
            "Move?" in (await result("hold_meeting", topic="Move?", room="r", turns=2))["document"]
        )
        assert (await result("hold_meeting", topic="Move?", room="r"))["turns"] == 2
        assert "Anna handed in its proposal." in news
        refused = await client.call_tool("ask_panel", {"question": "Hi", "cast": "nobody"})
        assert refused.is_error
        assert "nobody" in refused.content[0].text


async def test_a_long_run_gives_an_id(provider, monkeypatch):
    monkeypatch.setattr(server, "PATIENCE_SECONDS", 0.2)
    gate = threading.Event()
    provider.respond = lambda seen: gate.wait(60) and honest(seen.user)
    async with Client(server.create_server()) as client:

        async def call(tool, **given):
            return (await client.call_tool(tool, given)).structured_content

        first, second = [await call("convene_council", question=each) for each in ("A?", "B?")]
        assert first["status"] == "running"
        assert (await call("convene_council", question="A?"))["id"] == first["id"]
        assert (await call("stop_run", id=second["id"]))["status"] == "stopped"
        gate.set()
        async with asyncio.timeout(60):
            while (first := await call("get_result", id=first["id"]))["status"] == "running":
                pass
        assert first["result"]["winner"]
        assert await call("convene_council", question="A?") == first
        review = await call("review_transcript", transcript="Ann: Hi.\nBo: Hello.\nAnn: Well?")
        while review["status"] == "running":
            review = await call("get_result", id=review["id"])
        assert len(review["result"]["messages"]) == 3
        assert (await client.call_tool("get_result", {"id": "none"})).is_error
