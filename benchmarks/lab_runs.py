"""What the lab's benchmarks share. The lab and a count of its calls are kept, so a run resumes."""

import json
import re
from pathlib import Path

from tertulia.evaluation.lab.cycles import Cycles, NoGainPossible
from tertulia.evaluation.lab.report import experiment_sheet
from tertulia.interfaces.cli.sheets import print_sheets
from tertulia.models.budget import Budget
from tertulia.room.signals import unwatched

ROWS = Path(__file__).with_name("rows")


class Counted(Budget):
    """Counts its calls in a file, over every run."""

    def __init__(self, file, ways):
        super().__init__(None, unwatched, ways)
        self._file = file
        file.touch()

    def _add(self, call):
        super()._add(call)
        with self._file.open("a") as file:
            print(json.dumps([call.model, call.input_tokens + call.output_tokens]), file=file)

    def used(self, model=None):
        """Calls and tokens, of one model or of all."""
        calls = map(json.loads, self._file.read_text().splitlines())
        tokens = [count for spec, count in calls if model in (None, spec)]
        return len(tokens), sum(tokens)

    def shown(self, model=None):
        return "{:,}; {:,}".format(*self.used(model))


def place_for(options, *parts):
    place = options.results.absolute() / re.sub(r"[^\w.-]+", "-", "-".join(map(str, parts)))
    place.mkdir(parents=True, exist_ok=True)
    return place


async def improve(home, lab, agent, staff, budget, most, may_go_on=lambda: True):
    """Runs cycles until there are `most`, and prints each."""
    history, cycles = lab.history, Cycles(home, lab, agent, staff, "standard", budget)
    try:
        while history.open_experiment or (len(history.experiments) < most and may_go_on()):
            print_sheets([experiment_sheet(history, await cycles.run_one())])
    except NoGainPossible as why:
        print(f"Stopped. {why}")
