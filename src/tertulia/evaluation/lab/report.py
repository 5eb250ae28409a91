"""A lab's history, for people and for programs."""

from dataclasses import asdict
from typing import Any

from tertulia.evaluation.lab.entity import diff
from tertulia.evaluation.lab.history import Experiment, History
from tertulia.evaluation.lab.scoring import Scores
from tertulia.exchange.sheets import Sheet
from tertulia.room.reports import usage_report


def version_report(history: History, number: int) -> dict[str, Any]:
    version = history.versions[number]
    made = (at for at, each in enumerate(history.experiments, 1) if each.candidate == number)
    parent = version.entity if version.parent is None else history.versions[version.parent].entity
    return {
        "number": number,
        "parent": version.parent,
        "origin": version.origin,
        "experiment": next(made, None),
        "hidden": version.hidden and asdict(version.hidden),
        "diff": diff(parent, version.entity),
    }


def experiment_report(history: History, experiment: Experiment) -> dict[str, Any]:
    fields = asdict(experiment) | {"usage": usage_report(experiment.spending)}
    del fields["spending"]
    return {"number": history.experiments.index(experiment) + 1, **fields}


def history_report(history: History) -> dict[str, Any]:
    hidden = history.versions[history.current].hidden
    return {
        "version": history.current,
        "scores": hidden.scores if hidden else {},
        "capability": hidden and hidden.capability,
        "versions": [version_report(history, at) for at in range(len(history.versions))],
        "experiments": [experiment_report(history, each) for each in history.experiments],
    }


def score_sheet(title: str, columns: dict[str, Scores]) -> Sheet:
    tables = [each.scores | {"capability": each.capability} for each in columns.values()]
    rows = [[name, *(f"{each.get(name, '')}" for each in tables)] for name in tables[0]]
    notes = [
        f"{label}: {each.unscored} tasks got no answer from the model, and are not scored."
        for label, each in columns.items()
        if each.unscored
    ]
    return Sheet(title, ["Family", *columns], rows, notes)


def experiment_sheet(history: History, experiment: Experiment) -> Sheet:
    number, spent = history.experiments.index(experiment) + 1, experiment.spending
    title = f"Cycle {number}, {experiment.outcome}: {experiment.title or experiment.objective}"
    sheet = Sheet(title)
    if experiment.before and experiment.after:
        names = (f"Version {experiment.base}", f"Version {experiment.candidate}")
        sheet = score_sheet(
            title, dict(zip(names, (experiment.before, experiment.after), strict=True))
        )
    cost = "" if spent.cost is None else f", ${spent.cost:.4f}"
    used = f"{spent.calls} calls, {spent.input_tokens + spent.output_tokens:,} tokens{cost}."
    sheet.notes.extend(filter(None, [experiment.why, f"Objective: {experiment.objective}. {used}"]))
    return sheet


def versions_sheet(title: str, history: History) -> Sheet:
    made = {each.candidate: each.outcome for each in history.experiments}
    rows = [
        [
            f"{number}{' (current)' * (number == history.current)}",
            "" if version.parent is None else str(version.parent),
            str(version.hidden.capability) if version.hidden else "",
            ": ".join(filter(None, [made.get(number, version.origin), history.change_in(number)])),
        ]
        for number, version in enumerate(history.versions)
    ]
    return Sheet(title, ["Version", "From", "Hidden capability", "Change"], rows)
