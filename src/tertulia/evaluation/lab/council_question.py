"""What the council is told. It is given no hidden task, only totals."""

import json
from collections.abc import Sequence

from tertulia.evaluation.lab.entity import Entity, allowed
from tertulia.evaluation.lab.history import Experiment, History
from tertulia.evaluation.lab.scoring import Result
from tertulia.models.base import Traits
from tertulia.prompts import render
from tertulia.text.fitting import clipped

# For a large model and a small one: failures shown, experiments shown, and tokens of each quote.
_LARGE, _SMALL = (12, 12, 300), (1, 2, 45)


def described(entity: Entity, traits: Traits) -> str:
    settings = [(name, json.dumps(value), allowed(name)) for name, value in entity.settings.items()]
    prompt = clipped(entity.prompt, traits.window // (40 if traits.small else 12))[0]
    return render("entity", "small" if traits.small else "en", prompt=prompt, settings=settings)


def question_for(
    history: History, experiment: Experiment, development: Sequence[Result], traits: Traits
) -> str:
    most_failures, most_earlier, tokens = _SMALL if traits.small else _LARGE
    tokens = min(tokens, traits.window // 60)
    failed = [each for each in development if not each.score]
    failed.sort(key=lambda each: each.task.family != experiment.objective)
    failures = [
        {
            "family": each.task.family,
            "told": len(each.task.setup),
            "asked": clipped(each.task.question, tokens)[0],
            "expected": clipped(each.task.answers[0], tokens)[0],
            "replied": clipped(each.reply, tokens)[0],
        }
        for each in failed[:most_failures]
    ]
    earlier = [each for each in history.experiments if each.title and each is not experiment]
    return render(
        "objective",
        "small" if traits.small else "en",
        experiment=experiment,
        entity=described(history.entity, traits),
        hidden=history.versions[history.current].hidden,
        failures=failures,
        earlier=[(each, history.change_in(each.candidate)) for each in earlier[-most_earlier:]],
    )
