"""How long and how varied real turns are, with each producer.

    .venv/bin/python -m benchmarks.turn_shape rules off

Rooms are kept in --results, so a run that was stopped goes on where it was.
"""

import asyncio
from statistics import mean, median, pstdev

from benchmarks.conversations import play
from benchmarks.runs import parser, print_table, replay, show
from tertulia.engine.home import Home


async def turns_of(home, producer, options):
    """The control answers each message after the rules arm's history, and the others their own.

    Both of those run without the echo check and ground, so that the producer alone differs.
    """
    played = "rules" if producer == "off" else producer
    checks = {"echo_check": played != "rules", "ground": played != "rules"}
    async for room, turn in play(home, options, producer=played, **checks):
        if producer == "off":
            name = f"off-{turn.messages[0].seq}-{room.name}"
            turn = await replay(home, room, turn, name, producer="off")
        show(producer, turn)
        yield turn


def measure(turns):
    bubbles = [line for turn in turns for line in turn.replies]
    lengths = [[len(line.text) for line in turn.replies] for turn in turns]
    every = [length for turn in lengths for length in turn]
    leads = [
        line
        for turn in turns
        for line in turn.replies
        if any(slot.persona == line.author and slot.role == "lead" for slot in turn.staging.slots)
    ]
    uncached = sum(turn.spending.input_tokens - turn.spending.cached_tokens for turn in turns)
    return {
        "Turn length, median (characters)": f"{median(map(sum, lengths)):.0f}",
        "A turn's longest bubble, median": f"{median(map(max, lengths)):.0f}",
        "Longest bubble of all": max(every),
        "Spread of bubble lengths (deviation over mean)": f"{pstdev(every) / mean(every):.2f}",
        "Speakers a turn": f"{mean(map(len, lengths)):.2f}",
        "Bubbles trimmed": f"{mean(line.trimmed for line in bubbles):.0%}",
        "Leads trimmed": f"{mean(line.trimmed for line in leads):.0%}",
        "Uncached prompt tokens a reply, transcript included": f"{uncached / len(bubbles):.0f}",
    }


async def main():
    arguments = parser(__doc__)
    arguments.add_argument("producers", nargs="+")
    options = arguments.parse_args()
    async with Home(options.results) as home:
        arms = {
            name: measure([turn async for turn in turns_of(home, name, options)])
            for name in options.producers
        }
    print_table(arms)


if __name__ == "__main__":
    asyncio.run(main())
