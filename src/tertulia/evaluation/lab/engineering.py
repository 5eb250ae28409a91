"""Turns the council's decision into an edit, which a reviewer may send back."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tertulia.evaluation.lab import edits
from tertulia.evaluation.lab.council_question import described
from tertulia.evaluation.lab.entity import SETTINGS, Entity, diff, values_of
from tertulia.evaluation.lab.history import Attempt, Experiment
from tertulia.evaluation.lab.tasks import Task
from tertulia.formats.council.forms import ReviewForm, read_review
from tertulia.models.ask import Answer, Malformed, ask
from tertulia.models.base import Model, Traits
from tertulia.models.caller import Caller
from tertulia.models.request import Request
from tertulia.prompts import render
from tertulia.room.council_events import Review
from tertulia.room.signals import Progress
from tertulia.text.length import words
from tertulia.text.sentences import dotted_endings

MOST_ATTEMPTS = 3
_REPLY_TOKENS, _SMALL_REPLY_TOKENS = 1500, 300


@dataclass(frozen=True)
class EditWriter:
    experiment: Experiment
    entity: Entity
    seen: Sequence[Task]
    caller: Caller
    save: Callable[[], None]

    async def build(self, engineer: Model, reviewer: Model) -> Entity | None:
        """Writes and reviews edits, resuming from the last saved. Returns None if none passed."""
        attempts = self.experiment.attempts
        while not attempts or not attempts[-1].is_approved:
            if attempts and not attempts[-1].problem:
                await self._review(reviewer, attempts[-1])
            elif len(attempts) < MOST_ATTEMPTS:
                attempts.append(await self._write(engineer))
            else:
                return None
            self.save()
        return edits.edited(self.entity, attempts[-1].edit, ())

    async def _write(self, model: Model) -> Attempt:
        self.caller.show(Progress("The engineer is writing the edit"))
        traits = await self.caller.prepare(model)
        cue = render(
            "engineer",
            "small" if traits.small else "en",
            entity=described(self.entity, traits),
            decision=self.experiment.decision,
            earlier=self.experiment.attempts[-1:],
            most_settings=edits.MOST_SETTINGS,
            most_characters=edits.MOST_CHARACTERS,
        )
        changes = _single_changes(self.entity, self.experiment.decision)
        request = self._request(cue, render("engineer_form", "small", changes=changes), traits)
        attempt = Attempt("")

        def read(answer: Answer) -> Entity:
            attempt.edit = answer.text
            return edits.edited(self.entity, answer.text, self.seen)

        try:
            # Each try is an attempt on the experiment's record.
            await ask(self.caller, model, request, edits.Edit, read, tries=1)
        except Malformed as error:
            attempt.problem = f"The edit is invalid: {error}."
        return attempt

    async def _review(self, model: Model, attempt: Attempt) -> None:
        self.caller.show(Progress("The edit is under review"))
        change = diff(self.entity, edits.edited(self.entity, attempt.edit, ()))
        cue = render("edit_review", "en", experiment=self.experiment, diff=change)
        form = render("council_form", "small", round="review", endings=dotted_endings(cue))
        request = self._request(cue, form, await self.caller.prepare(model))

        def read(answer: Answer) -> Review:
            attempt.review = answer.text
            return read_review(answer.text)

        try:
            review = await ask(self.caller, model, request, ReviewForm, read)
        except Malformed as error:
            attempt.problem = f"The review could not be read: {error}."
        else:
            attempt.is_approved = review.approved
            attempt.problem = "" if review.approved else f"The reviewer objected: {review.findings}"

    def _request(self, cue: str, grammar: str, traits: Traits) -> Request:
        tokens = _SMALL_REPLY_TOKENS if traits.small else _REPLY_TOKENS
        seed = len(self.experiment.attempts)
        return Request(
            render("workshop", "en"), (), cue, tokens, seed, grammar=grammar, copies=True
        )


def _single_changes(entity: Entity, decision: str) -> list[str]:
    """Each valid change of a setting that the decision names, as a literal of a grammar."""
    changes: list[tuple[str, object]] = []
    for name in SETTINGS:
        values = values_of(name)
        if name == "tools":
            values = [[*entity.tools, each] for each in values if each not in entity.tools]
        changes += [(name, value) for value in values if value != entity.settings[name]]
    said = "".join(words(decision))
    named = [change for change in changes if any(sign in said for sign in _signs(*change))]
    return [json.dumps(json.dumps(dict([change]))) for change in named]


def _signs(name: str, value: object) -> list[str]:
    """What a decision would say if it meant this change."""
    if isinstance(value, list):
        signs = value[-1:]
    else:
        signs = [name.rpartition(".")[2], *([value] if isinstance(value, str) else [])]
    return ["".join(words(each)) for each in signs]
