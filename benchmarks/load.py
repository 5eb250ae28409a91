"""One process, 200 rooms that each get a message every 20 seconds, and 1,000 open streams.

.venv/bin/python -m benchmarks.load
"""

import asyncio
import json
import random
import tempfile
from statistics import quantiles
from time import monotonic

import psutil

from benchmarks.scripted_server import scripted_server
from benchmarks.servers import TOKEN, Server

ROOMS, VIEWERS, MESSAGES, PAUSE, LATENCY = 200, 5, 3, 20, 0.3


async def watch(server, room, news):
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port, limit=2**22)
    request = f"GET /api/rooms/{room}/events HTTP/1.1\r\nHost: localhost\r\n"
    writer.write(f"{request}Authorization: Bearer {TOKEN}\r\n\r\n".encode())
    try:
        while line := await reader.readline():
            if news is not None and line.startswith(b'data: {"'):
                news.put_nowait((monotonic(), json.loads(line[6:])))
        raise ConnectionError("A stream was closed.")
    finally:
        writer.close()


async def talk(server, room, news, rng, delays):
    for number in range(MESSAGES):
        await asyncio.sleep(wait := rng.uniform(0, PAUSE))
        asked, first, outcome = monotonic(), None, None
        text = f"Should we open shop {number} in {room[:6]}?"
        (
            await server.client.post(f"/rooms/{room}/messages", json={"text": text})
        ).raise_for_status()
        while not outcome:
            seen, update = await news.get()
            spoken = [item for item in update["items"] if item.get("role") == "persona"]
            if spoken or any(draft["text"] for draft in update["live"]["drafts"]):
                first = first or seen
            outcome = next((item for item in update["items"] if item["kind"] == "outcome"), None)
        assert outcome["status"] == "answered", outcome
        delays.append(first - asked - LATENCY)
        await asyncio.sleep(PAUSE - wait - (monotonic() - asked))


async def main(home, provider):
    server, rng, delays = Server(home, provider), random.Random(0), []
    await server.start()
    try:
        rooms = {await server.new_room(): asyncio.Queue() for _ in range(ROOMS)}
        # The first call loads the provider's library.
        await server.client.post(f"/rooms/{await server.new_room()}/messages", json={"text": "Hi"})
        async with asyncio.TaskGroup() as group:
            viewers = [
                group.create_task(watch(server, room, None if n else news))
                for room, news in rooms.items()
                for n in range(VIEWERS)
            ]
            await asyncio.sleep(8)
            (process := psutil.Process(server.process.pid)).cpu_percent()
            await asyncio.gather(*(talk(server, *room, rng, delays) for room in rooms.items()))
            load, memory = process.cpu_percent(), process.memory_info().rss / 1e6
            for viewer in viewers:
                viewer.cancel()
    finally:
        server.kill()
    cuts = quantiles(delays, n=100)
    print(
        f"{len(delays)} turns, no errors. Added delay: p50 {cuts[49]:.3f} s, p99 {cuts[98]:.3f} s."
    )
    print(f"The server used {load:.0f}% of a core, and {memory:.0f} MB.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, scripted_server() as url:
        asyncio.run(main(folder, url))
