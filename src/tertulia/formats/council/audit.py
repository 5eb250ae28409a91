"""Recounts a record from the models' own words, and says where it differs from what is claimed.

A record is not signed, so this finds a mistake or an edit, and not a whole forgery.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from tertulia.errors import InputError
from tertulia.formats.council import forms
from tertulia.formats.council.founder import document_in
from tertulia.formats.council.report import RECORD_VERSION, Record, verdict_report
from tertulia.formats.council.rules import labelled_authors, order_shown, quorum
from tertulia.models.ask import Malformed
from tertulia.room.council import Council
from tertulia.room.council_events import (
    Ballot,
    Implementation,
    Proposal,
    Revision,
    StageClosed,
    Submitted,
)


@dataclass(frozen=True)
class Audit:
    # The council as rebuilt from the models' outputs, whatever the record claims.
    council: Council
    problems: list[str]


def audit(text: str, source: str) -> Audit:
    claimed, record = _read(text, source)
    council, problems = Council(record.call), []
    try:
        council.apply(StageClosed(council.number, "proposal", record.authors), 0, 0)
        council.closed = set(record.closed)
        for submitted in record.submissions:
            reread = _reread(council, submitted)
            if reread != submitted:
                whose = f"{council.names[submitted.founder]}'s {submitted.round}"
                problems.append(f"{whose} is not what the model's output says.")
            council.apply(reread, 0, 0)
        problems += _rule_violations(council)
        recount = json.loads(json.dumps(verdict_report(council)))
    except (LookupError, ValueError, ArithmeticError, StopIteration):
        raise InputError(f"{source} is damaged: its founders, labels or rule do not fit.") from None
    problems += [
        f"“{key}” differs from the recount."
        for key, value in recount.items()
        if claimed.get(key) != value
    ]
    return Audit(council, problems)


def _read(text: str, source: str) -> tuple[dict[str, Any], Record]:
    remedy = "Give a room's name, or a file with what `council run --json` printed."
    try:
        claimed = json.loads(text)
        if claimed["record"]["version"] > RECORD_VERSION:
            raise InputError(f"{source} is from a newer Tertulia. Update Tertulia.")
        return claimed, TypeAdapter(Record).validate_python(claimed["record"])
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(f"{source} is damaged at record.{place}. {remedy}") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(f"{source} is not a council's record. {remedy}") from None


def _reread(council: Council, submitted: Submitted) -> Submitted:
    if not submitted.outputs:
        return replace(submitted, work=None)
    text = submitted.outputs[-1].text
    if submitted.round == "implementation":
        if not isinstance(work := submitted.work, Implementation):
            return submitted
        return replace(submitted, work=replace(work, text=document_in(text)))
    order = order_shown(council, submitted.founder) if submitted.round == "ballot" else []
    try:
        read = forms.read_form(submitted.round, text, council.call.rule, order)
    except Malformed:
        return replace(submitted, work=None)
    # A model that was not asked for a synthesis may still have used its keys.
    if isinstance(read, Revision) and getattr(submitted.work, "synthesis", None) is None:
        read = replace(read, synthesis=None)
    return replace(submitted, work=read)


def _rule_violations(council: Council) -> Iterator[str]:
    if "proposal" in council.closed and labelled_authors(council) != (*council.authors.values(),):
        yield "The labels are not those that the seed gives."
    for kind, noun in ((Proposal, "proposal"), (Ballot, "ballot")):
        given = [founder for founder, _ in council.works(kind)]
        if len(given) != len(set(given)):
            yield f"A founder has more than one {noun}."
        if noun in council.closed and len(set(given)) < quorum(len(council.names)):
            yield f"There are too few {noun}s for a quorum."
    heard = {each.founder for each in council.submissions if each.round == "ballot"}
    if "ballot" in council.closed and set(council.authors.values()) - heard:
        yield "A critic has neither a ballot nor a recorded absence."
