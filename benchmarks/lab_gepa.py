"""The lab beside the `gepa` package, on sorting tenants' messages, at the same agent calls.

.venv/bin/python -m benchmarks.lab_gepa --agent local:smollm2-360m --model MODEL

Both learn from the same 20 cases, choose by the same 40, and are scored on 60 that neither saw.
Neither pays twice for one prompt on one case. gepa stops in the round in which it reaches the
lab's count, so it gets a few more calls. The cases were written and labelled by a model.
"""

import asyncio
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks import runs
from benchmarks.lab_runs import ROWS, Counted, improve, place_for
from tertulia.engine.home import Home
from tertulia.evaluation.lab import commands as labs
from tertulia.evaluation.lab.answers import Answers
from tertulia.evaluation.lab.cycles import Staff
from tertulia.evaluation.lab.folder import Folder
from tertulia.evaluation.lab.options import Options
from tertulia.evaluation.lab.tasks import Task, digest
from tertulia.evaluation.lab.trials import Unscorable
from tertulia.models.base import Collector
from tertulia.models.request import Request
from tertulia.stats import mean_of
from tertulia.text.thoughts import without_thoughts

PROMPT = "Sort the message: plumbing, electrical, heating or pests. Reply with only one word.\n"
CASES = [json.loads(line) for line in (ROWS / "lab_repairs.jsonl").read_text().splitlines()]
# A later cycle takes up to 100 agent calls. With gepa and the scoring, a run stays under 1,000.
MOST_CALLS, CALLS_A_CYCLE, MOST_CYCLES = 380, 100, 6


def make_lab(path):
    """A lab with replies of a few tokens, at temperature 0."""
    if not (path / "history").exists():
        path.mkdir(exist_ok=True)
        rows = (
            {"input": e["input"], "expected": e["expected"]} for e in CASES if not e["held_out"]
        )
        (path / "cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
        (path / "config.json").write_text('{"temperature": 0}')
        Folder.create(path, PROMPT, None, 1, options=Options(reply_tokens=10))
    return path


def gepa_python(results):
    venv, uv = results.absolute() / "gepa", [sys.executable, "-m", "uv", "--quiet"]
    if not venv.exists():
        subprocess.run([*uv, "venv", venv], check=True)
    subprocess.run([*uv, "pip", "install", "--python", venv, "gepa==0.1.4"], check=True)
    return venv / "bin" / "python"


async def tried(trials, entity, task):
    """The reply, its score and the reason. No reply counts as a wrong one."""
    try:
        (result,) = await trials.run(entity, [task], "")
    except Unscorable:
        return "", 0, "There was no reply, or the prompt is too long."
    return result.reply, result.score, result.why


async def by_gepa(home, lab, options, budget, calls):
    """gepa runs in its own environment, and asks this process for each call."""
    trials = await labs.trials_for(home, lab, options.agent, None, budget)
    model, kept = home.models.get(options.model), Answers(lab.path / "reflections.jsonl")
    sides = [lab.suite(side, "standard") for side in ("development", "hidden")]
    tasks, paid, reflections = {t.question: t for side in sides for t in side}, set(), 0

    async def reflect(prompt):
        with budget.caller() as caller:

            async def call():
                await caller.call(model, Request("", (), prompt, 3000), reply := Collector())
                return without_thoughts(reply.text)

            return (await kept.once(digest(reflections, prompt), caller, call)).text

    rows = [[{"input": t.question, "answer": t.expected} for t in side] for side in sides]
    child = await asyncio.create_subprocess_exec(
        gepa_python(options.results),
        Path(__file__).with_name("lab_gepa_peer.py"),
        json.dumps([PROMPT, *rows, calls]),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        limit=2**22,
    )
    try:
        async for line in child.stdout:
            match json.loads(line):
                case ["best", prompt]:
                    return prompt
                case ["reflect", prompt]:
                    answer, reflections = await reflect(prompt), reflections + 1
                case ["agent", prompt, question]:
                    paid.add((prompt, question))
                    entity = replace(lab.history.entity, prompt=prompt)
                    answer = [*await tried(trials, entity, tasks[question]), len(paid)]
            child.stdin.write(json.dumps(answer).encode() + b"\n")
        raise SystemExit("gepa ended with no result.")
    finally:
        child.stdin.close()
        await child.wait()


async def main(options):
    agent, place = options.agent, place_for(options, "lab-gepa", options.agent, options.model)
    budgets = {n: Counted(place / f"{n}.jsonl", options.parallel) for n in ("start", "lab", "gepa")}
    held_out = [Task("cases", e["input"], (e["expected"],)) for e in CASES if e["held_out"]]
    prompts, scores, ours = {"start": PROMPT}, {}, budgets["lab"]

    def may_go_on():
        return ours.used(agent)[0] + CALLS_A_CYCLE <= MOST_CALLS

    async with Home(place / "home") as home:
        with Folder.opened(make_lab(place / "lab")) as lab:
            await improve(home, lab, agent, Staff([options.model]), ours, MOST_CYCLES, may_go_on)
            prompts["lab"] = lab.history.entity.prompt
        with Folder.opened(make_lab(place / "peer")) as lab:
            prompts["gepa"] = await by_gepa(
                home, lab, options, budgets["gepa"], ours.used(agent)[0]
            )
            scoring = Counted(place / "scoring.jsonl", 1)
            trials = await labs.trials_for(home, lab, agent, None, scoring)
            for name, prompt in prompts.items():
                entity = replace(lab.history.entity, prompt=prompt)
                scores[name] = [(await tried(trials, entity, task))[1] for task in held_out]
                print(f"\n[{name}]\n{prompt}")
    runs.print_table(
        {
            name: {
                f"Right of {len(held_out)} held out": f"{sum(scores[name]) / len(held_out):.1f}%",
                "Agent calls; tokens": budget.shown(agent),
                "Council or reflection calls; tokens": budget.shown(options.model),
                "Prompt characters": len(prompts[name]),
            }
            for name, budget in budgets.items()
        }
    )
    lead = mean_of([a - b for a, b in zip(scores["lab"], scores["gepa"], strict=True)])
    print(f"\nThe lab less gepa (95%): {lead.worded('+.1f')}. Scoring: {scoring.used()[0]} calls.")


if __name__ == "__main__":
    parser = runs.parser(__doc__)
    parser.add_argument("--agent", default="local:smollm2-360m")
    parser.add_argument("--parallel", type=int, default=3)
    if (chosen := parser.parse_args()).agent == chosen.model:
        parser.error("Calls are counted by model, so --agent and --model must differ.")
    asyncio.run(main(chosen))
