"""How characters open a new room."""

from tertulia.room.cast import Cast
from tertulia.room.events import PersonaSpoke


def greetings(cast: Cast, person: str) -> list[PersonaSpoke]:
    greeters = (each.facing(person) for each in cast.personas if each.greeting)
    return [PersonaSpoke(each.card.id, each.card.name, each.greeting) for each in greeters]
