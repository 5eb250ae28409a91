"""A persona's public side: all that the producer and the other personas may know of it."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True)
class Card:
    id: str
    name: str
    lane: str
    aliases: tuple[str, ...] = ()


class Presence(StrEnum):
    ACTIVE = "active"
    # Answers only when asked by name.
    QUIET = "quiet"
    MUTED = "muted"
