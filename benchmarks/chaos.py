"""Three servers are killed and frozen at random while rooms talk, and the database restarts once.

.venv/bin/python -m benchmarks.chaos postgres|sqlite [FAULTS] [apart]

With `apart` each fault is over before the next, so the longest stall is the longest takeover.
On SQLite there are only kills, as a frozen process keeps its file locks.
"""

import asyncio
import random
import signal
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import count, pairwise
from pathlib import Path

import httpx2

from benchmarks.runs import print_table
from benchmarks.scripted_server import scripted_server
from benchmarks.servers import Server
from tertulia.room import events
from tertulia.room.state import RoomState
from tertulia.store.store import Store
from tests.postgres import Postgres

ROOMS = 6


async def talk(servers, room, rng, acknowledged):
    for number in count():
        text = f"Should we open shop number {number}?"
        message, server = {"text": text, "nonce": f"n{number}"}, rng.choice(servers)
        with suppress(httpx2.TransportError):
            if (
                await server.client.post(f"/rooms/{room}/messages", json=message, timeout=3)
            ).is_success:
                acknowledged.append((room, text))
        await asyncio.sleep(rng.uniform(0.5, 3))


async def harm(servers, postgres, faults, rng, apart):
    """Two at a time, so that one is always up."""
    well, numbers = list(servers), iter(range(faults))

    async def strike():
        for number in numbers:
            await asyncio.sleep(rng.uniform(0, 1) + 6 * apart)
            well.remove(server := rng.choice(well))
            if postgres and number == faults // 2:
                await asyncio.to_thread(postgres.control, "restart", "-m", "immediate")
            if postgres and rng.random() < 0.5:
                server.process.send_signal(signal.SIGSTOP)
                await asyncio.sleep(12 if apart else rng.uniform(1, 8))
                server.process.send_signal(signal.SIGCONT)
            else:
                server.kill()
                await server.start()
            well.append(server)

    await asyncio.gather(*(strike() for _ in range(2 - apart)))


def audit(logs, acknowledged):
    figures, stalls = Counter(Acknowledged=len(acknowledged)), []
    for room, log in logs.items():
        state, running = RoomState(log), RoomState()
        said = Counter(line.text for turn in state.turns for line in turn.messages)
        figures["Lost"] += sum(text not in said for at, text in acknowledged if at == room)
        figures["Answered twice"] += sum(times > 1 for times in said.values())
        for turn in state.turns:
            figures["Answered twice"] += len(turn.replies) - len({r.author for r in turn.replies})
            figures["Not answered"] += turn.status != "answered"
        figures["Left open"] += state.unanswered is not None
        moved = None
        for entry, following in pairwise(log):
            running.apply(entry)
            if moved is None or not isinstance(entry.event, events.HumanSpoke):
                moved = entry.time if running.unanswered else None
            if moved and not isinstance(following.event, events.HumanSpoke):
                stalls.append(following.time - moved)
    over = sum(each > 10 for each in stalls)
    return {**figures, "Longest stall (s)": f"{max(stalls):.1f}", "Stalls over 10 s": over}


async def main(home, provider, postgres, faults, apart):
    url, rng, acknowledged = postgres.new_database() if postgres else "", random.Random(0), []
    servers = [Server(home, provider, url) for _ in range(3)]
    await asyncio.gather(*(server.start() for server in servers))
    try:
        rooms = [await servers[0].new_room() for _ in range(ROOMS)]
        talking = [asyncio.create_task(talk(servers, room, rng, acknowledged)) for room in rooms]
        await harm(servers, postgres, faults, rng, apart)
        for task in talking:
            task.cancel()
        await asyncio.sleep(15)
    finally:
        for server in servers:
            server.kill()
    store = Store(home, url)
    logs = {room: await store.append(room, (), after=0) for room in rooms}
    await store.close()
    print_table({f"{faults} faults": audit(logs, acknowledged)})


if __name__ == "__main__":
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        database = stack.enter_context(Postgres()) if sys.argv[1] == "postgres" else None
        number = int(sys.argv[2]) if sys.argv[2:] else 200
        provider = stack.enter_context(scripted_server())
        asyncio.run(main(folder, provider, database, number, "apart" in sys.argv))
