"""Reads what founders hand in. Only a field's value counts: prose is never taken for a vote."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from tertulia.fence.forms import Malformed, read_object
from tertulia.formats.council.criteria import HIGHEST, LOWEST, read_score
from tertulia.room.deliberation import (
    Assessment,
    Ballot,
    Proposal,
    Review,
    Revision,
    Round,
    Rule,
    Work,
)
from tertulia.text.encoding import printable, unix_lines

_TITLE_CHARACTERS = 120
_PLACE = re.compile(r"(?:proposal ?)?#?(\d)", re.I | re.ASCII)
_NUMBER = r"#?[1-9](?![.,]?\d|[a-z%])"
_REFERENCE = re.compile(
    rf"(?<![Tt]his )(?:\b[Pp]roposals? |方案 ?|提案 ?){_NUMBER}"
    rf"(?:(?:,? (?:and|or) |, |[和、或与]){_NUMBER})*"
)


def read_form(wanted: Round, answer: str, rule: Rule, order: Sequence[str]) -> Work:
    """`order` is the labels of the proposals, as a critic was shown them."""
    fields = read_object(answer)
    # Models wrap the form, or its proposal, in an object of its own.
    for key, inner in [*fields.items()]:
        if isinstance(inner, dict) and (len(fields) == 1 or key.endswith("proposal")):
            fields = inner | fields
    if wanted == "ballot":
        return _ballot(fields, rule, order)
    if wanted == "revision":
        return _revision(fields)
    return _review(fields) if wanted == "review" else _proposal(fields)


def _revision(fields: Mapping[str, Any]) -> Revision:
    accepted, rejected = (_text(fields, key, may_be_empty=True) for key in ("accepted", "rejected"))
    if not accepted and not rejected:
        raise Malformed('it says neither what is "accepted" nor what is "rejected"')
    return Revision(_proposal(fields), accepted, rejected)


def _review(fields: Mapping[str, Any]) -> Review:
    if (approved := {"true": True, "false": False}.get(str(fields.get("approve")).lower())) is None:
        raise Malformed('"approve" must be true or false')
    return Review(approved, _text(fields, "findings", may_be_empty=approved))


def _ballot(fields: Mapping[str, Any], rule: Rule, order: Sequence[str]) -> Ballot:
    """A critic knows proposals by their places in its `order`, so no letter can be favoured."""

    def label(written: object, field: str) -> str:
        found = _PLACE.fullmatch(str(written).strip())
        if not found or not 1 <= int(found[1]) <= len(order):
            raise Malformed(f'"{field}" must be one number from 1 to {len(order)}')
        return order[int(found[1]) - 1]

    def with_labels(text: str) -> str:
        places = {str(place): each for place, each in enumerate(order, 1)}
        return _REFERENCE.sub(
            lambda found: re.sub(r"#?(\d)", lambda n: places.get(n[1], n[1]), found[0]), text
        )

    rows, assessed = fields.get("scores"), {}
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise Malformed('"scores" must be a list with an object for each proposal')
    for row in rows:
        if (proposal := label(row.get("proposal"), "proposal")) in assessed:
            raise Malformed(f"proposal {order.index(proposal) + 1} is scored twice")
        scores = {each.name: _score(row, each.name) for each in rule.criteria}
        assessed[proposal] = Assessment(proposal, scores, with_labels(_text(row, "critique")))
    if missing := [place for place, each in enumerate(order, 1) if each not in assessed]:
        raise Malformed(f"proposal {missing[0]} is not scored")
    backs = label(fields.get("backs"), "backs")
    case = with_labels(_text(fields, "case", may_be_empty=True)) or assessed[backs].critique
    return Ballot(tuple(assessed[each] for each in order), backs, case)


def _proposal(fields: Mapping[str, Any]) -> Proposal:
    title = " ".join(_text(fields, "title").split())
    if len(title) > _TITLE_CHARACTERS:
        title = f"{title[: _TITLE_CHARACTERS - 1]}…"
    named = {"effect": fields.get("expected_effect"), **fields}
    hypothesis, change, effect, risk = (
        _text(named, key) for key in ("hypothesis", "change", "effect", "risk")
    )
    return Proposal(title, hypothesis, change, effect, risk)


def _score(row: Mapping[str, Any], name: str) -> int:
    if (score := read_score(row.get(name))) is None:
        raise Malformed(f'each "{name}" must be a whole number from {LOWEST} to {HIGHEST}')
    return score


def _text(fields: Mapping[str, Any], key: str, *, may_be_empty: bool = False) -> str:
    text = printable(unix_lines(_flat(fields.get(key)))).strip()
    if not text and not may_be_empty:
        raise Malformed(f'"{key}" is missing or empty')
    return text


def _flat(value: object) -> str:
    """Prose is often given as a list of points, or of objects."""
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_flat(each)}" for key, each in value.items())
    if isinstance(value, list):
        return "\n".join(("- " if value[1:] else "") + _flat(each) for each in value)
    return "" if value is None else str(value)
