"""Calls a council in a room, and runs it to its end. Afterwards the room goes on as it was."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from tertulia.errors import InputError, NotFound
from tertulia.formats.council.cost import Outlook, models_of, outlook
from tertulia.formats.council.criteria import DEFAULT_CRITERIA, as_typed, read_criteria
from tertulia.formats.council.page import record_page
from tertulia.formats.council.report import council_report
from tertulia.formats.council.rules import FEWEST_FOUNDERS, MOST_FOUNDERS, quorum
from tertulia.formats.council.verdict import decision
from tertulia.formats.running_room import RunningRoom
from tertulia.models.registry import Registry
from tertulia.room import events, limits
from tertulia.room.cast import Cast
from tertulia.room.council import Council
from tertulia.room.council_events import CouncilCalled, CouncilResumed, Founder, Rule
from tertulia.room.reports import json_line
from tertulia.room.signals import Viewer, unwatched

RecordFormat = Literal["json", "html"]

USUAL_FOUNDERS = 5
USUAL_RETURNS = 2
_MOST_RETURNS = 5


@dataclass(frozen=True)
class Terms:
    question: str
    # By name, or how many of the first in the cast. None is five, or as many as there are.
    founders: Sequence[str] | int | None = None
    # By founder's name, where "" is the room's model; or a list that the founders share in turn.
    models: Mapping[str, str] | Sequence[str] = field(default_factory=tuple)
    criteria: str = DEFAULT_CRITERIA
    implement: bool = False
    returns: int = USUAL_RETURNS

    def __post_init__(self) -> None:
        read_criteria(self.criteria)
        if isinstance(self.founders, int):
            _check_size(self.founders)
        if not 0 <= self.returns <= _MOST_RETURNS:
            raise InputError(f"A review may send the work back 0 to {_MOST_RETURNS} times.")


def checked_question(question: str) -> str:
    return limits.checked_text(question, "The question", limits.MESSAGE_CHARACTERS)


def council_of(room: RunningRoom, number: int | None = None) -> Council:
    """The room's council with this number, or by default its latest."""
    councils = room.state.councils
    if council := councils.get(max(councils, default=0) if number is None else number):
        return council
    raise NotFound(f"“{room.name}” has no such council. A question put to the council calls one.")


def estimate(
    room: RunningRoom, terms: Terms, models: Registry, held: Council | None = None
) -> Outlook:
    """Estimates the cost of a new council, or of the rest of the one that is `held`."""
    council = held or Council(_call(room, terms, None))
    if terms.implement and not council.call.implement:
        council = copy(council)
        council.call = replace(council.call, implement=True, returns=terms.returns)
        council.closed = council.closed - {"council"}
    cast = _with_models(room.state.cast, council.call.founders, terms.models, models)
    return outlook(room.state, council, models.get, cast)


def already_asked(room: RunningRoom, terms: Terms, models: Registry) -> Council | None:
    """The room's latest council, if it was called on just these terms and this material."""
    for council in [*room.state.councils.values()][-1:]:
        earlier = council.call
        again = replace(_call(room, terms, None), council=earlier.council)
        again = replace(again, author=earlier.author, name=earlier.name)
        is_same = replace(again, implement=earlier.implement, returns=earlier.returns) == earlier
        if not is_same or council.is_outdated:
            return None
        # Before a verdict, another model continues the council; after one, it calls a new one.
        cast = _with_models(room.state.cast, earlier.founders, terms.models, models)
        wanted = models_of(room.state, council, cast)
        used = (
            (each.founder, output.model)
            for each in council.submissions
            for output in each.outputs
            if each.work
        )
        if not council.is_finished or all(wanted[founder] == spec for founder, spec in used):
            return council
    return None


async def convene(
    room: RunningRoom, terms: Terms, models: Registry, author: str | None = None
) -> Council:
    """Calls a new council. What was said in the room before is its context."""
    terms = replace(terms, question=checked_question(terms.question))
    await room.ready()
    await room.require_idle()
    call = _call(room, terms, author)
    await assign_models(room, call.founders, terms.models, models)
    await room.log(call)
    return council_of(room, call.council)


async def assign_models(
    room: RunningRoom,
    founders: Sequence[Founder],
    wanted: Mapping[str, str] | Sequence[str],
    models: Registry,
) -> None:
    """Gives the founders these models, which become their own in this room."""
    if (cast := _with_models(room.state.cast, founders, wanted, models)) != room.state.cast:
        await room.log(events.CastSet(cast))


async def resume(room: RunningRoom, council: Council) -> None:
    await room.ready()
    if not council.is_finished and room.state.sitting is not council:
        await room.require_idle()
        await room.log(CouncilResumed(council.number))


def to_finish(room: RunningRoom, terms: Terms, models: Registry) -> Council | None:
    """The council that these terms resume, or None. With no question, it is the latest."""
    return already_asked(room, terms, models) if terms.question else council_of(room)


async def take_up(
    room: RunningRoom, terms: Terms, models: Registry, author: str | None = None
) -> Council:
    """Calls a council, unless there is one to finish."""
    if not (council := to_finish(room, terms, models)):
        return await convene(room, terms, models, author)
    if not council.is_finished:
        await assign_models(room, council.call.founders, terms.models, models)
    if terms.implement and not council.call.implement:
        await implement(room, council, terms.returns)
    await resume(room, council_of(room, council.number))
    return council_of(room, council.number)


async def implement(room: RunningRoom, council: Council, returns: int = USUAL_RETURNS) -> None:
    """Has a council write up its decision, though it was not called to. No vote is taken again."""
    await room.ready()
    await room.require_idle()
    await room.log(CouncilResumed(council.number, returns))


def reopened(council: Council, facts: str) -> Terms:
    """The terms of a new round: the same founders, rule and question, with new facts."""
    facts, call = checked_question(facts), council.call
    decided = decision(council)
    earlier = f"An earlier round, without these facts, decided: {decided.title}" if decided else ""
    question = f"{call.text}\n\nNew facts:\n{facts}\n\n{earlier}".strip()
    founders = [each.name for each in call.founders]
    return Terms(question, founders, criteria=as_typed(call.rule.criteria))


async def sit(room: RunningRoom, show: Viewer = unwatched) -> None:
    if room.state.sitting:
        await room.carry_on(show)


def report(room: RunningRoom, council: Council) -> dict[str, Any]:
    return council_report(room.name, room.state, council)


def export(room: RunningRoom, council: Council, record_format: RecordFormat) -> str:
    if record_format == "html":
        return record_page(council, room.state.language)
    return json_line(report(room, council))


def _call(room: RunningRoom, terms: Terms, author: str | None) -> CouncilCalled:
    state = room.state
    if isinstance(terms.founders, Sequence):
        ids = [*dict.fromkeys(state.cast.card(name).id for name in terms.founders)]
    else:
        ids = state.active_personas[: terms.founders or USUAL_FOUNDERS]
        if len(ids) < (terms.founders or FEWEST_FOUNDERS):
            raise InputError(
                f"This council needs {terms.founders or FEWEST_FOUNDERS} founders, and the room "
                f"has {len(ids)} personas who may speak. Choose a larger cast, or unmute some."
            )
    _check_size(len(ids))
    founders = tuple(
        Founder(card.id, card.name, card.lane)
        for card in (state.cast.persona(each).card for each in ids)
    )
    return CouncilCalled(
        *(max(state.councils, default=0) + 1, *room.speaker(author), terms.question, founders),
        Rule(read_criteria(terms.criteria), state.settings.seed),
        quorum(len(founders)),
        terms.implement,
        terms.returns if terms.implement else 0,
    )


def _check_size(founders: int) -> None:
    if not FEWEST_FOUNDERS <= founders <= MOST_FOUNDERS:
        raise InputError(f"A council has {FEWEST_FOUNDERS} to {MOST_FOUNDERS} founders.")


def _with_models(
    cast: Cast,
    founders: Sequence[Founder],
    wanted: Mapping[str, str] | Sequence[str],
    models: Registry,
) -> Cast:
    if isinstance(wanted, Mapping):
        specs = {cast.card(name).id: spec for name, spec in wanted.items()}
    elif len(wanted) > len(founders):
        raise InputError(f"There are {len(wanted)} models for {len(founders)} founders. Drop some.")
    else:
        specs = {each.id: wanted[at % len(wanted)] for at, each in enumerate(founders) if wanted}
    own = {key: models.check(spec) if spec.strip() else None for key, spec in specs.items()}
    personas = (replace(each, model=own.get(each.card.id, each.model)) for each in cast.personas)
    return replace(cast, personas=tuple(personas))
