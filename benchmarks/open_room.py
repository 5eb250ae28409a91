"""How long the server takes to give a page its first view of a short room and of a long one.

    .venv/bin/python -m benchmarks.open_room

Cold is a room that the server has yet to read from disk; warm is one that it holds in memory.
"""

import asyncio
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx2

from tertulia.engine.home import Home
from tertulia.engine.live.live_home import LiveHome
from tertulia.interfaces.cli.main import collect_garbage_less
from tertulia.interfaces.web.access import Site
from tertulia.interfaces.web.credentials import Credentials
from tertulia.interfaces.web.server import Server, listen
from tertulia.room import events
from tertulia.room.staging import Slot, Staging

SIZES = (50, 5000)
RUNS = 15
TOKEN = "benchmark"
TEXT = "Charge **more** before you raise, and count the months of cash that it buys you. " * 3


async def fill(home, messages):
    """Turns of one question and four replies, with all that a real turn logs."""
    room = await home.enter(producer="rules")
    cards = [persona.card for persona in room.state.cast.personas[:4]]
    staging = Staging(tuple(Slot(card.id, "M", "add", 2, 4) for card in cards), "A benchmark.")
    log = []
    for turn in range(messages // 5):
        log.append(events.HumanSpoke("h", "User", f"{room.name} {turn}: {TEXT}"))
        log.append(events.TurnOpened(room.state.seq + len(log), "rules", turn, staging))
        for card in cards:
            log.append(events.CallMade("openai:m", card.id, 900, 60, 800, 0.001, estimated=False))
            log.append(events.PersonaSpoke(card.id, card.name, f"{card.name} {turn}: {TEXT}"))
        log.append(events.TurnClosed("answered"))
    await room.log(*log)
    return room.id


async def milliseconds(client, room):
    start = time.perf_counter()
    (await client.get(f"/api/rooms/{room}")).raise_for_status()
    return (time.perf_counter() - start) * 1000


async def cold_and_warm(home, room):
    # The lobby is not entered, so it reads no room ahead.
    server = Server(Site(LiveHome(home), Credentials(TOKEN, home.path)))
    with listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        serving = asyncio.create_task(server.serve([listener]))
        headers = {"Authorization": f"Bearer {TOKEN}"}
        async with httpx2.AsyncClient(base_url=url, headers=headers, trust_env=False) as client:
            await client.get("/api/me")
            times = await milliseconds(client, room), await milliseconds(client, room)
        server.should_exit = True
        await serving
    return times


async def main():
    with tempfile.TemporaryDirectory() as folder:
        async with Home(Path(folder)) as home:
            rooms = {size: await fill(home, size) for size in SIZES}
            runs = {size: [] for size in SIZES}
            for _ in range(RUNS):
                for size, room in rooms.items():
                    runs[size].append(await cold_and_warm(home, room))
    for size, times in runs.items():
        cold, warm = map(median, zip(*times, strict=True))
        print(f"{size:>5} messages: cold {cold:6.1f} ms, warm {warm:5.1f} ms (medians of {RUNS})")


if __name__ == "__main__":
    collect_garbage_less()
    asyncio.run(main())
