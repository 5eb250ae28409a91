"""The steps that a format can ask of the runtime."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from tertulia.room.deliberation import Round, Stage
from tertulia.room.events import Status
from tertulia.room.proceedings import Occasion, Phase
from tertulia.room.reading import Stager
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState
from tertulia.room.view import PublicView

Duty = Phase | Occasion | Literal["adjourn"]


@dataclass(frozen=True)
class Open:
    """Have the producer read a view and stage a new turn, by default under the panel's rules."""

    view: PublicView
    stage: Stager | None = None
    # The entry that it answers, if not the latest that asks for a turn.
    answers: int | None = None


@dataclass(frozen=True)
class Speak:
    slot: Slot


@dataclass(frozen=True)
class Confer:
    """Have a persona think alone, and write the lead a note."""

    persona: str


@dataclass(frozen=True)
class Moderate:
    duty: Duty


@dataclass(frozen=True)
class Chair:
    """Close one of a council's stages."""

    duty: Stage


@dataclass(frozen=True)
class Ask:
    """Have a founder hand in a structured answer."""

    founder: str
    round: Round


@dataclass(frozen=True)
class Together:
    """All at once, each logged as it ends."""

    steps: tuple[Ask | Confer, ...]


@dataclass(frozen=True)
class Close:
    status: Status
    why: str = ""
    # Another turn follows without anyone asking for it.
    goes_on: bool = False


@dataclass(frozen=True)
class Wait:
    """Nothing is to be done until a person acts."""


Step = Open | Confer | Speak | Moderate | Chair | Ask | Together | Close | Wait
Format = Callable[[RoomState], Step]
