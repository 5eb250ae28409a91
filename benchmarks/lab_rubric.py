"""The lab on an open-ended task: an engineer's notes become a status update, marked by a rubric.

.venv/bin/python -m benchmarks.lab_rubric --model MODEL [--judge MODEL] [--cycles 2]

The 30 cases, and the 8 marks that the judge is checked against, were written by a model.
"""

import asyncio

from benchmarks import runs
from benchmarks.lab_runs import ROWS, Counted, improve, place_for
from tertulia.engine.home import Home
from tertulia.evaluation.lab import commands as labs
from tertulia.evaluation.lab.cycles import Staff
from tertulia.evaluation.lab.folder import Folder
from tertulia.stats import mean_of

PROMPT = "Write a status update from these notes.\n"
RUBRIC = """The reply is posted unedited on a public status page, for non-technical customers.
- It opens with the state (ongoing, monitoring, resolved or planned) and what customers notice.
- It says who is affected and when, and what still works, as far as the notes tell.
- It says plainly whether money or data is affected, where the notes tell, and hides no bad news.
- It says what customers should do, where the notes tell.
- It gives the time of the next update if there is one, and promises no time for a fix.
- It names no employee, customer, supplier at fault, server or ticket, and uses no jargon.
- It invents nothing, and passes on no guess.
- Unless the work is planned, it apologises once, in plain words.
- It is one paragraph of at most 70 words, with no heading, list, Markdown or remark to the writer.
"""


async def main(options):
    judge = options.judge or options.model
    place = place_for(options, "lab-rubric", options.model, judge)
    if not (path := place / "agent").exists():
        cases, marks = ROWS / "lab_incidents.jsonl", ROWS / "lab_incident_marks.jsonl"
        Folder.create(path, PROMPT, cases, 1, rubric=RUBRIC, marks=marks)
    budget = Counted(place / "calls.jsonl", options.parallel)
    async with Home(place / "home") as home:
        with Folder.opened(path) as lab:
            staff, history = Staff([options.model], judge=judge), lab.history
            await improve(home, lab, options.model, staff, budget, options.cycles)
            trials = await labs.trials_for(home, lab, options.model, judge, budget)
            hidden = lab.suite("hidden", "standard")
            before = await trials.run(history.versions[0].entity, hidden, "")
            after = await trials.run(history.entity, hidden, "")
    old, new = ({each.task: each.score for each in results} for results in (before, after))
    print(f"{history.entity.prompt}\n{trials.scores(after, len(hidden)).judge.summary}")
    figures = {
        f"Before, on {len(hidden)} hidden cases": trials.scores(before, len(hidden)).capability,
        "After": trials.scores(after, len(hidden)).capability,
        "Gain (95%)": mean_of([new[task] - old[task] for task in old if task in new]).worded(
            "+.1f"
        ),
        "Cycles": ", ".join(each.outcome for each in history.experiments),
        "Calls; tokens": budget.shown(),
    }
    runs.print_table({options.model: figures})


if __name__ == "__main__":
    parser = runs.parser(__doc__)
    parser.add_argument("--judge", help="by default, --model")
    parser.add_argument("--cycles", type=int, default=2)
    parser.add_argument("--parallel", type=int, default=10)
    asyncio.run(main(parser.parse_args()))
