"""How often the review names a turn's move: short spoken turns, and long model-written ones.

.venv/bin/python -m benchmarks.moves DATA
"""

import asyncio
import json
import sys
from itertools import groupby
from pathlib import Path

from benchmarks.runs import print_table, resampled
from tertulia.exchange.transcripts.message import Message
from tertulia.review.transcript import measure_transcript
from training.fit_acts import read_acts

WRITTEN = Path(__file__).with_name("rows") / "written_turns.jsonl"


async def moves(messages):
    return [each.move for each in (await measure_transcript(messages, lambda _: None)).messages]


def share(hits):
    return f"{resampled(hits, form='.1%')}, n = {len(hits)}"


async def spoken(data):
    right = []
    for row in read_acts(data / "dev" / "acts.jsonl"):
        texts = [text for text in (row["previous"], row["text"]) if text]
        named = await moves([Message(str(at), text, "human") for at, text in enumerate(texts)])
        right.append(named[-1] == row["act"])
    return {"`acts`: right move": share(right)}


async def written():
    rows, pairs = map(json.loads, WRITTEN.read_text("utf-8").splitlines()), []
    for _, meeting in groupby(rows, lambda row: row["meeting"]):
        turns = list(meeting)
        named = await moves([Message(row["author"], row["text"]) for row in turns])
        for move, row in zip(named, turns, strict=True):
            pairs.append((move == "amendment", row["move"] == "A"))
    return {
        "Amendments found": share([said for said, true in pairs if true]),
        "Turns called amendments that are": share([true for said, true in pairs if said]),
    }


async def main(data):
    print_table({"Review": await spoken(data) | (await written() if WRITTEN.exists() else {})})


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
