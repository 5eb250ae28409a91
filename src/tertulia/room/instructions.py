"""What a person has said about how to answer them, which holds until they withdraw it."""

import hashlib
from dataclasses import dataclass
from typing import Literal

# A new instruction replaces an earlier one on the same subject, unless that is "other".
Subject = Literal["length", "challenge", "altitude", "language", "jokes", "character", "other"]


@dataclass(frozen=True)
class Instruction:
    author: str
    # In the person's own words.
    text: str
    subject: Subject = "other"
    # The persona who is to stay in character.
    persona: str | None = None
    # What an order sets its subject to, where a reader judged that. Otherwise the text shows it.
    value: str | int | None = None

    @property
    def id(self) -> str:
        return hashlib.sha256(f"{self.author} {self.text}".encode()).hexdigest()[:12]

    @property
    def is_order(self) -> bool:
        """An order moves the producer's levers. Any other is passed on to the personas."""
        return self.subject in ("length", "challenge", "altitude")


@dataclass(frozen=True)
class InstructionChanges:
    """What a reader finds in a message."""

    given: tuple[str, ...] = ()
    withdrawn: tuple[Instruction, ...] = ()
    # What is given includes a part to play.
    is_role_play: bool = False
