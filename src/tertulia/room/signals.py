"""What viewers are shown as it happens. None of it is logged."""

from collections.abc import Callable
from dataclasses import dataclass

from tertulia.room import events
from tertulia.room.deliberation import Proposal, Submitted
from tertulia.room.proceedings import Contributed
from tertulia.room.staging import Staging
from tertulia.room.state import RoomState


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


Signal = Staged | Draft | Spoken | Noted | Passed | HandedIn | Delivered | Notice | Progress
Viewer = Callable[[Signal], None]


def signal_for(event: events.Event, room: RoomState) -> Signal | None:
    """What viewers are shown of an event that is about to be logged."""
    match event:
        case events.TurnOpened():
            return Staged(event.staging)
        case events.PersonaSpoke():
            return Spoken(event.author, event.name, event.text, event.trimmed)
        case events.Withheld(dropped=True) | Contributed(was_heard=False):
            return Passed(event.persona, event.name)
        case events.ArtifactWritten():
            return Delivered(event.title, event.version, event.markdown)
        case events.NoteWritten():
            return Noted(event.persona, event.name, event.text)
        case Submitted():
            name = room.councils[event.council].names[event.founder]
            title = event.work.title if isinstance(event.work, Proposal) else ""
            return HandedIn(event.founder, name, event.round, title, event.work is None)
        case events.Noticed():
            return Notice(event.text, event.urgent)
        case events.SeatFailed():
            if all(event.message != earlier.message for earlier in room.recent_failures):
                text = f"{event.name} could not answer. {event.message}"
                return Notice(text, urgent=True)
    return None


def unwatched(signal: Signal) -> None:
    """The viewer of a turn that nobody watches."""
