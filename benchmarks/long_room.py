"""What a turn costs at turn 100 and at turn 10,000 of one room, with `rules` and a scripted model.

.venv/bin/python -m benchmarks.long_room [TURNS]
"""

import asyncio
import sys
import tempfile
import time
import tracemalloc
from itertools import cycle
from statistics import mean

import psutil

from benchmarks.peers import MESSAGES
from benchmarks.runs import print_table
from benchmarks.scripted_server import prose
from tertulia import OwnModel, Tertulia

SAMPLE = 60


async def main(folder, last):
    columns, messages, played = {}, cycle(MESSAGES), 0
    async with Tertulia(folder, models=[OwnModel("m", lambda *_: prose(250))]) as home:
        room = await home.room(model="own:m", producer="rules", seed=1)

        async def turn():
            began = time.process_time()
            assert (await room.send(next(messages))).status == "answered"
            return time.process_time() - began

        for mark in (100, last):
            for _ in range(mark - played):
                await turn()
            seconds, peaks = [await turn() for _ in range(SAMPLE)], []
            for _ in range(SAMPLE):
                tracemalloc.start()
                await turn()
                peaks.append(tracemalloc.get_traced_memory()[1])
                tracemalloc.stop()
            played = mark + 2 * SAMPLE
            columns[f"Turn {mark:,}"] = {
                "CPU a turn (ms)": f"{1000 * mean(seconds):.1f}",
                "Memory that a turn takes (kB)": f"{mean(peaks) / 1000:.0f}",
                "The whole process (MB)": f"{psutil.Process().memory_info().rss / 1e6:.0f}",
            }
    print_table(columns)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(scratch, int(sys.argv[1]) if sys.argv[1:] else 10_000))
