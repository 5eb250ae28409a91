"""What the rest of a council is likely to cost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tertulia.models.base import Model, Usage
from tertulia.room.cast import Cast
from tertulia.room.council import Council
from tertulia.room.council_events import Ballot, Implementation, Proposal, Review, Revision
from tertulia.room.limits import MATERIAL_TOKENS
from tertulia.room.state import RoomState
from tertulia.text.length import estimate_tokens

# Tokens that each part usually comes to.
_INSTRUCTIONS, _PROPOSAL, _CRITIQUE, _DOCUMENT = 450, 350, 110, 1200
_MOST_FILES, _MOST_CONTEXT = MATERIAL_TOKENS, 3000


@dataclass(frozen=True)
class Outlook:
    """An estimate that assumes no repair, nothing sent back, nothing cached and no thinking."""

    calls: int
    # In US dollars; None when a price is unknown.
    cost: float | None


def models_of(room: RoomState, council: Council, cast: Cast | None = None) -> dict[str, str]:
    """Each founder's model as it is now, which is what a retry would use."""
    own = {persona.card.id: persona.model for persona in (cast or room.cast).personas}
    return {founder: own.get(founder) or room.settings.model for founder in council.names}


def outlook(
    room: RoomState, council: Council, get_model: Callable[[str], Model], cast: Cast | None = None
) -> Outlook:
    """Estimates the remaining calls. `cast` holds models that the room has not been given yet."""
    models, seats = models_of(room, council, cast), len(council.authors or council.names)
    files = "".join(p.text[:2000] for each in room.files_of(None) for p in each.passages[:400])
    talk = "".join(line.text[:4000] for line in room.lines[-40:] if line.seq != council.began)
    shared = (
        _INSTRUCTIONS
        + estimate_tokens(council.call.text + room.brief)
        + min(_MOST_FILES, estimate_tokens(files))
        + min(_MOST_CONTEXT, estimate_tokens(talk))
    )
    # Each call, with the founders that it may fall to.
    calls: list[tuple[Sequence[str], Usage]] = []
    if "proposal" not in council.closed:
        due = models.keys() - dict(council.works(Proposal))
        calls += [([founder], Usage(shared, _PROPOSAL)) for founder in due]
    if "ballot" not in council.closed:
        due = set(council.authors.values() or models) - dict(council.works(Ballot)).keys()
        ballot = Usage(shared + _PROPOSAL * seats, _CRITIQUE * seats)
        calls += [([founder], ballot) for founder in due]
    revision = Usage(shared + (_PROPOSAL + _CRITIQUE * seats) * seats, _PROPOSAL + _DOCUMENT)
    after = [] if council.works(Revision) else [revision]
    if council.call.implement and not council.works(Implementation):
        after.append(Usage(shared + _PROPOSAL, _DOCUMENT))
    if council.call.implement and not council.works(Review):
        after.append(Usage(shared + _PROPOSAL + _DOCUMENT, _PROPOSAL))
    calls += [([*models], usage) for usage in after]
    costs = [
        None if (cost := get_model(models[founder]).cost(usage)) is None else cost / len(founders)
        for founders, usage in calls
        for founder in founders
    ]
    return Outlook(len(calls), None if None in costs else sum(filter(None, costs)))
