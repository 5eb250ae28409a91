"""The steps that all formats share. A format defines any others itself."""

from dataclasses import dataclass

from tertulia.room.events import Status
from tertulia.room.reading import Stager
from tertulia.room.staging import Slot
from tertulia.room.view import PublicView


class Step:
    """One thing for the loop to do. Its events are logged as one write."""


@dataclass(frozen=True)
class Open(Step):
    """Have the producer read a view and stage a new turn, by default under the panel's rules."""

    view: PublicView
    stage: Stager | None = None
    # The entry that it answers, if not the latest that asks for a turn.
    answers: int | None = None


@dataclass(frozen=True)
class Speak(Step):
    """Have one persona write its reply."""

    slot: Slot


@dataclass(frozen=True)
class Together(Step):
    """Run several steps at once, and log each as it ends."""

    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Close(Step):
    status: Status
    why: str = ""
    # Another turn follows without anyone asking for it.
    goes_on: bool = False


@dataclass(frozen=True)
class Wait(Step):
    """Nothing is to be done until a person acts."""
