"""The public view: all that a reader or the producer is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Literal

from tertulia.languages.roster import Roster
from tertulia.room.card import Card, Presence
from tertulia.room.instructions import Instruction
from tertulia.room.learning import NOTHING_LEARNED, Learning
from tertulia.room.settings import Settings
from tertulia.room.staging import Staging
from tertulia.text.language import Language

_RECENT_LINES = 120


@dataclass(frozen=True)
class Line:
    """One message of the transcript."""

    seq: int
    author: str
    name: str
    role: Literal["human", "persona"]
    text: str
    trimmed: bool = False


@dataclass(frozen=True)
class Seat:
    card: Card
    presence: Presence = Presence.ACTIVE
    ceiling: int | None = None
    # Rounds since it last had a slot, and since it last led.
    rested: int = 0
    since_lead: int = 0


@dataclass(frozen=True)
class Written:
    """An artifact, without its text."""

    number: int
    author: str
    # Its title, and the words in which it was first asked for.
    subject: str
    # The last turn wrote it.
    is_fresh: bool


@dataclass(frozen=True)
class PublicView:
    seats: tuple[Seat, ...]
    humans: Mapping[str, str]
    settings: Settings
    lines: Sequence[Line]
    # The human messages that this turn answers; none when it is a call on someone.
    messages: tuple[Line, ...]
    called: tuple[str, ...]
    previous: Staging | None
    round: int
    language: Language
    # Someone asked for an answer to these messages, whoever they were meant for.
    insisted: bool = False
    distress_age: int | None = None
    is_fiction: bool = False
    # In one of the last few turns.
    has_conferred: bool = False
    # The least recently changed comes first.
    written: tuple[Written, ...] = ()
    learning: Learning = NOTHING_LEARNED
    # None if no turn has looked for any, as in an imported transcript.
    standing: tuple[Instruction, ...] | None = None
    # An instruction's id -> the sequence number of its removal by hand.
    removed: Mapping[str, int] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        return "\n".join(line.text for line in self.messages)

    @cached_property
    def before(self) -> Sequence[Line]:
        """The latest lines before this turn's messages."""
        recent = self.lines[-_RECENT_LINES:]
        return [line for line in recent if not self.messages or line.seq < self.messages[0].seq]

    @cached_property
    def earlier(self) -> Sequence[Line]:
        """Of those, what the person who just spoke said; with nobody, what any person said."""
        authors = [self.messages[-1].author] if self.messages else self.humans
        return [line for line in self.before if line.author in authors]

    @cached_property
    def last_replies(self) -> Sequence[Line]:
        """The bubbles that this turn's messages directly follow."""
        return list(takewhile(lambda line: line.role == "persona", reversed(self.before)))[::-1]

    @property
    def is_onward(self) -> bool:
        """Nobody spoke and nobody was called on: the personas are to answer each other."""
        return not self.messages and not self.called

    @property
    def names(self) -> dict[str, str]:
        return {**self.humans, **{seat.card.id: seat.card.name for seat in self.seats}}

    @cached_property
    def roster(self) -> Roster:
        people = {human: [name] for human, name in self.humans.items()}
        cards = {seat.card.id: [seat.card.name, *seat.card.aliases] for seat in self.seats}
        return Roster(people | cards)
