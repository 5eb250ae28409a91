"""Replays 38 turns as `tertulia ab` does: `off` against `rules`, and `rules` against `local`.

.venv/bin/python -m benchmarks.replay [--model MODEL] [--judge MODEL]
"""

import asyncio

from benchmarks import runs
from benchmarks.conversations import CONVERSATIONS
from tertulia.engine.home import Home
from tertulia.evaluation.ab import comparisons
from tertulia.evaluation.ab.table import study_sheet
from tertulia.interfaces.cli.sheets import print_sheets
from tertulia.models.budget import Budget
from tertulia.room.settings import DEFAULT_MODEL
from tertulia.room.signals import Progress

# Unfenced replies are slow.
PERSONAS = 2
MORE = [
    (
        "design-review",
        [
            "Postgres or DynamoDB for an invoicing app?",
            "We expect about two thousand invoices a day, and finance wants ad hoc reports.",
            "Why do people warn against storing money as floats?",
            "I think we can skip backups for the first year. Fight me.",
            "haha fine, you win",
        ],
    ),
    (
        "writers-room",
        [
            "I need a title for a comedy about two rival undertakers.",
            "Should it be told in the first person or the third?",
            "What makes a running joke stop working?",
            "My agent hasn't answered in three months and it's getting to me.",
        ],
    ),
    (
        "founders",
        [
            "Should our first hire be in sales or engineering?",
            "Both founders are engineers, and we have fourteen months of cash.",
            "What is a vesting cliff?",
            "Give me some unusual places to find that person.",
        ],
    ),
    (
        "design-review",
        [
            "Our nightly job now takes eleven hours. Where do I start?",
            "It reads every row of every table, even those that have not changed.",
            "Is it worth moving it to Spark?",
            "How does change data capture work?",
            "Thanks, that's enough to go on.",
        ],
    ),
]


def progress(signal):
    if isinstance(signal, Progress):
        print(signal, flush=True)


async def main(options):
    async with Home(options.results) as home:
        home.models.add(runs.Paired(home.models.get(options.model)))
        sources = []
        for number, (cast, messages) in enumerate([*CONVERSATIONS, *MORE]):
            room = await home.enter(
                runs.room_name(options, "replayed", number),
                runs.smaller_cast(cast, PERSONAS, options.results),
                model=options.model,
                producer="rules",
                seed=number,
            )
            for at, message in enumerate(messages):
                runs.show("history", await runs.answer(room, at, message))
            sources.append(comparisons.Source(room.name))
        cases = await comparisons.cases_in(home, sources)
        for a, b in (("off", "rules"), ("rules", "local")):
            arms = {"producer": a}, {"producer": b}
            study = await comparisons.begin(home, runs.room_name(options, a, b), arms, cases)
            comparison = comparisons.Comparison(home, study, Budget(None, progress, 1))
            await comparison.run(cases, len(cases), options.judge)
            print_sheets([study_sheet(comparison.study, list(comparison.pairs.values()))])


if __name__ == "__main__":
    parser = runs.parser(__doc__)
    parser.add_argument("--judge", default=DEFAULT_MODEL)
    asyncio.run(main(parser.parse_args()))
