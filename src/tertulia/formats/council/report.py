"""A verdict as JSON, with the record that it can be recounted from. Fields are never renamed."""

from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any

from tertulia.formats.council.counting import Count, Poll, shown
from tertulia.formats.council.criteria import formula
from tertulia.formats.council.rules import order_shown
from tertulia.formats.council.verdict import (
    count_of,
    decision,
    dissent,
    poll_of,
    shared_model,
    synthesis_of,
)
from tertulia.room.council import Council
from tertulia.room.council_events import (
    Ballot,
    CouncilCalled,
    Implementation,
    Review,
    Revision,
    Rule,
    Stage,
    Submitted,
)
from tertulia.room.reports import usage_report
from tertulia.room.state import RoomState

RECORD_VERSION = 1


@dataclass(frozen=True)
class Record:
    version: int
    call: CouncilCalled
    # The authors of proposals A, B, C and so on.
    authors: tuple[str, ...]
    closed: tuple[Stage, ...]
    submissions: tuple[Submitted, ...]
    # When each was logged, in seconds since 1970.
    times: tuple[float, ...]


def status(room: RoomState, council: Council) -> tuple[str, str]:
    """Returns `sitting`, or else how the council's last sitting ended, and why."""
    if council.is_finished:
        return "answered", ""
    if room.sitting is council:
        return "sitting", ""
    turn = council.turn
    return (turn.status, turn.why) if turn and turn.status else ("stopped", "")


def count_report(
    rule: Rule, poll: Poll, count: Count | None, council: Council | None = None
) -> dict[str, Any]:
    """The count as JSON. With no count, it shows no verdict."""
    return {
        "winner": count and count.winner.proposal,
        "tied": list(count.tied) if count else [],
        "tie_break": count and count.tie_break,
        "margin": count and _exact(count.margin),
        "robust": bool(count and count.is_robust),
        "pivotal": count.pivotal if count else {},
        "split": count and count.is_split,
        "ranking": [
            {
                "proposal": each.proposal,
                "score": _exact(each.score),
                "critics": each.critics,
                "rounded": None if each.score is None else shown(each.score),
                "author": each.author,
                "risk": _exact(each.risk),
                "backers": list(each.backers),
            }
            for each in (count.ranking if count else ())
        ],
        "dissent": [asdict(each) for each in dissent(poll, count, council)] if count else [],
        "rule": formula(rule.criteria),
    }


def verdict_report(council: Council) -> dict[str, Any]:
    """The verdict as JSON: everything that can be derived from the record."""
    names, decided = council.names, decision(council)

    def works(kind: type[Revision | Implementation | Review]) -> list[dict[str, Any]]:
        found = [{"founder": names[key], **asdict(work)} for key, work in council.works(kind)]
        return [{key: each[key] for key in each if key != "synthesis"} for each in found]

    return {
        "absent": [
            {
                "founder": names[each.founder],
                "round": each.round,
                "fault": each.fault,
                "message": each.why,
            }
            for each in council.absences
        ],
        **count_report(council.call.rule, poll_of(council), count_of(council), council),
        "shared_model": shared_model(council),
        "question": council.call.text,
        "answer": (synthesis := synthesis_of(council)) and asdict(synthesis),
        "decision": decided and asdict(decided),
        "proposals": {label: asdict(each) for label, each in council.proposals.items()},
        "orders": {names[key]: order_shown(council, key) for key, _ in council.works(Ballot)},
        "revision": next(iter(works(Revision)), None),
        "implementations": works(Implementation),
        "reviews": works(Review),
    }


def council_report(name: str, room: RoomState, council: Council) -> dict[str, Any]:
    ended, why = status(room, council)
    record = Record(
        *(RECORD_VERSION, council.call, tuple(council.authors.values())),
        *(tuple(sorted(council.closed)), tuple(council.submissions), tuple(council.times)),
    )
    return {
        **verdict_report(council),
        "room": name,
        "status": ended,
        "why": why,
        "usage": usage_report(council.spending),
        "record": asdict(record),
    }


def _exact(value: Fraction | None) -> str | None:
    return None if value is None else str(value)
