"""The public view: all that a reader or the producer is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from tertulia.room.card import Card, Presence
from tertulia.room.settings import Settings
from tertulia.room.staging import Staging
from tertulia.text.language import Language
from tertulia.text.names import Roster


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

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.messages)

    @property
    def names(self) -> dict[str, str]:
        return {**self.humans, **{seat.card.id: seat.card.name for seat in self.seats}}

    @property
    def roster(self) -> Roster:
        people = {human: [name] for human, name in self.humans.items()}
        cards = {seat.card.id: [seat.card.name, *seat.card.aliases] for seat in self.seats}
        return Roster(people | cards)
