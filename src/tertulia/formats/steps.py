"""The steps that a format can ask of the runtime."""

from collections.abc import Callable
from dataclasses import dataclass

from tertulia.room.events import Status
from tertulia.room.staging import Slot
from tertulia.room.state import RoomState


@dataclass(frozen=True)
class Open:
    """Have the producer stage a new turn."""


@dataclass(frozen=True)
class Speak:
    slot: Slot


@dataclass(frozen=True)
class Close:
    status: Status
    why: str = ""


@dataclass(frozen=True)
class Wait:
    """Nothing is to be done until a person acts."""


Step = Open | Speak | Close | Wait
Format = Callable[[RoomState], Step]
