"""What the review finds in other tools' transcripts, and how its time grows with their length.

.venv/bin/python -m benchmarks.review FOLDER
"""

import asyncio
import random
import sys
import time
from pathlib import Path

from benchmarks.runs import print_table
from tertulia import Message, Tertulia
from tertulia.exchange.transcripts.reading import read_transcript
from tertulia.files import read_text
from tertulia.text.sentences import split_sentences


async def main(files):
    async with Tertulia(in_memory=True) as home:
        reports = {file.stem: await home.review(file) for file in files}
        keys = ("fixed_rotation", "circling_from")
        print_table({name: {key: each[key] for key in keys} for name, each in reports.items()})
        said = (each.text for file in files for each in read_transcript(read_text(file), file.name))
        sentences, rng = [s for text in said for s in split_sentences(text)], random.Random(0)
        for size in (1000, 10_000):
            texts = (" ".join(rng.choices(sentences, k=3)) for _ in range(size))
            messages = [Message(rng.choice("ABCDE"), text) for text in texts]
            began = time.perf_counter()
            await home.review(messages)
            print(f"{size:,} messages: {time.perf_counter() - began:.1f} s")


if __name__ == "__main__":
    asyncio.run(main(sorted(Path(sys.argv[1]).glob("*.jsonl"))))
