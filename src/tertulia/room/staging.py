"""What the producer reads, and what it gives out: space, never substance."""

from dataclasses import dataclass
from typing import Literal

Size = Literal["L", "M", "S"]
Role = Literal["lead", "add", "concur", "setup"]


@dataclass(frozen=True)
class Reading:
    # Ids of the personas and people spoken to; empty for the room.
    addressed: tuple[str, ...] = ()
    everyone: bool = False
    # The persona asked to finish a trimmed bubble.
    go_on: str | None = None


@dataclass(frozen=True)
class Slot:
    persona: str
    size: Size
    role: Role
    # In sentences. The fence enforces the ceiling; None is no ceiling.
    floor: int
    ceiling: int | None
    punch: bool = False
    continues: bool = False


@dataclass(frozen=True)
class Dials:
    debate: int = 2
    personality: int = 2
    challenge: int = 2


@dataclass(frozen=True)
class Staging:
    """A turn's slots in speaking order. With none, the turn is held."""

    slots: tuple[Slot, ...]
    why: str
    addressed: tuple[str, ...] = ()
    mode: str = "other"
    aside: bool = False
    distress: bool = False
    artifact: bool = False
    dials: Dials = Dials()
    closure: str = "hold"
    altitude: str = "plain"

    @property
    def shape(self) -> str:
        return "".join(slot.size for slot in self.slots)
