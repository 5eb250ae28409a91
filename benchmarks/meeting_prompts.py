"""How much a long meeting sends, with scripted experts who always have something new to say.

.venv/bin/python -m benchmarks.meeting_prompts
"""

import asyncio
import random
import tempfile
from pathlib import Path

from tertulia.engine.home import Home
from tertulia.formats.meeting import convening as meetings
from tests.scripted import ScriptedModel, edits

TOPIC = "Should our job queue stay in PostgreSQL, or move to a broker?"
SENTENCES, WORDS = 6, 21


def speech(rng):
    """About 880 characters, the length of an unchecked expert's turn."""

    def word():
        return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(3))

    sentences = (" ".join(word() for _ in range(WORDS)) for _ in range(SENTENCES))
    return " ".join(f"{each.capitalize()}." for each in sentences)


async def main():
    rng, model = random.Random(0), ScriptedModel(window=128_000)
    model.respond = lambda request: f"Proposal: {speech(rng)}" if request.opening else edits()
    with tempfile.TemporaryDirectory() as folder:
        async with Home(Path(folder)) as home:
            home.models.add(model)
            room = await home.enter(None, "design-review", model=model.spec, producer="rules")
            await meetings.convene(room, TOPIC, 100)
            await meetings.sit(room)
            sent = sum(len(each.system + each.user) for each in model.requests)
            print(f"{room.state.meeting.turns} turns: {sent:,} prompt characters")
            await meetings.resume(room, 200)
            await meetings.sit(room)
    longest = max(len(each.system + each.user) for each in model.requests if not each.opening)
    print(f"{room.state.meeting.turns} turns: the longest check-in has {longest:,} characters")
    print(f"The topic is in every prompt: {all(TOPIC in each.system for each in model.requests)}")


if __name__ == "__main__":
    asyncio.run(main())
