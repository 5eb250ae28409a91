from dataclasses import replace

from tertulia.producer.gate.aside import aside_to
from tertulia.producer.readers.wording.cues import read_cues, with_follow_up
from tertulia.producer.readers.wording.signs import completed
from tertulia.producer.rules import stage, turn_seed
from tertulia.room import events
from tertulia.room.card import Card
from tertulia.room.cast import Cast, Persona
from tertulia.room.settings import Settings
from tertulia.room.state import RoomState

QUESTION = "What should I do about the lease this year?"


class Table:
    """A room with no model: each turn is staged, given stock replies and closed."""

    def __init__(self, size, ceiling=None, **settings):
        cards = [Card(f"p{i}", f"Voice{i}", "A lane.") for i in range(size)]
        self.state = RoomState()
        self.log(events.CastSet(Cast(tuple(Persona(card, ceiling=ceiling) for card in cards))))
        self.log(events.SettingsSet(Settings(**{"model": "openai:strong", **settings})))

    def log(self, event):
        self.state.apply(events.Entry(self.state.seq + 1, 0, event))

    def send(self, text, author="Mara"):
        self.log(events.HumanSpoke(author, author, text))

    def say(self, text=QUESTION, seen=None, author="Mara", **outcome):
        """With nothing `seen` in the message, it is staged blind."""
        self.send(text, author)
        return self.turn(seen, **outcome)

    def turn(self, seen=None, *, answered=True, trimmed=False):
        view = self.state.public_view()
        if seen:
            reading = with_follow_up(view, read_cues(view, aside_to))
            reading = replace(reading, impression=seen, distress_age=0 if seen.distress else None)
        else:
            reading = read_cues(view)
        staging = stage(view, completed(view, reading), turn_seed(view))
        self.log(events.TurnOpened(self.state.asked, "rules", 0, staging))
        for slot in staging.slots if answered else ():
            self.log(events.PersonaSpoke(slot.persona, "A voice", "So. " * slot.ceiling, trimmed))
        self.log(events.TurnClosed("answered"))
        return staging


def speakers(staging):
    return [slot.persona for slot in staging.slots]


def lead(staging):
    (slot,) = [slot for slot in staging.slots if slot.role == "lead"]
    return slot
