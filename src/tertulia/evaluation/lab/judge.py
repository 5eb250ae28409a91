"""A model that marks replies by a rubric, and its check against the person's own marks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from pydantic import Field

from tertulia.errors import InputError
from tertulia.evaluation.lab.answers import Answers
from tertulia.evaluation.lab.cases import Marked
from tertulia.evaluation.lab.checks import Mark
from tertulia.evaluation.lab.scoring import Judging
from tertulia.evaluation.lab.tasks import Task, digest
from tertulia.models.ask import Answer, Malformed, ask, read_json
from tertulia.models.base import Fault, Model, ModelError
from tertulia.models.budget import Budget
from tertulia.models.caller import Caller
from tertulia.models.request import Form, Request
from tertulia.prompts import render, render_exactly

# A judge that guessed, or gave every reply one mark, would reach 50.
LEAST_AGREEMENT = 75
_REPLY_TOKENS = 600


class _Verdict(Form):
    findings: str
    mark: float = Field(ge=0, le=10)


@dataclass(frozen=True)
class Judge:
    model: Model
    answers: Answers

    async def mark(self, task: Task, reply: str, caller: Caller) -> Mark:
        cue = render_exactly("lab_judge", "en", task=task, reply=reply)
        request = Request(render("workshop", "en"), (), cue, _REPLY_TOKENS, temperature=0)

        def read(answer: Answer) -> str:
            return read_json(answer.text, _Verdict).model_dump_json()

        try:
            said = await self.answers.once(
                digest(self.model.spec, cue),
                caller,
                lambda: ask(caller, self.model, request, _Verdict, read),
            )
        except Malformed as error:
            fault = (
                f"The mark from {self.model.spec} could not be read: {error}. Try another --judge."
            )
            raise ModelError(Fault.EMPTY, fault) from None
        verdict = _Verdict.model_validate_json(said.text)
        return Mark(10 * verdict.mark, verdict.findings)

    async def checked(self, marked: Sequence[Marked], budget: Budget) -> Judging:
        """Compares orders and not marks, so the person may use any scale."""
        spec, own = self.model.spec, dict[Marked, float]()
        if not marked:
            if (await self.model.prepare(budget.show)).small:
                raise InputError(
                    f"{spec} is too small to trust as a judge. Name another with --judge, or give "
                    "your own marks in marks.csv for it to be checked against."
                )
            return Judging(spec)

        async def mark(each: Marked, caller: Caller) -> None:
            own[each] = (await self.mark(each.task, each.reply, caller)).score

        await budget.each(marked, mark)
        orders = [
            (a.mark - b.mark) * (own[a] - own[b])
            for a, b in combinations(marked, 2)
            if a.mark != b.mark
        ]
        agreement = 100 * fmean((each > 0) + (each == 0) / 2 for each in orders)
        judging = Judging(spec, len(marked), int(agreement))
        if agreement < LEAST_AGREEMENT:
            raise InputError(
                f"{judging.summary} It takes {LEAST_AGREEMENT}%, so nothing was scored. Say in the "
                "rubric what your marks reward, or name another model with --judge."
            )
        return judging
