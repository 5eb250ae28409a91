"""Reads what founders hand in. Only a field's value counts: prose is never taken for a vote."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field, create_model, model_validator

from tertulia.formats.council.criteria import HIGHEST, LOWEST, read_score
from tertulia.models.ask import Malformed, read_json
from tertulia.models.request import Form
from tertulia.room.council_events import (
    Assessment,
    Ballot,
    Criterion,
    Proposal,
    Review,
    Revision,
    Round,
    Rule,
    Synthesis,
    Work,
)

_TITLE_CHARACTERS = 120
_PLACE = re.compile(r"(?:proposal ?)?#?(\d)", re.I | re.ASCII)
_NUMBER = r"#?[1-9](?![.,]?\d|[a-z%])"
_REFERENCE = re.compile(
    rf"(?<![Tt]his )(?:\b[Pp]roposals? |方案 ?|提案 ?){_NUMBER}"
    rf"(?:(?:,? (?:and|or) |, |[和、或与]){_NUMBER})*"
)


def _as_prose(value: object) -> str:
    """Turns a list or an object into text, as models often give prose in those forms."""
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_as_prose(each)}" for key, each in value.items())
    if isinstance(value, list):
        return "\n".join(("- " if value[1:] else "") + _as_prose(each) for each in value)
    return "" if value is None else str(value)


def _as_place(value: object) -> int | None:
    return int(found[1]) if (found := _PLACE.fullmatch(str(value).strip())) else None


def _as_approval(value: object) -> bool | None:
    return {"true": True, "false": False}.get(str(value).lower())


_Prose = Annotated[str, BeforeValidator(lambda value: _as_prose(value).strip())]
_Filled = Annotated[str, Field(min_length=1), BeforeValidator(lambda v: _as_prose(v).strip())]
_Score = Annotated[int, Field(ge=LOWEST, le=HIGHEST), BeforeValidator(read_score)]
# A critic knows proposals by their places in its own order, so no letter can be favoured.
_Place = Annotated[int, BeforeValidator(_as_place)]


class CouncilForm(Form):
    @model_validator(mode="before")
    @classmethod
    def _unwrapped(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Unwraps a form or proposal that a model has put in an object of its own."""
        for key, inner in [*fields.items()]:
            if isinstance(inner, dict) and (len(fields) == 1 or key.endswith("proposal")):
                fields = inner | fields
        return fields


class ProposalForm(CouncilForm):
    hypothesis: _Filled
    change: _Filled
    effect: _Filled = Field(validation_alias=AliasChoices("effect", "expected_effect"))
    risk: _Filled
    title: _Filled

    @property
    def proposal(self) -> Proposal:
        if len(title := " ".join(self.title.split())) > _TITLE_CHARACTERS:
            title = f"{title[: _TITLE_CHARACTERS - 1]}…"
        return Proposal(title, self.hypothesis, self.change, self.effect, self.risk)


class _AnswerToCritics(CouncilForm):
    accepted: _Prose = ""
    rejected: _Prose = ""


class RevisionForm(ProposalForm, _AnswerToCritics):
    """The answer to the critics, the proposal as revised, and then the answer to the person."""

    recommendation: _Prose = ""
    agreed: _Prose = ""
    split: _Prose = ""
    unique: _Prose = ""


class ReviewForm(CouncilForm):
    findings: _Prose = ""
    approve: Annotated[bool, BeforeValidator(_as_approval)]


class _Marks(Form):
    proposal: _Place
    critique: _Filled


class BallotForm(CouncilForm):
    scores: list[_Marks]
    backs: _Place
    case: _Prose = ""


def schema_for(wanted: Round, rule: Rule) -> type[Form] | None:
    """The schema for a round's answer. An implementation has none, as it is a document."""
    if wanted == "ballot":
        return _ballot_form(rule.criteria)
    forms: dict[Round, type[Form]] = {
        "proposal": ProposalForm,
        "revision": RevisionForm,
        "review": ReviewForm,
    }
    return forms.get(wanted)


def read_form(wanted: Round, answer: str, rule: Rule, order: Sequence[str]) -> Work:
    """Parses a round's answer. `order` is the proposals' labels, as the critic saw them."""
    if wanted == "ballot":
        return _ballot(read_json(answer, _ballot_form(rule.criteria)), order)
    if wanted == "review":
        return read_review(answer)
    if wanted == "proposal":
        return read_json(answer, ProposalForm).proposal
    form = read_json(answer, RevisionForm)
    if not form.accepted and not form.rejected:
        raise Malformed('it says neither what is "accepted" nor what is "rejected"')
    synthesis = Synthesis(form.recommendation, form.agreed, form.split, form.unique)
    answered = form.proposal, form.accepted, form.rejected
    return Revision(*answered, synthesis=synthesis if form.recommendation else None)


def read_review(answer: str) -> Review:
    form = read_json(answer, ReviewForm)
    if not form.approve and not form.findings:
        raise Malformed('it is not approved, and "findings" does not say why')
    return Review(form.approve, form.findings)


@lru_cache(maxsize=32)
def _ballot_form(criteria: tuple[Criterion, ...]) -> type[BallotForm]:
    # A criterion may have any name, even one that pydantic uses.
    scores: dict[str, Any] = {
        f"score_{at}": (_Score, Field(alias=each.name)) for at, each in enumerate(criteria)
    }
    marks: Any = create_model("Marks", __base__=_Marks, **scores)
    return create_model("Ballot", __base__=BallotForm, scores=(list[marks], ...))


def _ballot(form: BallotForm, order: Sequence[str]) -> Ballot:
    labels, assessed = dict(enumerate(order, 1)), {}

    def with_labels(text: str) -> str:
        def relabel(reference: re.Match[str]) -> str:
            return re.sub(r"#?(\d)", lambda n: labels.get(int(n[1]), n[1]), reference[0])

        return _REFERENCE.sub(relabel, text)

    if {form.backs, *(row.proposal for row in form.scores)} - labels.keys():
        raise Malformed(f'"proposal" and "backs" must each be one number from 1 to {len(order)}')
    for row in form.scores:
        if row.proposal in assessed:
            raise Malformed(f"proposal {row.proposal} is scored twice")
        scores = row.model_dump(by_alias=True, exclude={"proposal", "critique"})
        assessed[row.proposal] = Assessment(labels[row.proposal], scores, with_labels(row.critique))
    if missing := labels.keys() - assessed.keys():
        raise Malformed(f"proposal {min(missing)} is not scored")
    case = with_labels(form.case) or assessed[form.backs].critique
    return Ballot(tuple(assessed[place] for place in labels), labels[form.backs], case)
