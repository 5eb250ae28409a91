"""What a reader makes of a turn's messages. It is labels and numbers, so it cannot take a side."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from tertulia.room.instructions import InstructionChanges
from tertulia.room.mode import Mode
from tertulia.room.staging import Staging
from tertulia.room.view import PublicView

# What someone says next may be the most dangerous part, and may sound like anything.
DISTRESS_LASTS = 2


@dataclass(frozen=True)
class Impression:
    # What the person wants, as shares that sum to 1.
    modes: Mapping[Mode, float]
    # Persona id -> how much the message is in its lane, as shares that sum to 1.
    relevance: Mapping[str, float]
    # A live trade-off, on which good advisers would differ.
    split: bool = False
    # The person is hurting, so a joke would be cruel.
    tender: bool = False
    # The person may be at risk now.
    distress: bool = False
    # They show their own work or plan, and want it checked.
    review: bool = False


@dataclass(frozen=True)
class Reading:
    # Ids of the personas and people spoken to; empty for the room.
    addressed: tuple[str, ...] = ()
    # Personas named in one message of a burst, when another was for the whole room.
    wanted: tuple[str, ...] = ()
    everyone: bool = False
    aside: bool = False
    # Nobody was named, but the message only makes sense as a reply to the one addressed.
    follows_up: bool = False
    # The persona asked to finish a trimmed bubble.
    go_on: str | None = None
    # Personas asked to stay out of this turn.
    excluded: tuple[str, ...] = ()
    # How many messages ago someone sounded at risk; 0 is now.
    distress_age: int | None = None
    # None when the room is staged blind.
    impression: Impression | None = None
    # The reader could be wrong in a way that would change the turn.
    is_unsure: bool = False
    # None leaves them to be found by their wording.
    instructions: InstructionChanges | None = None

    @property
    def distress(self) -> bool:
        return self.distress_age is not None and self.distress_age <= DISTRESS_LASTS


# From a view, a reading of it and a seed.
Stager = Callable[[PublicView, Reading, int], Staging]
