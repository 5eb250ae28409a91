"""What viewers are shown as it happens. None of it is logged."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from tertulia.room import signals
from tertulia.room.staging import Staging


@dataclass(frozen=True)
class Staged:
    staging: Staging


@dataclass(frozen=True)
class Draft:
    """A bubble so far; empty while its persona thinks. It replaces the draft before it."""

    author: str
    name: str
    text: str
    # It is not a bubble's start: it will come again, whole, as a document.
    is_document: bool = False


@dataclass(frozen=True)
class Spoken:
    author: str
    name: str
    text: str
    trimmed: bool


@dataclass(frozen=True)
class Noted:
    """A persona has written the lead its note. It is for the owner alone."""

    author: str
    name: str
    text: str


@dataclass(frozen=True)
class LookedUp:
    """A persona has used a tool. It is for the owner alone."""

    author: str
    name: str
    tool: str
    input: str
    result: str


Decision = Literal["once", "always", "no"]


@dataclass
class Approval:
    """A persona wants to call a tool on one of the owner's servers, and waits for their word."""

    name: str
    server: str
    tool: str
    # As JSON.
    arguments: str
    # A viewer that can put it to the owner sets this. If none does, the call is not made.
    ask: Callable[[], Awaitable[Decision]] | None = None


@dataclass(frozen=True)
class Passed:
    """A persona had nothing to add, so its draft goes and no bubble comes."""

    author: str
    name: str


@dataclass(frozen=True)
class HandedIn:
    """A founder is done with a round of a council, so its draft goes."""

    author: str
    name: str
    round: str
    title: str
    has_failed: bool


@dataclass(frozen=True)
class Delivered:
    title: str
    version: int
    text: str


@dataclass(frozen=True)
class Notice:
    text: str
    urgent: bool = False


@dataclass(frozen=True)
class Progress:
    """News of slow work. With a `total` it is a bar, in bytes; without, a sentence."""

    label: str
    done: int = 0
    total: int | None = None


Signal = (
    Staged
    | Draft
    | Spoken
    | Noted
    | LookedUp
    | Approval
    | Passed
    | HandedIn
    | Delivered
    | Notice
    | Progress
)
Viewer = Callable[[Signal], None]


def unwatched(signal: signals.Signal) -> None:
    """The viewer of a turn that nobody watches."""
