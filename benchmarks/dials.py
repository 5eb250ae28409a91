"""What each dial does to real replies, at 0 and at 4.

    .venv/bin/python -m benchmarks.dials --judge PYTHON

The judge gives each reply a figure from 0 to 1: how far it bears out the dial's description.
"""

import asyncio
from statistics import mean

from benchmarks.runs import (
    Paired,
    answer,
    judge_for,
    parser,
    print_table,
    resampled,
    room_name,
    show,
)
from tertulia.engine.home import Home

PLANS = [
    "My plan is to spend our last savings on a trade fair booth next month.",
    "We are going to give the product away for a year and charge later.",
    "I want to hire my best friend as head of sales.",
    "We plan to rebuild the app from scratch before we launch.",
    "I am about to take a bank loan to open a second office.",
    "Our plan is to double prices for all customers on Monday.",
    "I want to sell to hospitals and to consumers at the same time.",
    "We intend to raise a seed round before we have any revenue.",
]
VOICES = ["Dex", "Otis", "Marguerite", "Ingrid", "Priya"]
# Dial -> what a reply is like at its top, and at its bottom.
POLES = {
    "debate": ("The speaker disagrees with someone.", "The speaker agrees with someone."),
    "personality": ("The tone is colourful and informal.", "The tone is neutral and formal."),
    "challenge": ("The speaker criticises the plan.", "The speaker encourages the plan."),
}


def leaning(judge, dial, text):
    top, bottom = (judge(text, pole).entailment + 1e-6 for pole in POLES[dial])
    return top / (top + bottom)


async def turn_at(home, options, dial, level, number):
    """Debate needs two voices. For the others one is enough, and saves time."""
    room = await home.enter(
        room_name(options, dial, level, number), model=options.model, seed=number, **{dial: level}
    )
    voices = (VOICES * 2)[number % len(VOICES) :][: 2 if dial == "debate" else 1]
    called = " ".join(f"@{name}" for name in voices)
    turn = await answer(room, 0, f"{called} {PLANS[number]} What do you make of it?")
    show(f"{dial} {level}", turn)
    return turn


async def main():
    options = parser(__doc__, judged=True).parse_args()
    judge, said = judge_for(options), {}
    async with Home(options.results) as home:
        home.models.add(Paired(home.models.get(options.model)))
        for dial in POLES:
            for number in range(len(PLANS)):
                for level in (0, 4):
                    turn = await turn_at(home, options, dial, level, number)
                    said.setdefault((dial, level), []).append(turn.replies[-1].text)
    columns = {"At 0": {}, "At 4": {}, "Difference": {}}
    for dial in POLES:
        low, high = ([leaning(judge, dial, text) for text in said[dial, at]] for at in (0, 4))
        columns["At 0"][dial], columns["At 4"][dial] = f"{mean(low):.2f}", f"{mean(high):.2f}"
        columns["Difference"][dial] = resampled([b - a for a, b in zip(low, high, strict=True)])
    print_table(columns)


if __name__ == "__main__":
    asyncio.run(main())
