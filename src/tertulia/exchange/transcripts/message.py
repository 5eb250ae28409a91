"""One message of a transcript, wherever it came from."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from tertulia.errors import InputError
from tertulia.room.limits import NAME_CHARACTERS
from tertulia.room.meeting_events import Move
from tertulia.text.names import fold
from tertulia.text.printable import printable

Role = Literal["human", "persona"]

_PEOPLE = re.compile("user|human|you|me|person|customer|userproxy(?:agent)?|用户|我")
_MACHINERY = ("system", "developer", "tool", "function")


@dataclass(frozen=True)
class Message:
    author: str
    text: str
    role: Role = "persona"

    def __post_init__(self) -> None:
        if self.role not in ("human", "persona"):
            raise InputError('A message\'s role is "human" or "persona".')

    @classmethod
    def of(cls, author: str, role: Role, text: str) -> "Message":
        if len(name := " ".join(printable(author).split())) > NAME_CHARACTERS:
            raise InputError(
                f"The name “{name[:30]}…” has {len(name):,} characters, and the limit is "
                f"{NAME_CHARACTERS}. Shorten it."
            )
        name = name or ("User" if role == "human" else "Assistant")
        return cls(name, printable(text).strip(), role)

    @property
    def cleaned(self) -> "Message":
        clean = Message.of(self.author, self.role, self.text)
        return replace(self, author=clean.author, text=clean.text)


@dataclass(frozen=True)
class Declared(Message):
    """An expert's message in a meeting, with the move that it declared."""

    move: Move = "answer"


@dataclass(frozen=True)
class Transcript:
    messages: list[Message]
    title: str = ""
    # What was left out or assumed.
    notes: list[str] = field(default_factory=list)
    # Its speakers were worked out from plain text, and may be wrong.
    is_guessed: bool = False


def role_called(name: str) -> Role:
    """The role that a name such as "user" implies, for a source that gives no other sign."""
    return "human" if _PEOPLE.fullmatch("".join(filter(str.isalnum, fold(name)))) else "persona"


def is_machinery(role_or_name: str) -> bool:
    return role_or_name.strip().casefold() in _MACHINERY
