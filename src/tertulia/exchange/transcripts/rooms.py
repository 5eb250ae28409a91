"""A transcript as a room's log, so that it can be replayed or continued."""

from collections.abc import Sequence
from itertools import groupby, takewhile

from tertulia.errors import InputError
from tertulia.exchange.transcripts.message import Declared, Message
from tertulia.room import events, limits
from tertulia.room.card import Card
from tertulia.room.cast import Cast, Persona, human_id, persona_id
from tertulia.room.settings import Settings
from tertulia.room.staging import Slot, Staging
from tertulia.room.state import RoomState
from tertulia.text.fitting import clipped

_SAMPLE_TOKENS = 120
_IMPORTED = "This turn comes from a transcript."


def messages_of(room: RoomState) -> list[Message]:
    held = room.meeting
    moves = {seq: held.contributions[n - 1].move for seq, n in held.turn_of.items()} if held else {}
    return [
        Declared(line.name, line.text, line.role, moves[line.seq])
        if line.seq in moves
        else Message(line.name, line.text, line.role)
        for line in room.lines
    ]


def spoken(messages: Sequence[Message]) -> list[events.Event]:
    return [
        events.HumanSpoke(human_id(each.author), each.author, each.text)
        if each.role == "human"
        else events.PersonaSpoke(persona_id(each.author), each.author, each.text)
        for each in messages
    ]


def cast_of(messages: Sequence[Message]) -> Cast | None:
    """A cast for a transcript. Each persona's profile is made from its first words."""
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


def history_of(
    messages: Sequence[Message], cast: Cast, settings: Settings, *, is_owed: bool = False
) -> list[events.Event]:
    """The log of a room that has had this talk. With `is_owed`, its next turn is still due."""
    owed = [*takewhile(lambda each: each.role == "human", reversed(messages))] if is_owed else []
    past = messages[: len(messages) - len(owed)]
    log: list[events.Event] = [events.CastSet(cast), events.SettingsSet(settings)]
    for role, run in groupby(past, lambda each: each.role):
        said = list(run)
        voices = dict.fromkeys(persona_id(each.author) for each in said if role == "persona")
        seated = [each for each in voices if any(p.card.id == each for p in cast.personas)]
        if role == "human" or len(log) == 2:
            log += spoken(said)
            continue
        slots = (
            Slot(each, "M", "add" if at else "lead", 1, None) for at, each in enumerate(seated)
        )
        opened = events.TurnOpened(len(log), "off", 0, Staging(tuple(slots), _IMPORTED))
        log += [opened, *spoken(said), events.TurnClosed("answered")]
    if past and past[-1].role == "human":
        log += [events.TurnOpened(len(log), "off", 0, Staging((), _IMPORTED))]
        log += [events.TurnClosed("stopped", "The transcript ends here.")]
    return log + (spoken(owed[::-1]) or [events.TurnRequested(onward=True)] if is_owed else [])
