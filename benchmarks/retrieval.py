"""How often the passage that answers a question is among those found in a 100-page PDF.

    .venv/bin/python -m benchmarks.retrieval [--split final|tuning|all] [--vectors FILE] [--misses]

The PDF is made at run time from the reference manual that ships with Python. The questions are
model-labelled, and half are paraphrased to share few words with their answer. Only the `tuning`
half was used to choose anything. Each is asked straight after an unrelated one.
"""

import argparse
import asyncio
import pickle
import platform
import tempfile
import time
from pathlib import Path
from pydoc_data.topics import topics
from statistics import median

from benchmarks.reading import ROWS, read, share
from tertulia.errors import TertuliaError
from tertulia.material.documents.reading import read_document
from tertulia.material.recall.finder import Finder
from tertulia.models.encoder.loading import load_encoder
from tertulia.text.length import words
from tests.material.documents.pdfs import pdf_of

PAGES = 100
BUDGETS = (900, 3000)
# Many of the other topics repeat parts of these.
TOPICS = """assert assignment atom-identifiers binary booleans calls comparisons compound debugger
execmodel formatstrings global identifiers import integers objects power raise specialnames
string-methods strings truth types typesmapping typesseq"""


def manual():
    lines = "\n".join(topics.get(topic, "") for topic in TOPICS.split()).split("\n")
    edges = [len(lines) * page // PAGES for page in range(PAGES + 1)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "manual.pdf")
        path.write_bytes(pdf_of("\n".join(lines[edges[i] : edges[i + 1]]) for i in range(PAGES)))
        return read_document(path, print)


def letters(passages):
    return "".join(word for passage in passages for word in words(passage.text))


def answers(row, text):
    return any("".join(words(answer)) in text for answer in row["answers"])


class Remembering:
    """An encoder that keeps its vectors between runs."""

    def __init__(self, kept):
        self._kept = kept

    async def load(self, repo, progress):
        self._repo, self._encoder = repo, await load_encoder(repo, progress)
        return self

    def embed(self, text):
        if (key := f"{self._repo} {text}") not in self._kept:
            self._kept[key] = self._encoder.embed(text)
        return self._kept[key]


async def no_encoder(repo, progress):
    raise TertuliaError("Switched off.")


async def measure(name, finder, document, rows, show_misses):
    started = time.process_time()
    document = await finder.digest(document, lambda _: None)
    print(f"\n{name}: {time.process_time() - started:.1f} CPU s to index, ", end="")
    print(f"{len(document.digest) // 1000} kB of digest")
    if name == "hybrid" and not document.digest:
        raise SystemExit("The sentence encoder could not be loaded.")
    for tokens in BUDGETS:
        marks, seconds = [], []
        for earlier, row in zip([rows[-1], *rows], rows, strict=False):
            started = time.process_time()
            found = await finder.find(
                row["question"], earlier["question"], [document], tokens, lambda _: None
            )
            seconds.append(time.process_time() - started)
            marks.append(answers(row, letters(passage for _, passage in found)))
            if show_misses and not marks[-1]:
                print(f"    missed: {row['question']}")
        print(f"  {tokens} tokens: {share(marks)}", end="")
        for kind in ("direct", "paraphrased"):
            of_kind = (m for m, row in zip(marks, rows, strict=True) if row["wording"] == kind)
            print(f"; {kind} {share(of_kind)}", end="")
        print(f"; median {median(seconds) * 1000:.0f} CPU ms")


async def main(options, kept):
    document = manual()
    chosen = [r for r in read(ROWS / "retrieval.jsonl") if options.split in ("all", r["split"])]
    # The manual's wording changes a little between releases of Python.
    whole = letters(document.passages)
    rows = [row for row in chosen if answers(row, whole)]
    print(f"Python {platform.python_version()}, {PAGES} pages, {len(document.passages)} passages")
    print(f"{len(rows)} of {len(chosen)} questions have their answer in it; 95% Wilson intervals")
    for name, load in (("BM25 alone", no_encoder), ("hybrid", Remembering(kept).load)):
        await measure(name, Finder(load), document, rows, options.misses)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--split", choices=("final", "tuning", "all"), default="final")
    parser.add_argument("--vectors", type=Path, help="a file to keep embeddings in between runs")
    parser.add_argument("--misses", action="store_true", help="list the questions that failed")
    options = parser.parse_args()
    is_kept = options.vectors and options.vectors.exists()
    known = pickle.loads(options.vectors.read_bytes()) if is_kept else {}
    asyncio.run(main(options, known))
    if options.vectors:
        options.vectors.write_bytes(pickle.dumps(known))
