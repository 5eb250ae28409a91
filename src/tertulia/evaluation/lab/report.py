"""A lab's history, for people and for programs."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from tertulia.evaluation.lab.entity import diff, in_brief
from tertulia.evaluation.lab.history import Experiment, History
from tertulia.evaluation.lab.scoring import Result, Scores
from tertulia.exchange.sheets import Sheet, quoted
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
    fields: dict[str, Any] = asdict(experiment) | {"usage": usage_report(experiment.spending)}
    del fields["spending"]
    base = history.versions[experiment.base].entity
    for shown, each in zip(fields["candidates"], experiment.candidates, strict=True):
        shown["diff"] = diff(base, each.entity) if shown.pop("entity") and each.entity else ""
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
    notes += {each.judge.summary for each in columns.values() if each.judge}
    return Sheet(title, ["Family", *columns], rows, notes)


def failure_report(result: Result) -> dict[str, Any]:
    shown = {"input": result.task.question, "expected": result.task.expected}
    return shown | {"reply": result.reply, "score": round(result.score, 1), "why": result.why}


def failures_sheet(failed: Sequence[Result]) -> Sheet:
    columns = {
        "Asked": [each.task.question for each in failed],
        "Expected": [each.task.expected for each in failed],
        "Replied": [each.reply for each in failed],
        "Why": [each.why for each in failed],
    }
    shown = {n: [e and quoted(e, 160) for e in cells] for n, cells in columns.items() if any(cells)}
    if is_partial := any(each.score for each in failed):
        shown["Score"] = [f"{each.score:.0f}" for each in failed]
    title = "Short of full marks" if is_partial else "Failures"
    return Sheet(title, [*shown], [[*row] for row in zip(*shown.values(), strict=True)])


def experiment_sheet(history: History, experiment: Experiment) -> Sheet:
    number, spent = history.experiments.index(experiment) + 1, experiment.spending
    subject = experiment.title or experiment.objective
    title = f"Cycle {number}, {experiment.outcome}" + (subject and f": {subject}")
    sheet = Sheet(title)
    if experiment.before and experiment.after:
        names = (f"Version {experiment.base}", f"Version {experiment.candidate}")
        sheet = score_sheet(
            title, dict(zip(names, (experiment.before, experiment.after), strict=True))
        )
    cost = "" if spent.cost is None else f", ${spent.cost:.4f}"
    used = f"{spent.calls} calls, {spent.input_tokens + spent.output_tokens:,} tokens{cost}."
    notes = [experiment.why, *_candidate_notes(history, experiment)]
    objective = experiment.objective and f"Objective: {experiment.objective}. "
    sheet.notes.extend(filter(None, [*notes, objective + used]))
    return sheet


def _candidate_notes(history: History, experiment: Experiment) -> list[str]:
    base, notes = history.versions[experiment.base].entity, list[str]()
    for number, each in enumerate(experiment.candidates, 1):
        parts = [f"Candidate {number}, {quoted(each.title)}:"]
        if each.entity:
            parts.append((change := in_brief(base, each.entity)) + "." * (change[-1] != "”"))
        if each.development and experiment.development:
            new, old = each.development.capability, experiment.development.capability
            parts.append(f"It scored {new:g} in development, against {old:g}.")
        if experiment.candidate is not None and each.decision == experiment.decision:
            parts.append("It went on to the hidden tasks.")
        notes.append(" ".join([*parts, each.why]).strip())
    return notes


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
