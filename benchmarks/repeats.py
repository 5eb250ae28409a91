"""Whether a meeting hears new points and refuses reworded ones, with the real encoder.

.venv/bin/python -m benchmarks.repeats [--tuning] [--model SPEC]

The experts are scripted. With --model, that model gives the meeting its second opinions.
"""

import argparse
import asyncio
import json
from functools import partial
from pathlib import Path

from tertulia.engine.home import Home
from tertulia.formats.meeting import convening as meetings
from tests.scripted import ScriptedModel, edits

ROWS = Path(__file__).with_name("rows") / "repeats.jsonl"
ORDER = (
    "proposal",
    "second",
    "third",
    "proposal_again",
    "challenge",
    "other_challenge",
    "challenge_again",
)
KINDS = {
    "New proposals heard": (("second", "third"), True),
    "New challenges heard": (("challenge", "other_challenge"), True),
    "Reworded proposals refused": (("proposal_again",), False),
    "Reworded challenges refused": (("challenge_again",), False),
}


class Experts(ScriptedModel):
    checker = None

    def stream(self, request):
        is_check = self.checker and request.purpose == "repeat_check"
        return self.checker.stream(request) if is_check else super().stream(request)


async def heard_in(home, model, row):
    """The texts that a meeting hears, when its experts say the row's turns in order."""
    room = await home.enter(None, "design-review", model=model.spec, producer="local")
    turns = (row[key] for key in ORDER)

    def respond(request):
        if not request.opening:
            return edits()
        return "Fair point." if room.state.meeting.debt else next(turns, "PASS")

    model.respond = respond
    await meetings.convene(room, row["topic"], 30)
    await meetings.sit(room)
    said = {each.text: each.was_heard for each in room.state.meeting.contributions}
    return {key: said[row[key]] for key in ORDER}


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--model")
    options = parser.parse_args()
    rows = map(json.loads, ROWS.read_text("utf-8").splitlines())
    rows = [row for row in rows if (row["use"] == "tuning") == options.tuning]
    models = [Experts(f"openai:experts-{at}") for at in range(len(rows))]
    async with Home(in_memory=True) as home:
        for model in models:
            model.checker = options.model and home.models.get(options.model)
            home.models.add(model)
        results = await asyncio.gather(*map(partial(heard_in, home), models, rows))
    for name, (keys, is_new) in KINDS.items():
        right = [heard[key] == is_new for heard in results for key in keys]
        print(f"{name}: {sum(right)} of {len(right)}")


if __name__ == "__main__":
    asyncio.run(main())
