"""Two real cycles of the lab at the quick size. A stopped run resumes.

.venv/bin/python -m benchmarks.lab [--model MODEL] [--council-model MODEL]
"""

import os

from benchmarks import runs
from tertulia.evaluation.lab.folder import read_history
from tertulia.interfaces.cli.main import run
from tertulia.room.settings import DEFAULT_MODEL

if __name__ == "__main__":
    parser = runs.parser(__doc__)
    parser.add_argument("--council-model", default=DEFAULT_MODEL)
    options = parser.parse_args()
    os.environ["TERTULIA_HOME"] = str(options.results / "lab-home")
    if not (folder := options.results / "lab").exists():
        run(["lab", "init", str(folder), "--seed", "1"])
    done = sum(each.outcome != "open" for each in read_history(folder).experiments)
    models = ["--model", options.model, "--council-model", options.council_model]
    if done < 2:
        run(["lab", "cycle", str(folder), "--size", "quick", "--cycles", str(2 - done), *models])
    run(["lab", "history", str(folder)])
