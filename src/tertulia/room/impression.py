"""What takes judgement to see in a message. It is numbers only, so it cannot carry a position."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

Mode = Literal["vent", "learn", "decide", "build", "explore", "spar", "banter", "other"]
MODES: tuple[Mode, ...] = get_args(Mode)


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
