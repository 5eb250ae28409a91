"""A keyless first run: the answers, the wait for the first word, and the memory.

    .venv/bin/python -m benchmarks.first_run ARM --model SPEC

Thirty first messages each start the model anew, and then one room has thirty turns. It resumes,
but for that room. `benchmarks.one_assistant judge ARM OTHER` compares two arms' answers.
"""

import argparse
import asyncio
import json
import time
import zlib
from pathlib import Path
from statistics import median

import psutil

from benchmarks.one_assistant import ROWS, Results
from tertulia.engine.home import Home
from tertulia.evaluation.ab.assistant import as_read
from tertulia.room.signals import Draft
from tertulia.text.language import Language, language_of
from tertulia.text.length import word_count

COUNT = 30


async def timed(room, message):
    start, waits = time.monotonic(), []

    def show(signal):
        if isinstance(signal, Draft) and signal.text and not waits:
            waits.append(time.monotonic() - start)

    turn = await room.send(message, show=show)
    me = psutil.Process()
    memory = [each.memory_info().rss for each in (me, *me.children(True))]
    said, seconds = as_read(turn), time.monotonic() - start
    return {
        "text": "\n\n".join(f"{each.author}: {each.text}" for each in said),
        "words": sum(word_count(each.text) for each in said),
        "wait": waits[0] if waits else seconds,
        "seconds": seconds,
        "gigabytes": sum(memory) / 1e9,
        "report": room.report(turn),
    }


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("arm")
    parser.add_argument("--model", required=True)
    parser.add_argument("--results", type=Path, default=Path(__file__).with_name("results"))
    options = parser.parse_args()
    results = Results(options.results / "one_assistant")
    cases = [json.loads(line) for line in ROWS.read_text("utf-8").splitlines()]
    talks = [case for case in cases if case["kind"] == "conversation"]
    firsts = [case for case in cases if case["kind"] not in ("conversation", "plan")]
    firsts = [case for case in firsts if language_of(case["messages"][0]) is Language.ENGLISH]

    async def first(case):
        async with Home(in_memory=True) as home:
            seed = zlib.crc32(case["id"].encode()) >> 1
            room = await home.enter(None, case["cast"], model=options.model, seed=seed)
            return [await timed(room, case["messages"][0])]

    async def talk(_):
        async with Home(in_memory=True) as home:
            room = await home.enter(model=options.model, seed=1)
            messages = [message for case in talks for message in case["messages"]]
            english = [each for each in messages if language_of(each) is Language.ENGLISH]
            return [await timed(room, message) for message in english[:COUNT]]

    for at in range(COUNT):
        await results.fill(options.arm, [firsts[at * len(firsts) // COUNT]], first)
    await results.fill(f"{options.arm}_talk", [{"id": "talk"}], talk)
    for name in (options.arm, f"{options.arm}_talk"):
        turns = [turn for each in results.read(name).values() for turn in each]
        for key in ("wait", "seconds", "words", "gigabytes"):
            values = [turn[key] for turn in turns]
            print(f"{name}, {key}: median {median(values):.1f}, most {max(values):.1f}")


if __name__ == "__main__":
    asyncio.run(main())
