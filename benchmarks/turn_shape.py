"""How long and how varied real turns are, with each producer.

    .venv/bin/python -m benchmarks.turn_shape rules off

Rooms are kept in --results, so a run that was stopped goes on where it was.
"""

import argparse
import asyncio
from pathlib import Path
from statistics import mean, median, pstdev

import tomlkit

from benchmarks.conversations import CONVERSATIONS
from tertulia.api.home import Home
from tertulia.casts.shelf import cast_source
from tertulia.room.settings import DEFAULT_MODEL


def smaller_cast(name, size, folder):
    cast = tomlkit.parse(cast_source(name)[0]).unwrap()
    path = folder / f"{name}-{size}.toml"
    path.write_text(tomlkit.dumps(cast | {"persona": cast["persona"][:size]}), encoding="utf-8")
    return str(path)


async def answer(room, message):
    """The turn that answered this message, played now unless an earlier run got that far."""
    for turn in room.state.turns:
        if turn.status == "answered" and turn.messages[-1].text == message:
            return turn
    was_sent = any(line.text == message for line in room.state.lines)
    turn = await (room.retry() if was_sent else room.ask(message))
    if turn.status != "answered":
        raise SystemExit(f"{turn.why} {[seat.message for seat in turn.failures]}")
    return turn


async def play(home, producer, options):
    """The control answers each message after the rules arm's history, and the others their own."""
    played = "rules" if producer == "off" else producer
    for number, (cast, messages) in enumerate(CONVERSATIONS):
        name = f"{played}-{number}-{options.personas}-{options.model[-40:]}"
        cast = smaller_cast(cast, options.personas, options.results)
        room = await home.enter(name, cast, model=options.model, producer=played, seed=number)
        for message in messages:
            turn = await answer(room, message)
            if producer == "off":
                seq = turn.messages[0].seq
                await home.branch(name, f"off-{seq}-{name}", before=seq)
                turn = await answer(await home.enter(f"off-{seq}-{name}", producer="off"), message)
            print(f"\n[{producer}, {turn.staging.mode}, {turn.staging.shape}] {message}")
            for line in turn.replies:
                print(f"  {line.name}{' (trimmed)' * line.trimmed}: {line.text}", flush=True)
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("producers", nargs="+")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--personas", type=int, default=3, help="the first N of each cast")
    parser.add_argument("--results", type=Path, default=Path(__file__).with_name("results"))
    options = parser.parse_args()
    options.results.mkdir(parents=True, exist_ok=True)
    async with Home(options.results) as home:
        arms = {
            name: measure([turn async for turn in play(home, name, options)])
            for name in options.producers
        }
    print(f"\n| | {' | '.join(arms)} |\n{'|---' * (len(arms) + 1)}|")
    for row in next(iter(arms.values())):
        print(f"| {row} | {' | '.join(str(arm[row]) for arm in arms.values())} |")


if __name__ == "__main__":
    asyncio.run(main())
