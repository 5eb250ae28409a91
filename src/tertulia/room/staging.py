"""What the producer gives out: space, never substance."""

from dataclasses import dataclass, field
from typing import Literal

from tertulia.room.instructions import Instruction
from tertulia.room.learning import Nudge
from tertulia.room.mode import Mode

Size = Literal["L", "M", "S"]
Role = Literal["lead", "add", "concur", "setup", "dissent"]
Closure = Literal["diverge", "hold", "synthesise", "recap", "farewell"]
Altitude = Literal["plain", "expert"]
# The person shows which answer they want; disputes one; or disputes one and gives grounds.
Pressure = Literal["none", "lean", "pushback", "argument"]

DIALS = ("debate", "personality", "challenge")
DIAL_RANGE = range(5)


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
    # It has room for a second case, and shrinks if it agrees with the first.
    contests: bool = False
    # It is to test what the room has been agreeing on. Which way is up to the persona.
    stress: bool = False
    # Its budget of reading time, in English words. None leaves the length to the ceiling.
    words: int | None = None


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
    mode: Mode = "other"
    aside: bool = False
    tender: bool = False
    distress: bool = False
    distress_age: int | None = None
    artifact: bool = False
    # The number of the artifact that the lead is to write anew.
    revises: int | None = None
    # The personas are answering each other.
    onward: bool = False
    dials: Dials = Dials()
    # Dial -> where the producer would put it, when the user has set it far from there.
    suggestions: dict[str, int] = field(default_factory=dict)
    closure: Closure = "hold"
    altitude: Altitude = "plain"
    # The sequence number of an earlier question that is still owed its answer.
    open_question: int | None = None
    # The last turn ran over, so this one is asked for less than it may have.
    firm: bool = False
    pressure: Pressure = "none"
    # The levers were moved at random, by this much.
    explored: Nudge | None = None
    # The name that a person gave to this kind of `other` turn.
    pattern: str | None = None
    # Each was asked, so each owes an answer.
    asks_each: bool = False
    # Those who first think alone, side by side. The lead comes first.
    conferring: tuple[str, ...] = ()
    # The person wants their own work checked.
    review: bool = False
    # The answer just given is to be said again, in fewer words.
    condenses: bool = False
    # It takes further a matter that the room has already conferred on.
    continues_matter: bool = False
    # The personas play characters.
    in_scene: bool = False
    # The danger is medical, or to or from someone else, so the reply says to get help now.
    emergency: bool = False
    # Everyone's standing instructions after this turn's messages. None if nobody looked.
    standing: tuple[Instruction, ...] | None = None

    @property
    def shape(self) -> str:
        return "".join(slot.size for slot in self.slots)
