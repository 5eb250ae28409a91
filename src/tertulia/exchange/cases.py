"""Cases for `tertulia stage`: a cast and a transcript, one to a line."""

import json
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from tertulia.errors import InputError
from tertulia.room import events, limits
from tertulia.room.card import Card
from tertulia.room.cast import Cast, Persona, persona_id
from tertulia.room.settings import Settings
from tertulia.room.staging import Staging
from tertulia.room.state import RoomState
from tertulia.text.names import fold
from tertulia.text.printable import printable

_Name = Annotated[str, BeforeValidator(lambda name: " ".join(printable(str(name or "")).split()))]


class _Member(BaseModel):
    name: _Name = Field(min_length=1, max_length=limits.NAME_CHARACTERS)
    card: str = Field(max_length=limits.CARD_CHARACTERS)
    aliases: list[_Name] = []
    ceiling: int | None = Field(None, ge=1)


class _Message(BaseModel):
    author: _Name = Field(min_length=1, max_length=limits.NAME_CHARACTERS)
    role: Literal["human", "persona"] | None = None
    text: str = Field(max_length=limits.MESSAGE_CHARACTERS)


class _Case(BaseModel):
    cast: list[_Member] = Field(min_length=1, max_length=limits.PERSONAS)
    humans: list[_Name] = []
    transcript: list[_Message] = Field(min_length=1)


def read_cases(text: str, source: str, settings: Settings) -> Iterator[RoomState]:
    """Yields each case as a room whose last message is waiting for its answer."""
    if not text.strip():
        raise InputError(f"{source} is empty. Write one case a line, as JSON.")
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            log = _events(_Case.model_validate(json.loads(line)), settings)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            field = f", field “{place}”" if place else ""
            raise InputError(f"{source}, line {number}{field}: {first['msg']}.") from None
        except (ValueError, RecursionError):
            raise InputError(
                f"{source}, line {number}: not a JSON object. Write one case a line."
            ) from None
        except InputError as error:
            raise InputError(f"{source}, line {number}: {error}") from None
        yield RoomState.of(log)


def _events(case: _Case, settings: Settings) -> list[events.Event]:
    personas: dict[str, Persona] = {}
    for member in case.cast:
        if (key := persona_id(member.name)) in personas:
            raise InputError(f"“{member.name}” is a duplicate name. Make each name different.")
        card = Card(key, member.name, printable(member.card), tuple(filter(None, member.aliases)))
        personas[key] = Persona(card, ceiling=member.ceiling)
    humans = {fold(name): name for name in case.humans if name}
    log: list[events.Event] = [events.CastSet(Cast(tuple(personas.values())))]
    log += [events.SettingsSet(settings)]
    log += [events.HumanNamed(f"h{key}", name) for key, name in humans.items()]
    for message in case.transcript:
        key, text = fold(message.author), printable(message.text)
        if message.role == "human" or (message.role is None and key in humans):
            log.append(events.HumanSpoke(f"h{key}", message.author, text))
        else:
            log.append(events.PersonaSpoke(persona_id(message.author), message.author, text))
    if not isinstance(log[-1], events.HumanSpoke):
        raise InputError('Only a person opens a turn. End with a message whose role is "human".')
    limits.checked_text(log[-1].text, "The last message", limits.MESSAGE_CHARACTERS)
    # Only the last message is staged, so those before it are not a burst that awaits its turn.
    settled = events.TurnOpened(len(log) - 1, "off", 0, Staging((), ""))
    return [*log[:-1], settled, events.TurnClosed("held"), log[-1]]
