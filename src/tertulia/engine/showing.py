"""From an event that is about to be logged to what viewers are shown of it at once."""

from tertulia.room import events, signals
from tertulia.room.council_events import Proposal, Submitted
from tertulia.room.meeting_events import Contributed
from tertulia.room.state import RoomState


def signal_for(event: events.Event, room: RoomState) -> signals.Signal | None:
    """What viewers are shown of an event that is about to be logged."""
    match event:
        case events.TurnOpened():
            return signals.Staged(event.staging)
        case events.PersonaSpoke():
            return signals.Spoken(event.author, event.name, event.text, event.trimmed)
        case events.Withheld(dropped=True) | Contributed(was_heard=False):
            return signals.Passed(event.persona, event.name)
        case events.ArtifactWritten():
            return signals.Delivered(event.title, event.version, event.markdown)
        case events.NoteWritten():
            return signals.Noted(event.persona, event.name, event.text)
        case events.ToolUsed(persona, tool, given, result):
            return signals.LookedUp(persona, room.name_of(persona), tool, given, result)
        case Submitted():
            name = room.councils[event.council].names[event.founder]
            title = event.work.title if isinstance(event.work, Proposal) else ""
            return signals.HandedIn(event.founder, name, event.round, title, event.work is None)
        case events.Noticed():
            return signals.Notice(event.text, event.urgent)
        case events.SeatFailed():
            if all(event.message != earlier.message for earlier in room.recent_failures):
                text = f"{event.name} could not answer. {event.message}"
                return signals.Notice(text, urgent=True)
    return None
