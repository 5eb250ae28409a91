"""What the council is told. It is given no hidden task, only totals."""

import json
from collections.abc import Sequence

from tertulia.evaluation.lab.edits import Editable
from tertulia.evaluation.lab.entity import allowed, in_brief
from tertulia.evaluation.lab.history import Candidate, Experiment, History
from tertulia.evaluation.lab.scoring import Result
from tertulia.models.base import Traits
from tertulia.prompts import render, render_exactly
from tertulia.text.fitting import clipped

# For a large model and a small one: failures shown, changes shown, and tokens of each quote.
_LARGE, _SMALL = (12, 12, 300), (1, 2, 45)


def described(editable: Editable, traits: Traits) -> str:
    entity, edition = editable.entity, "small" if traits.small else "en"
    if contracts := editable.contracts:
        tokens = traits.window // (40 if traits.small else 6) // len(contracts)
        files = [(name, clipped(c.prompt, tokens)[0], c) for name, c in contracts.items()]
        return render_exactly("own_prompts", edition, files=files)
    settings = [(name, json.dumps(value), allowed(name)) for name, value in entity.settings.items()]
    prompt = clipped(entity.prompt, traits.window // (40 if traits.small else 12))[0]
    return render("entity", edition, prompt=prompt, settings=settings)


def question_for(
    editable: Editable,
    history: History,
    experiment: Experiment,
    development: Sequence[Result],
    traits: Traits,
) -> str:
    most_failures, most_earlier, tokens = _SMALL if traits.small else _LARGE
    tokens = min(tokens, traits.window // 60)
    failed = [each for each in development if each.score < 100]
    failed.sort(key=lambda each: (each.task.family != experiment.objective, each.score))
    failures = [
        {
            "family": each.task.family,
            "told": len(each.task.setup),
            "asked": clipped(each.task.question, tokens)[0],
            "expected": clipped(each.task.expected, tokens)[0],
            "replied": clipped(each.reply, tokens)[0],
            "score": each.score,
            "why": clipped(each.why, tokens)[0],
        }
        for each in failed[:most_failures]
    ]
    rubrics = {each.task.rubric for each in development} - {""}
    return render(
        "objective",
        "small" if traits.small else "en",
        experiment=experiment,
        is_own=bool(editable.contracts),
        entity=described(editable, traits),
        rubric=clipped(rubrics.pop(), traits.window // 20)[0] if len(rubrics) == 1 else "",
        hidden=history.versions[history.current].hidden,
        failures=failures,
        earlier=[
            each
            for earlier in history.experiments
            if earlier.title and earlier is not experiment
            for each in _tried_in(earlier, history)
        ][-most_earlier:],
    )


def _tried_in(experiment: Experiment, history: History) -> list[dict[str, object]]:
    base = history.versions[experiment.base].entity
    chosen = None if experiment.candidate is None else history.versions[experiment.candidate].entity
    whole = Candidate(experiment.title, experiment.decision, entity=chosen)
    tried: list[dict[str, object]] = []
    for each in experiment.candidates or [whole]:
        is_chosen = each.decision == experiment.decision and not each.why
        why = experiment.why if is_chosen else each.why or "Another did better in development."
        tried.append(
            {
                "objective": experiment.objective,
                "outcome": experiment.outcome if is_chosen else "rejected",
                "candidate": each,
                "change": in_brief(base, each.entity) if each.entity else "",
                "why": why,
            }
        )
    return tried
