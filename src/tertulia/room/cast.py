"""Personas with their private side. Nothing that stages a turn may import this module."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from tertulia.errors import InputError
from tertulia.languages.roster import Roster
from tertulia.room.card import Card
from tertulia.room.limits import PERSONAS
from tertulia.room.toolset import ToolName
from tertulia.text.names import fold

Style = Literal["advice", "fiction"]
# In the order of SillyTavern's `selectiveLogic`.
Logic = Literal["any", "not_all", "not_any", "all"]


USER = "{{user}}"


@dataclass(frozen=True)
class Lore:
    """Shown to its persona while the talk has one of any `keys`, and `also` meets `logic`."""

    text: str
    keys: tuple[str, ...] = ()
    also: tuple[str, ...] = ()
    case_sensitive: bool = False
    logic: Logic = "any"
    # The chance in a hundred that it is shown in a turn in which it applies.
    probability: int = 100


@dataclass(frozen=True)
class Persona:
    card: Card
    profile: str = ""
    positions: tuple[str, ...] = ()
    red_lines: tuple[str, ...] = ()
    model: str | None = None
    # In sentences. It is a matter of space, so the producer is told.
    ceiling: int | None = None
    tools: tuple[ToolName, ...] = ()
    greeting: str = ""
    lore: tuple[Lore, ...] = ()
    # The hash of the character card that it was made from, which the home keeps.
    original: str | None = None

    def facing(self, person: str) -> "Persona":
        profile, greeting = (each.replace(USER, person) for each in (self.profile, self.greeting))
        return replace(self, profile=profile, greeting=greeting)


@dataclass(frozen=True)
class Cast:
    personas: tuple[Persona, ...] = ()
    style: Style = "advice"
    # Questions to offer in an empty room.
    examples: tuple[str, ...] = ()

    def persona(self, persona_id: str) -> Persona:
        return next(persona for persona in self.personas if persona.card.id == persona_id)

    def joined_by(self, newcomer: Persona, people: Iterable[str]) -> "Cast":
        if len(self.personas) >= PERSONAS:
            raise InputError(f"A room seats at most {PERSONAS} personas. Have one leave first.")
        taken = {fold(name) for p in self.personas for name in (p.card.name, *p.card.aliases)}
        taken |= set(map(fold, people))
        if fold(newcomer.card.name) in taken:
            raise InputError(f"Someone here is already called {newcomer.card.name}.")
        aliases = tuple(alias for alias in newcomer.card.aliases if fold(alias) not in taken)
        seated = replace(newcomer, card=replace(newcomer.card, aliases=aliases))
        return replace(self, personas=(*self.personas, seated))

    def without(self, card: Card) -> "Cast":
        if len(self.personas) == 1:
            raise InputError(f"{card.name} is the last persona here. Have another join first.")
        return replace(self, personas=tuple(p for p in self.personas if p.card != card))

    def card(self, name: str) -> Card:
        """The card of whoever goes by this name or alias."""
        cards = {persona.card.id: persona.card for persona in self.personas}
        found = Roster({key: [card.name, *card.aliases] for key, card in cards.items()}).find(name)
        if found is None:
            names = ", ".join(card.name for card in cards.values())
            raise InputError(f"Nobody in the cast is called “{name}”. Choose from {names}.")
        return cards[found]


def persona_id(name: str) -> str:
    """Opaque, and the same when an edited cast file is loaded into a running room."""
    return "p" + hashlib.sha256(fold(name).encode()).hexdigest()[:10]


def human_id(name: str) -> str:
    """Derived from the name, so that two processes, or two rooms, agree on it."""
    return "h" + hashlib.sha256(fold(name).encode()).hexdigest()[:10]
