"""Says why a turn was staged as it was, in words for the people in the room."""

from collections.abc import Sequence

from tertulia.producer.commands import Commands
from tertulia.producer.levers import Levers
from tertulia.producer.seating import Seating
from tertulia.producer.sensors import Course
from tertulia.room.impression import Mode
from tertulia.room.reading import Reading
from tertulia.room.view import PublicView, Seat

_READ_AS: dict[Mode, str] = {
    "vent": "You seem to want to be heard",
    "learn": "You want something explained",
    "decide": "You have a decision to make",
    "build": "You want something written",
    "explore": "You want a spread of ideas",
    "spar": "You want to be tested",
    "banter": "This is light talk",
    "other": "",
}
_ORDERED = {"shorter": "less", "longer": "more", "deeper": "depth"}


def why_staged(
    reading: Reading, orders: Commands, course: Course, levers: Levers, seating: Seating
) -> str:
    if reading.distress:
        lead = seating.speakers[0].card.name
        return f"This sounds serious, so {lead} alone answers, gently, whatever the dials say."
    notes = [_who(reading, levers, seating)]
    if orders.length in _ORDERED:
        notes.append(f"You asked for {_ORDERED[orders.length]}.")
    elif reading.impression and course.engagement == "cooling":
        notes.append("Your messages are getting shorter, so the replies are too.")
    if reading.impression and course.open_question:
        notes.append("Your earlier question is still owed an answer.")
    if levers.closure == "synthesise" and course.phase in ("converging", "wrapping"):
        notes.append("It is time to land a takeaway.")
    notes += [
        f"{dial.title()} at {n} might suit this better." for dial, n in levers.suggestions.items()
    ]
    return " ".join(notes)


def why_held(view: PublicView, reading: Reading) -> str:
    if reading.aside:
        people = _listed([view.humans[key] for key in reading.addressed])
        return f"That seems meant for {people}, so the panel stays out. You can ask anyway."
    if named := [
        seat for seat in view.seats if seat.card.id in (*reading.addressed, reading.go_on)
    ]:
        return f"You asked {_names(named)}, whom you have muted. Unmute them to hear an answer."
    return "Everyone is muted or answers only when asked. Unmute someone, or ask by name."


def _who(reading: Reading, levers: Levers, seating: Seating) -> str:
    lead, speakers = seating.speakers[0].card.name, seating.speakers
    if reading.follows_up:
        return f"That follows up on what {lead} just said."
    if seating.asked:
        return f"You asked {_names(speakers)}{' to go on' if reading.go_on else ''}."
    if levers.contest and seating.shape.startswith("MM"):
        who = f"{_names(speakers[:2])} each get room for a case"
    elif seating.by_lane:
        who = f"{lead}, whose lane is closest, {'leads' if speakers[1:] else 'answers'}"
    else:
        who = f"{lead} takes a turn to {'lead' if speakers[1:] else 'answer'}"
    read_as = _READ_AS[levers.mode]
    if levers.contest and reading.impression and reading.impression.split:
        read_as = "This is a real trade-off"
    bench = f"; you can call on {_names(seating.benched, 'or')}" if seating.benched else ""
    return f"{read_as}, so {who}{bench}." if read_as else f"{who}{bench}."


def _names(seats: Sequence[Seat], joint: str = "and") -> str:
    return _listed([seat.card.name for seat in seats], joint)


def _listed(names: list[str], joint: str = "and") -> str:
    if len(names) > 4:
        names = [*names[:3], f"{len(names) - 3} others"]
    return f" {joint} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
