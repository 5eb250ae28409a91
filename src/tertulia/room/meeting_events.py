"""The events that only a meeting has. These are stored, so a change needs an upgrade."""

from dataclasses import dataclass
from typing import Literal

Move = Literal["proposal", "amendment", "challenge", "question", "answer", "pass"]
Refusal = Literal["assent", "repeat", "reopening", "circling", "failed"]
Phase = Literal["diverge", "converge"]
Ending = Literal["settled", "quiet", "circling", "turn_limit", "budget", "failed"]
Verb = Literal[
    "settle", "reject", "park", "reword", "ask", "action", "next", "grade", "reopen", "write"
]
Occasion = Literal["check_in", "move_forward", "closing", "steer", "report"]

MODERATOR = "moderator"
# The endings after which a meeting goes on when it is simply resumed.
RESUMABLE = ("failed", "budget")

# How that notice starts. Guests are not shown the rest.
CHECK_IN_FAILED = "The moderator's check-in failed."


@dataclass(frozen=True)
class Convened:
    """Makes the room a meeting, or gives one a new limit."""

    topic: str
    turn_limit: int


@dataclass(frozen=True)
class Contributed:
    """What came of an expert's turn. If it was heard, its message came just before."""

    persona: str
    name: str
    move: Move
    text: str = ""
    # The item of the minutes that it is about. With none, it `opens` one.
    item: int | None = None
    # Whom a question is for.
    to: str | None = None
    refusal: Refusal | None = None
    # The item that it was asked to speak to.
    in_hand: int | None = None
    # Numbers are stored, so that a damaged record cannot shift a decision to another item.
    opens: int = 0
    # The place in the room's files that it speaks of.
    source: str = ""
    # The part of the material under review that it was asked to examine, from 1.
    part: int = 0

    @property
    def was_heard(self) -> bool:
        return self.move != "pass" and self.refusal is None


@dataclass(frozen=True)
class Ruling:
    verb: Verb
    text: str
    # The item that it edits or adds.
    item: int | None = None
    # The expert turn that an added item comes from, if any.
    turn: int = 0

    @property
    def decides(self) -> bool:
        return self.verb in ("settle", "reject", "park")


@dataclass(frozen=True)
class Ruled:
    """The moderator's edits to the minutes, after they were checked."""

    occasion: Occasion
    rulings: tuple[Ruling, ...]
    failed: bool = False
    # The last message that the moderator had seen. Another may have come while it worked.
    read: int = 0


@dataclass(frozen=True)
class PhaseDeclared:
    phase: Phase


@dataclass(frozen=True)
class Adjourned:
    ending: Ending


Proceeding = Convened | Contributed | Ruled | PhaseDeclared | Adjourned
