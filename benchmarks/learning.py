"""A simulation: people with known tastes use a home, and then open rooms that taught it nothing.

The producer and its reader are real. The voices are scripted, and a person rates the staging.

.venv/bin/python -m benchmarks.learning
"""

import asyncio
import json
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from benchmarks.runs import print_table
from tertulia.engine.home import Home
from tertulia.stats import mean_of
from tests.scripted import ScriptedModel

PEOPLE, ROOMS, TURNS, HELD_OUT_ROOMS = 24, 6, 5, 2
# One rating in ten is the opposite of what the person felt.
NOISE = 0.1
ROWS = Path(__file__).with_name("rows") / "modes.jsonl"


@dataclass(frozen=True)
class Person:
    name: str
    likes_it_short: bool
    dislikes_grilling: bool

    def complaint(self, staging):
        """What they would ask for, or "" for a grievance that everyone has and nobody voices."""
        if self.likes_it_short and max(slot.ceiling or 99 for slot in staging.slots) > 4:
            return "Shorter, please."
        if self.dislikes_grilling and staging.dials.challenge > 1:
            return "Go easy on me."
        return "" if len(staging.slots) > 2 else None


async def visit(home, person, messages, rng, producer, *, teaches):
    room = await home.enter(
        author=person.name, model="openai:scripted", producer=producer, seed=rng.randrange(2**31)
    )
    await room.change(echo_check=False, ground=False)
    liked, complaints = [], set()
    for message in rng.sample(messages, TURNS):
        turn = await room.send(message, person.name)
        if not turn.replies:
            continue
        complaint = person.complaint(turn.staging)
        liked.append(complaint is None)
        complaints.add(complaint)
        if teaches:
            rating = "up" if liked[-1] != (rng.random() < NOISE) else "down"
            await room.rate(room.people.human(person.name)[0], turn.replies[0].seq, rating)
    for complaint in sorted(filter(None, complaints)) if teaches else ():
        await room.send(complaint, person.name)
    return mean(liked)


async def held_out(home, people, messages, producer):
    """Every arm gets the same rooms."""
    rng = random.Random(1)
    return [
        mean(
            [
                await visit(home, person, messages, rng, producer, teaches=False)
                for _ in range(HELD_OUT_ROOMS)
            ]
        )
        for person in people
    ]


async def main(folder):
    rng, rows = random.Random(0), map(json.loads, ROWS.read_text("utf-8").splitlines())
    messages = [row["text"] for row in rows if row["lang"] == "en"]
    rng.shuffle(messages)
    seen, unseen = messages[::2], messages[1::2]
    people = [Person(f"P{n}", n % 2 == 0, n % 4 < 2) for n in range(PEOPLE)]
    strangers = [
        Person(f"S{n}", p.likes_it_short, p.dislikes_grilling) for n, p in enumerate(people)
    ]
    async with Home(folder) as home:
        home.models.add(ScriptedModel())
        arms = {"`local`": await held_out(home, strangers, unseen, "local")}
        await home.lessons.explore(is_on=True)
        for person in people * ROOMS:
            await visit(home, person, seen, rng, "local", teaches=True)
        await home.lessons.explore(is_on=False)
        policy = await home.lessons.fit()
        print(f"{policy.turns} trial turns; its own estimate: {policy.gain.worded('+.0%')}")
        await home.lessons.approve(policy.version, anyway=True)
        arms["Memory"] = await held_out(home, people, unseen, "local")
        arms["`learned`"] = await held_out(home, strangers, unseen, "learned")
        arms["Both"] = await held_out(home, people, unseen, "learned")
    gains = {n: [b - a for a, b in zip(arms["`local`"], v, strict=True)] for n, v in arms.items()}
    print_table(
        {
            name: {"Turns liked": f"{mean(liked):.0%}", "Gain": mean_of(gains[name]).worded("+.0%")}
            for name, liked in arms.items()
        }
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
