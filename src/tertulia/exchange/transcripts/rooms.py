"""A transcript as a room's log, so that it can be replayed or continued."""

from collections.abc import Sequence

from tertulia.errors import InputError
from tertulia.exchange.transcripts.message import Message
from tertulia.room import events, limits
from tertulia.room.card import Card
from tertulia.room.cast import Cast, Persona, human_id, persona_id
from tertulia.room.state import RoomState
from tertulia.text.length import clipped

_SAMPLE_TOKENS = 120


def messages_of(room: RoomState) -> list[Message]:
    return [Message(line.name, line.role, line.text) for line in room.lines]


def spoken(messages: Sequence[Message]) -> list[events.Event]:
    return [
        events.HumanSpoke(human_id(each.author), each.author, each.text)
        if each.role == "human"
        else events.PersonaSpoke(persona_id(each.author), each.author, each.text)
        for each in messages
    ]


def cast_of(messages: Sequence[Message]) -> Cast | None:
    """A transcript has no profiles, so each voice is known by its name and its first words."""
    personas: dict[str, Persona] = {}
    for message in messages:
        if message.role == "persona" and (key := persona_id(message.author)) not in personas:
            sample = " ".join(clipped(message.text, _SAMPLE_TOKENS)[0].replace('"', "'").split())
            profile = f'You once said: "{sample}"'
            personas[key] = Persona(Card(key, message.author, message.author), profile)
    if len(personas) > limits.PERSONAS:
        raise InputError(
            f"The transcript has {len(personas)} voices, and a room seats {limits.PERSONAS}. "
            "Give the ones to seat with --cast."
        )
    return Cast(tuple(personas.values())) if personas else None
