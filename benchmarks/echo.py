"""How much the bubbles of a turn repeat each other, with the echo check and without.

    .venv/bin/python -m benchmarks.echo --judge PYTHON

The check compares embeddings and sets of stems. This counts runs of words, and asks whether an
earlier bubble entails a sentence.
Each message is answered twice after the same history.
"""

import asyncio

from benchmarks.conversations import play
from benchmarks.reading import ROWS, read, share
from benchmarks.runs import Paired, judge_for, parser, print_table, replay, resampled, show
from tertulia.engine.home import Home
from tertulia.material.recall.finder import Finder
from tertulia.material.recall.novelty import Novelty
from tertulia.text.length import words
from tertulia.text.sentences import split_sentences


def repeated(judge, turn):
    """The words after the first bubble that say nothing new, and all of them."""
    old = every = 0
    for at, line in enumerate(turn.replies[1:], 1):
        for sentence in split_sentences(line.text):
            is_old = any(judge(each.text, sentence).entailment > 0.5 for each in turn.replies[:at])
            old, every = old + is_old * len(sentence.split()), every + len(sentence.split())
    return old, every


def copied(turn):
    """The runs of three words in later bubbles that an earlier one has, and all of them."""
    runs = [
        set(zip(*(words(line.text)[at:] for at in range(3)), strict=False)) for line in turn.replies
    ]
    later = [(own, set().union(*runs[:at])) for at, own in enumerate(runs) if at]
    return sum(len(own & before) for own, before in later), sum(len(own) for own, _ in later)


def measure(judge, turns):
    counts = [repeated(judge, turn) for turn in turns]
    later = [(turn, slot) for turn in turns for slot in turn.staging.slots[1:]]

    def old_share(rows):
        return sum(old for old, _ in rows) / max(1, sum(every for _, every in rows))

    return {
        "Later bubbles' word triples said before": resampled(
            [*map(copied, turns)], old_share, ".1%"
        ),
        "Later bubbles' words entailed": resampled(counts, old_share, ".1%"),
        "New words a turn, after the first bubble": resampled(
            [every - old for old, every in counts], form=".0f"
        ),
        f"Later slots tried again ({len(later)})": share(
            any(each.persona == slot.persona for each in turn.withheld) for turn, slot in later
        ),
        "Later slots dropped": share(slot.persona in turn.silent for turn, slot in later),
    }


async def planted():
    novelty = Novelty(Finder().meaning, lambda news: None)
    rows = [row for row in read(ROWS / "echo.jsonl") if row["use"] == "test"]
    for kind in ("new", "echo"):
        kept = [
            await novelty.of(row[kind], split_sentences(row["said"]), [row["question"]]) > 0
            for row in rows
        ]
        print(f"Planted `{kind}` sentences kept, of {len(rows)}: {share(kept)}")


async def main():
    options = parser(__doc__, judged=True).parse_args()
    judge, arms = judge_for(options), {"off": [], "on": []}
    async with Home(options.results) as home:
        home.models.add(Paired(home.models.get(options.model)))
        async for room, turn in play(home, options, producer="local"):
            show("on", turn)
            if len(turn.staging.slots) > 1:
                name = f"echo-{turn.messages[0].seq}-{room.name}"
                arms["on"].append(turn)
                arms["off"].append(await replay(home, room, turn, name, echo_check=False))
                show("off", arms["off"][-1])
    print_table({name: measure(judge, turns) for name, turns in arms.items()})
    await planted()


if __name__ == "__main__":
    asyncio.run(main())
