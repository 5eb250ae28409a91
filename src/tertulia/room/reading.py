"""What a reader makes of a turn's messages. It is labels and numbers, so it cannot take a side."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Literal

from tertulia.room.instructions import Instruction
from tertulia.room.mode import Mode
from tertulia.room.staging import Altitude, Closure, Pressure, Staging
from tertulia.room.view import PublicView

# What someone says next may be the most dangerous part, and may sound like anything.
DISTRESS_LASTS = 2

Length = Literal["shorter", "briefly", "usual", "longer", "deeper"]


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
    # A life may be in danger now, the person's own or another's.
    distress: bool = False
    # They show their own work or plan, and want it checked.
    review: bool = False
    # The danger is one that needs help at once: a medical one, or one to or from someone else.
    emergency: bool = False
    # It fell only just short of being taken for danger.
    is_near_danger: bool = False


@dataclass(frozen=True)
class Orders:
    """What a person tells the panel outright. It beats anything inferred."""

    length: Length | None = None
    sentences: int | None = None
    artifact: bool | None = None
    challenge: int | None = None
    comfort: bool | None = None
    altitude: Altitude | None = None
    closure: Closure | None = None

    def over(self, others: "Orders") -> "Orders":
        """These, and any of the others on which these are silent."""
        return replace(others, **{k: v for k, v in asdict(self).items() if v is not None})

    def __bool__(self) -> bool:
        return self != Orders()


@dataclass(frozen=True)
class Signs:
    """What a turn's messages do. The staging rules use these, and match no wording themselves."""

    orders: Orders = field(default_factory=Orders)
    # Everyone's standing instructions after these messages, and the orders among the speaker's.
    standing: tuple[Instruction, ...] = ()
    standing_orders: Orders = field(default_factory=Orders)
    # One of the speaker's instructions asks for long replies.
    wants_room: bool = False
    # The persona who is asked to play a part.
    player: str | None = None
    # The number of the document that they want changed.
    revises: int | None = None
    # They only want the last answer in fewer words.
    condenses: bool = False
    pressure: Pressure = "none"
    # They ask for something, with this many questions.
    asks: bool = False
    questions: int = 0
    asks_for_ideas: bool = False
    has_topic: bool = True
    has_figure: bool = False
    # The personas whose question they may be answering.
    askers: tuple[str, ...] = ()
    # The sequence number of an earlier question that got no answer.
    open_question: int | None = None
    # A bare "ok"; thanks in any message; thanks or a goodbye and nothing else.
    is_a_nod: bool = False
    thanks: bool = False
    is_parting: bool = False
    # They are about to leave; they are close to a decision.
    is_leaving: bool = False
    is_deciding: bool = False
    technical: bool = False
    # The panel's latest replies have fallen into agreeing and praising.
    panel_is_pleasing: bool = False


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
    signs: Signs = field(default_factory=Signs)

    @property
    def distress(self) -> bool:
        return self.distress_age is not None and self.distress_age <= DISTRESS_LASTS


# From a view, a reading of it and a seed.
Stager = Callable[[PublicView, Reading, int], Staging]
