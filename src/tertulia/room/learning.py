"""What other rooms have taught. It is read for each turn, so erasing it acts at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from tertulia.room.mode import Mode

Step = Literal[-1, 0, 1]
STEPS: tuple[Step, ...] = (-1, 0, 1)
NUDGED = ("length", "voices", "challenge")


@dataclass(frozen=True)
class Nudge:
    """A step down or up from where the producer would put each lever."""

    length: Step = 0
    voices: Step = 0
    challenge: Step = 0

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def over(self, other: "Nudge") -> "Nudge":
        return Nudge(**{name: step or getattr(other, name) for name, step in vars(self).items()})


@dataclass(frozen=True)
class Learning:
    # These three are one person's, and are given only to a room that they have to themselves.
    preferences: Nudge = Nudge()
    facts: tuple[str, ...] = ()
    examples: tuple[tuple[str, Mode], ...] = ()
    # The named pattern that the message fits, if any, and its staging.
    pattern: str | None = None
    pattern_nudge: Nudge = Nudge()
    policy: Mapping[Mode, Nudge] | None = None
    explores: bool = False


NOTHING_LEARNED = Learning()
