"""A rule's criteria, as people write them and read them."""

import re
from collections.abc import Sequence
from fractions import Fraction

from tertulia.errors import InputError
from tertulia.room.council_events import Criterion
from tertulia.text.names import fold

LOWEST, HIGHEST = 1, 10
DEFAULT_CRITERIA = "feasibility, impact, risk"

_MOST_CRITERIA = 8
_CRITERION = re.compile(r"(\w[\w -]{0,29}?) ?(?:[=:] ?(-?)(\d{1,4}(?:\.\d{1,4}|/[1-9]\d{0,3})?))?")
# A ballot has fields of these names already.
_RESERVED = ("critic", "proposal", "author", "backs", "critique")


def read_criteria(text: str) -> tuple[Criterion, ...]:
    """Parses "impact=2, risk, cost=-1". Lower is better for a negative weight, and for risk."""
    criteria: dict[str, Criterion] = {}
    for piece in filter(None, map(str.strip, re.split("[,;、]", fold(text)))):
        if not (found := _CRITERION.fullmatch(piece)) or not Fraction(found[3] or 1):
            raise InputError(
                f"“{piece[:40]}” is not a criterion. Write a short name, with any weight above "
                "zero, as in: impact=2, risk, cost=-1 (a minus means that lower is better)."
            )
        name = found[1]
        if name in criteria or name in _RESERVED or name.isdecimal():
            raise InputError(f"“{name}” is taken, or is not a name. Call the criterion otherwise.")
        weight = str(Fraction(found[3] or 1))
        criteria[name] = Criterion(name, weight, bool(found[2]) or is_risk(name))
    if not 1 <= len(criteria) <= _MOST_CRITERIA:
        raise InputError(f"Give 1 to {_MOST_CRITERIA} criteria, such as: {DEFAULT_CRITERIA}.")
    return tuple(criteria.values())


def is_risk(name: str) -> bool:
    """Whether a criterion is a risk: "legal risk" is, "risk reduction" and "low risk" are not."""
    opposite = r"\b(?:low|less)|reduc|mitigat|manag|control|avoid|free|[低抗控]"
    return bool(re.search(r"\brisk|风险|風險", name)) and not re.search(opposite, name)


def formula(criteria: Sequence[Criterion]) -> str:
    def term(each: Criterion) -> str:
        value = f"({LOWEST + HIGHEST} - {each.name})" if each.lower_is_better else each.name
        return value if each.weight == "1" else f"{each.weight} × {value}"

    total = sum(Fraction(each.weight) for each in criteria)
    divisor = str(total) if total.denominator == 1 else f"({total})"
    return f"({' + '.join(map(term, criteria))}) / {divisor}"


def read_score(written: object) -> int | None:
    """Parses a score, or returns None unless it is a whole number on the scale."""
    found = re.fullmatch(
        r"0?(\d{1,2})(?:[.,]0{1,2})?(?: ?/ ?10)?", fold(str(written)).strip(), re.ASCII
    )
    return int(found[1]) if found and LOWEST <= int(found[1]) <= HIGHEST else None


def as_typed(criteria: Sequence[Criterion]) -> str:
    """The text that `read_criteria` reads as these."""
    return ", ".join(f"{e.name}={'-' * e.lower_is_better}{e.weight}" for e in criteria)
