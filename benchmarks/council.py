"""One answer, a majority of three, and a council of three, on word problems with a known answer.

.venv/bin/python -m benchmarks.council DATA [--items N]
"""

import asyncio
import json
import re
from collections import Counter
from pathlib import Path
from statistics import mean

from benchmarks import runs
from tertulia.engine.home import Home
from tertulia.exchange.casts.reader import read_cast
from tertulia.formats.council import convening as councils
from tertulia.models.base import Collector
from tertulia.models.caller import Caller
from tertulia.models.request import Request

CAST = """
[[persona]]
name = "Ada"
card = "Accountant: works in order."
[[persona]]
name = "Ben"
card = "Teacher: reads closely."
[[persona]]
name = "Cy"
card = "Engineer: checks each sum."
"""
SOLVE = "Work it out in a few short steps, and end with: The answer is NUMBER."


def last_number(text):
    numbers = re.findall(r"\d[\d,]*(?:\.\d+)?", text)
    return float(numbers[-1].replace(",", "")) if numbers else None


def majority(answers):
    """With no majority, the first."""
    return Counter(answers).most_common(1)[0][0]


async def plain_answers(model, question, path):
    if not path.exists():
        caller, answers = Caller.unlogged(lambda _: None), []
        await caller.prepare(model)
        for seed in range(3):
            request = Request(
                "You solve problems.", (), f"{question}\n{SOLVE}", 250, seed, copies=True
            )
            await caller.call(model, request, reply := Collector())
            answers.append(
                (reply.text, caller.last_call.input_tokens + caller.last_call.output_tokens)
            )
        path.write_text(json.dumps(answers), "utf-8")
    return json.loads(path.read_text("utf-8"))


async def trial(home, options, item):
    name = runs.room_name(options, item["id"])
    cast = read_cast(CAST, "", str)
    room = await home.enter(name, cast, model=options.model, seed=1)
    if not room.state.councils:
        terms = councils.Terms(item["question"], criteria="correctness")
        await councils.convene(room, terms, home.models)
    await councils.resume(room, council := councils.council_of(room))
    await councils.sit(room)
    report, usage = councils.report(room, council), council.spending
    cache = home.path / (re.sub(r"\W", "-", name) + ".json")
    plain = await plain_answers(home.models.get(options.model), item["question"], cache)
    answers = [last_number(text) for text, _ in plain]
    proposed = {label: last_number(p["change"]) for label, p in report["proposals"].items()}
    revised = report["decision"] and last_number(report["decision"]["change"])
    print(f"\n{item['id']}: {item['answer']}; plain {answers}; proposed {proposed}")
    print(f"  {report['winner']} won, robust {report['robust']}, revised to {revised}", flush=True)
    tokens, right = usage.input_tokens + usage.output_tokens, last_number(item["answer"])
    arms = {
        "One answer": (answers[0], 1, plain[0][1]),
        "Majority of three": (majority(answers), 3, sum(used for _, used in plain)),
        "Council": (revised, usage.calls, tokens),
        "Its winner, unrevised": (proposed.get(report["winner"]), None, None),
        "Majority of its proposals": (majority([*proposed.values()] or [None]), None, None),
        "Any of its proposals": (right if right in proposed.values() else None, None, None),
    }
    return {arm: (answer == right, *cost) for arm, (answer, *cost) in arms.items()}


async def main():
    parser = runs.parser(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--items", type=int, default=10)
    options = parser.parse_args()
    lines = (options.data / "dev" / "reasoning.jsonl").read_text("utf-8").splitlines()
    async with Home(options.results / "council") as home:
        trials = [await trial(home, options, json.loads(line)) for line in lines[: options.items]]
    columns = {"Right": {}, "Calls a question": {}, "Tokens a question": {}}
    for arm in trials[0]:
        right, *costs = zip(*(each[arm] for each in trials), strict=True)
        cells = [
            f"{sum(right)} of {len(right)}",
            *(f"{mean(c):,.0f}" if c[0] else "" for c in costs),
        ]
        for column, cell in zip(columns.values(), cells, strict=True):
            column[arm] = cell
    runs.print_table(columns)


if __name__ == "__main__":
    asyncio.run(main())
