"""Everything that can happen in a room. These are stored, so a change needs an upgrade."""

from dataclasses import dataclass
from typing import Literal

from tertulia.room.card import Presence
from tertulia.room.cast import Cast
from tertulia.room.council_events import Deliberation
from tertulia.room.documents import Document
from tertulia.room.meeting_events import Proceeding
from tertulia.room.settings import Settings
from tertulia.room.staging import Slot, Staging
from tertulia.text.code import as_markdown

Status = Literal["answered", "held", "failed", "stopped"]
Rating = Literal["up", "down", "helped"]


@dataclass(frozen=True)
class CastSet:
    cast: Cast


@dataclass(frozen=True)
class SettingsSet:
    settings: Settings


@dataclass(frozen=True)
class Enrolled:
    """The room's settings were drawn for an experiment."""

    experiment: str
    arm: int
    person: str


@dataclass(frozen=True)
class PresenceSet:
    persona: str
    presence: Presence


@dataclass(frozen=True)
class HumanNamed:
    """Someone joins, or takes a new name."""

    human: str
    name: str
    # They came by an invite.
    guest: bool = False


@dataclass(frozen=True)
class HumanLeft:
    """Their invite is gone, or they are known only from an import. They may come back."""

    human: str


@dataclass(frozen=True)
class HumanSpoke:
    author: str
    # The name at the time, so that a message reads whole whatever else is lost or renamed.
    name: str
    text: str
    # The sender's own mark, by which a message that is sent again is known.
    nonce: str = ""


@dataclass(frozen=True)
class TakenBack:
    """The turns that answer the entry `asked` no longer count."""

    asked: int
    # That entry is a message, and it goes too.
    with_message: bool = False
    owes_turn: bool = True
    # Only the message goes, as those turns answer other people too.
    keeps_turns: bool = False


@dataclass(frozen=True)
class PutBack:
    """The turn after the `TakenBack` at the entry `taken` gave no answer, so the old one stands."""

    taken: int


@dataclass(frozen=True)
class Erased:
    """Stands in for a record that a person removed, so that later ones keep their numbers."""


@dataclass(frozen=True)
class InstructionRemoved:
    instruction: str


@dataclass(frozen=True)
class Rated:
    human: str
    # The sequence number of a persona's message, or of a turn's end.
    item: int
    rating: Rating | None


@dataclass(frozen=True)
class TurnRequested:
    """A turn with no new message: a call on some personas, talk among them, or else a retry."""

    personas: tuple[str, ...] = ()
    onward: bool = False


@dataclass(frozen=True)
class Attached:
    """It replaces any file of the same name. With no owner it is the room's."""

    document: Document
    owner: str | None = None


@dataclass(frozen=True)
class Detached:
    name: str


@dataclass(frozen=True)
class TurnOpened:
    # The sequence number of the last message or request that this turn answers.
    answers: int
    producer: str
    seed: int
    staging: Staging


@dataclass(frozen=True)
class PersonaSpoke:
    author: str
    name: str
    text: str
    trimmed: bool = False


@dataclass(frozen=True)
class ArtifactWritten:
    number: int
    version: int
    author: str
    title: str
    text: str
    # What was asked for.
    wish: str = ""
    # Code and patches have one, and their text is the file's content. Any other is Markdown.
    filename: str = ""

    @property
    def markdown(self) -> str:
        return as_markdown(self.text, self.filename)


@dataclass(frozen=True)
class NoteWritten:
    """What a persona thought before the lead answered. It is for the lead and the owner."""

    persona: str
    name: str
    # Empty if it had nothing to add, or could not be reached.
    text: str
    # It is the lead's own.
    is_draft: bool = False


@dataclass(frozen=True)
class DissentInvited:
    """The lead went against a colleague's note, so the open turn gains this slot."""

    slot: Slot


@dataclass(frozen=True)
class Conferred:
    """An ensemble's backstage notes. They are for the owner, and never enter the transcript."""

    text: str


@dataclass(frozen=True)
class Committed:
    """A persona's view on a matter. Only that persona and the owner are shown it."""

    persona: str
    # The sequence number of the message that raised the matter, and that message with no lean.
    matter: int
    question: str
    view: str


@dataclass(frozen=True)
class ToolUsed:
    """The owner is shown it. Guests never are."""

    persona: str
    tool: str
    input: str
    result: str
    # The other personas are shown it too.
    is_shared: bool = False
    # The addresses that a search gave, which may then be fetched.
    links: tuple[str, ...] = ()
    # The attachments that the result came from. It is erased with any of them.
    files: tuple[str, ...] = ()


@dataclass(frozen=True)
class Withheld:
    """A try at a bubble that nobody was shown. It is for the owner, as far as it was written."""

    persona: str
    name: str
    text: str
    cause: Literal["repeat", "assent", "caving", "outdone"]
    # There is no further try: the persona stays silent in this turn.
    dropped: bool = False


@dataclass(frozen=True)
class SeatFailed:
    persona: str
    name: str
    model: str
    fault: str
    message: str


@dataclass(frozen=True)
class CallMade:
    model: str
    # The persona that it spoke for, if any.
    persona: str | None
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    cost: float | None
    # No usage was reported. Under a budget, the cost is then the most that it could be.
    estimated: bool
    # What it was for, if not a first try at what was asked.
    purpose: str = ""


@dataclass(frozen=True)
class WindowLearned:
    """A model refused a prompt as too long, and took one that fitted this window."""

    model: str
    tokens: int
    # What was known of the window then. The figure holds only until that changes.
    basis: str = "assumed"


@dataclass(frozen=True)
class Noticed:
    """Something that the people in the room should know. Models never see it."""

    text: str
    # Other notices are given once in a room.
    urgent: bool = False


@dataclass(frozen=True)
class TurnClosed:
    status: Status
    why: str = ""
    over_budget: bool = False


@dataclass(frozen=True)
class Damaged:
    """Stands in for a stored record that cannot be read. Never stored itself."""

    held_settings: bool = False


@dataclass(frozen=True)
class SetAside:
    """Stands in for an answer that another has replaced. Never stored itself."""

    given: tuple[PersonaSpoke | ArtifactWritten, ...]


Event = (
    CastSet
    | SettingsSet
    | Enrolled
    | PresenceSet
    | HumanNamed
    | HumanLeft
    | HumanSpoke
    | TurnRequested
    | TakenBack
    | PutBack
    | Erased
    | SetAside
    | Rated
    | Attached
    | Detached
    | TurnOpened
    | ArtifactWritten
    | Conferred
    | NoteWritten
    | DissentInvited
    | InstructionRemoved
    | PersonaSpoke
    | Committed
    | ToolUsed
    | Withheld
    | SeatFailed
    | CallMade
    | WindowLearned
    | Noticed
    | TurnClosed
    | Proceeding
    | Deliberation
    | Damaged
)


@dataclass(frozen=True)
class Entry:
    seq: int
    time: float
    event: Event
