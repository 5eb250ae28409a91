"""Turns one of the council's proposals into an edit, which a reviewer may send back."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from tertulia.evaluation.lab import edits
from tertulia.evaluation.lab.council_question import described
from tertulia.evaluation.lab.entity import PROMPT_FILE, SETTINGS, Entity, diff, values_of
from tertulia.evaluation.lab.history import Attempt, Candidate
from tertulia.formats.council.forms import ReviewForm, read_review
from tertulia.models.ask import Answer, Malformed, ask
from tertulia.models.base import Model, Traits
from tertulia.models.caller import Caller
from tertulia.models.request import Request
from tertulia.prompts import render, render_exactly
from tertulia.room.council_events import Review
from tertulia.room.signals import Progress
from tertulia.text.length import words
from tertulia.text.sentences import dotted_endings

MOST_ATTEMPTS = 3
_REPLY_TOKENS, _SMALL_REPLY_TOKENS = 3000, 300


@dataclass(frozen=True)
class EditWriter:
    question: str
    candidate: Candidate
    editable: edits.Editable
    caller: Caller
    save: Callable[[], None]

    async def build(self, engineer: Model, reviewer: Model) -> Entity | None:
        """Writes and reviews edits, resuming from the last saved. Returns None if none passed."""
        attempts = self.candidate.attempts
        if attempts and not attempts[-1].problem:
            try:
                self.editable.edited(attempts[-1].edit)
            except Malformed as error:
                # The cases or lab.toml have changed since it was written.
                attempts[-1].is_approved, attempts[-1].problem = False, _invalid(error)
        while not attempts or not attempts[-1].is_approved:
            if attempts and not attempts[-1].problem:
                await self._review(reviewer, attempts[-1])
            elif len(attempts) < MOST_ATTEMPTS:
                attempts.append(await self._write(engineer))
            else:
                return None
            self.save()
        return self.editable.edited(attempts[-1].edit)

    async def _write(self, model: Model) -> Attempt:
        self.caller.show(Progress("The engineer is writing the edit"))
        traits = await self.caller.prepare(model)
        editable, own_file = self.editable, next(iter(self.editable.contracts), "")
        cue = render_exactly(
            "engineer",
            "small" if traits.small else "en",
            entity=described(editable, traits),
            own_file=own_file,
            decision=self.candidate.decision,
            earlier=self.candidate.attempts[-1:],
            most_settings=edits.MOST_SETTINGS,
            most_characters=editable.most_characters,
        )
        changes = [] if own_file else _single_changes(editable.entity, self.candidate.decision)
        file = json.dumps(json.dumps(own_file or PROMPT_FILE))
        grammar = render("engineer_form", "small", changes=changes, file=file)
        request = self._request(cue, grammar, traits)
        attempt = Attempt("")

        def read(answer: Answer) -> Entity:
            attempt.edit = answer.text
            return editable.edited(answer.text)

        try:
            # Each try is an attempt on the experiment's record.
            await ask(self.caller, model, request, None if own_file else edits.Edit, read, tries=1)
        except Malformed as error:
            attempt.problem = _invalid(error)
        return attempt

    async def _review(self, model: Model, attempt: Attempt) -> None:
        self.caller.show(Progress("The edit is under review"))
        change = diff(self.editable.entity, self.editable.edited(attempt.edit))
        cue = render(
            "edit_review",
            "en",
            question=self.question,
            decision=self.candidate.decision,
            is_own=bool(self.editable.contracts),
            diff=change,
        )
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
        tokens = _SMALL_REPLY_TOKENS if traits.small else min(_REPLY_TOKENS, traits.window // 4)
        seed = len(self.candidate.attempts)
        return Request(
            render("workshop", "en"), (), cue, tokens, seed, grammar=grammar, copies=True
        )


def _invalid(error: Malformed) -> str:
    return f"The edit is invalid: {error}."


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
