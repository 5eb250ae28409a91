"""Carries out a council's steps. Code, not a model, checks the cost and closes each stage."""

import asyncio
from collections.abc import Callable

from tertulia.errors import TertuliaError
from tertulia.formats.council.cost import models_of, outlook
from tertulia.formats.council.findings import announcement
from tertulia.formats.council.founder import hand_in
from tertulia.formats.council.rules import Ask, Chair, labelled_authors
from tertulia.formats.steps import Step
from tertulia.languages.catalogues import translator
from tertulia.models.base import Fault, Model, ModelError
from tertulia.models.caller import Caller, OverBudget
from tertulia.models.probe import probe
from tertulia.replies.prompter import Prompter
from tertulia.room.council import Council
from tertulia.room.council_events import Proposal, StageClosed, Submitted
from tertulia.room.events import PersonaSpoke
from tertulia.room.meeting_events import MODERATOR
from tertulia.room.state import RoomState


async def carry_out(step: Step, room: RoomState, prompter: Prompter, caller: Caller) -> None:
    council = room.sitting
    assert council
    match step:
        case Ask():
            await hand_in(prompter, room, council, step, caller)
        case Chair():
            await _close_stage(room, council, step, prompter.get_model, caller)


async def _close_stage(
    room: RoomState,
    council: Council,
    step: Chair,
    get_model: Callable[[str], Model],
    caller: Caller,
) -> None:
    if step.duty == "check":
        await _check_models_and_cost(room, council, get_model, caller)
    authors = labelled_authors(council) if step.duty == "proposal" else ()
    caller.log(StageClosed(council.number, step.duty, authors))
    if step.duty == "council":
        name = translator(room.language)("chair.name")
        caller.log(PersonaSpoke(MODERATOR, name, announcement(council, room.language)))


async def _check_models_and_cost(
    room: RoomState, council: Council, get_model: Callable[[str], Model], caller: Caller
) -> None:
    cost = outlook(room, council, get_model).cost
    if caller.left is not None and cost and cost > caller.left:
        raise OverBudget(
            f"This council would cost about ${cost:.4f}, and the budget has "
            f"${max(caller.left, 0):.4f} left. Raise it with --budget, or in the room's settings."
        )
    done = dict(council.works(Proposal))
    due = {key: spec for key, spec in models_of(room, council).items() if key not in done}
    # If all share a model and it is unusable, the proposals fail at no cost and say the same.
    if "proposal" in council.closed or len(specs := [*dict.fromkeys(due.values())]) < 2:
        return
    checks = await asyncio.gather(
        *(_check(spec, get_model, caller) for spec in specs), return_exceptions=True
    )
    for founder, spec in due.items():
        error = checks[specs.index(spec)]
        if isinstance(error, TertuliaError) and not isinstance(error, OverBudget):
            fault = error.fault if isinstance(error, ModelError) else Fault.SETUP
            caller.log(Submitted(council.number, founder, "proposal", None, (), fault, str(error)))
        elif error:
            raise error


async def _check(spec: str, get_model: Callable[[str], Model], caller: Caller) -> None:
    await probe(get_model(spec), caller)
