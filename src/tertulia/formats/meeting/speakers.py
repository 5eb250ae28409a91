"""Who speaks next in a meeting, about what, and for how long."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import takewhile
from random import Random
from typing import Literal

from tertulia.formats.meeting.review_parts import Part, next_part
from tertulia.producer.levers import is_emergency
from tertulia.producer.readers.wording.cues import with_care
from tertulia.room.meeting import Meeting
from tertulia.room.meeting_events import RESUMABLE
from tertulia.room.minutes import Item
from tertulia.room.reading import Reading, Stager
from tertulia.room.staging import Dials, Size, Slot, Staging
from tertulia.room.state import RoomState
from tertulia.room.view import Line, PublicView, Seat
from tertulia.text.length import words

# The most sentences, by seat, for a persona that has no ceiling of its own. They vary, as experts
# who all speak at one length sound like one voice.
_CEILINGS = (5, 2, 4, 3, 6)
_MORE_WHILE_DIVERGING = 2
_WEIGHT_OF_SILENCE = 0.3
# Whoever has been silent for this many rounds is next, whatever the subject.
_ROUNDS_UNHEARD = 2
# Nobody is chosen who has had this many more turns than another, in so many rounds.
_MOST_AHEAD, _ROUNDS_COUNTED = 2, 4
# Enough for a fault, its evidence and its remedy.
_LEAST_TO_EXAMINE = 7
_CHARACTERS_READ = 600
_LETTERS_COMPARED = 5


@dataclass(frozen=True)
class Task:
    # `suggest` is the control arm's only task.
    kind: Literal["explore", "examine", "weigh", "question", "challenge", "steer", "suggest"]
    item: Item | None = None
    # What is to be answered, and whose it is.
    text: str = ""
    name: str = ""
    part: Part | None = None

    @property
    def is_owed(self) -> bool:
        return self.kind in ("question", "challenge", "steer")


def task_for(room: RoomState, meeting: Meeting, answers: int) -> Task:
    """The expert's task in the room turn that answers the entry `answers`."""
    since = max(meeting.began, meeting.served)
    latest = takewhile(lambda line: line.seq > since, reversed(room.lines))
    if steering := [line for line in latest if line.role == "human" and line.seq <= answers][::-1]:
        return Task("steer", None, " ".join(line.text for line in steering), steering[-1].name)
    if room.settings.producer == "off":
        return Task("suggest")
    if meeting.owes_next:
        asked = meeting.minutes.next_question
        named = (e for e in meeting.minutes.undecided if re.search(rf"\b{e.label}\b", asked, re.A))
        return Task("weigh" if (item := next(named, None)) else "explore", item, asked)
    if debt := meeting.debt:
        return Task(debt.move, debt.item, debt.text, debt.by.name)
    if part := next_part(room, meeting):
        return Task("examine", text=part.text, part=part)
    if meeting.phase == "converge" and (undecided := meeting.minutes.undecided):
        return Task("weigh", min(undecided, key=lambda item: (item.hearings, -item.gravity)))
    return Task("explore")


def opening(room: RoomState, meeting: Meeting) -> tuple[PublicView, Stager]:
    """The view that the producer reads for the next turn, and the function that stages it."""
    view = room.public_view()
    task = task_for(room, meeting, room.asked)
    talk = [line.text for line in view.lines[-4:] if line.author in view.names][-2:]
    subject = [task.text or task.item.text] if task.item else [task.text] if task.text else talk
    text = "\n".join(each[:_CHARACTERS_READ] for each in subject or [meeting.topic])
    message = Line(room.seq + 1, "someone", "Someone", "human", text)

    def stage(_: PublicView, reading: Reading, seed: int) -> Staging:
        if _shows_distress(room, view, reading):
            why = "The meeting is paused, as that message may need care first. Resume it to go on."
            return Staging(
                (), why, distress=True, distress_age=0, emergency=is_emergency(view, reading)
            )
        if why := _why_held(room, meeting):
            return Staging((), why)
        lanes = reading.impression.relevance if reading.impression else _overlap(view, text)
        seat, why = _speaker(room, meeting, task, lanes, Random(seed))
        return Staging(
            (_slot(view, meeting, seat, task),),
            why.format(seat.card.name),
            mode="decide" if meeting.phase == "converge" else "explore",
            dials=Dials(**view.settings.dials),
        )

    bare = replace(view, humans={message.author: message.name}, lines=(), previous=None, called=())
    return replace(bare, messages=(message,)), stage


def _shows_distress(room: RoomState, view: PublicView, reading: Reading) -> bool:
    """Whether a new message shows distress. It counts once: resuming overrides the pause."""
    taken_up = room.turns[-1].answers if room.turns else 0
    new = tuple(line for line in view.messages if line.seq > taken_up)
    heard = Reading(distress_age=0 if reading.distress_age == 0 else None)
    bare = replace(view, lines=(), messages=new, distress_age=None)
    return bool(new) and view.settings.producer != "off" and with_care(bare, heard).distress


def _why_held(room: RoomState, meeting: Meeting) -> str:
    if meeting.turns_used >= meeting.turn_limit:
        return f"The meeting has had its {meeting.turn_limit} turns. Extend it to go on."
    if meeting.ending and meeting.ending not in RESUMABLE:
        return "The meeting has ended. Send a message or extend it to go on."
    return "" if room.active_personas else "Every expert is muted. Unmute one to go on."


def _speaker(
    room: RoomState, meeting: Meeting, task: Task, lanes: Mapping[str, float], rng: Random
) -> tuple[Seat, str]:
    view = room.public_view()
    seats = {seat.card.id: seat for seat in view.seats if seat.card.id in room.active_personas}
    last_go = {each.persona: at for at, each in enumerate(meeting.contributions, 1)}
    silence = {key: meeting.turns - last_go.get(key, -1) for key in seats}
    fresh = [key for key in seats if silence[key]] or list(seats)
    if task.kind == "suggest":
        weights = [1 + _WEIGHT_OF_SILENCE * silence[key] for key in fresh]
        return seats[rng.choices(fresh, weights)[0]], "{} was drawn, weighted by silence."
    debt = meeting.debt if task.item and task.is_owed else None
    asked = view.roster.addressed(task.text) if task.is_owed else []
    named = [debt.owed_by] if debt else [*asked, *view.called]
    goes = Counter(each.persona for each in meeting.contributions[-_ROUNDS_COUNTED * len(seats) :])
    ahead = {key: goes[key] - min(goes[each] for each in seats) for key in seats}
    # A person's own call on someone always stands.
    named = [key for key in named if task.kind == "steer" or ahead.get(key or "", 0) <= _MOST_AHEAD]
    if owing := [key for key in named if key in seats and not (debt and key in debt.declined)]:
        return seats[owing[0]], "{} owes an answer."
    spent = {each.persona for each in meeting.idle[len(meeting.idle) // len(seats) * len(seats) :]}
    author = debt.by.persona if debt else task.item.author if task.item else None
    untried = [key for key in fresh if key not in spent] or fresh
    choices = [key for key in untried if key != author] or untried
    choices = [key for key in choices if ahead[key] < _MOST_AHEAD] or choices
    longest = max(untried, key=silence.__getitem__)
    if silence[longest] >= _ROUNDS_UNHEARD * len(seats):
        return seats[longest], "{} has been silent for longest."

    def claim(key: str) -> float:
        return lanes.get(key, 0) * len(seats) + _WEIGHT_OF_SILENCE * silence[key]

    return seats[max(choices, key=claim)], "{} is next, by lane and by time since speaking."


def _slot(view: PublicView, meeting: Meeting, seat: Seat, task: Task) -> Slot:
    if view.settings.producer == "off":
        return Slot(seat.card.id, "L", "lead", 1, None)
    usual = _CEILINGS[view.seats.index(seat) % len(_CEILINGS)]
    usual += _MORE_WHILE_DIVERGING * (meeting.phase != "converge")
    ceiling = seat.ceiling or max(usual, _LEAST_TO_EXAMINE * (task.kind == "examine"))
    size: Size = "L" if ceiling > 4 else "M" if ceiling > 2 else "S"
    return Slot(seat.card.id, size, "lead", 1, ceiling)


def _overlap(view: PublicView, text: str) -> dict[str, float]:
    """Each lane's share of the words in common with the text. It stands in for the encoder."""

    def stems(text: str) -> set[str]:
        return {word[:_LETTERS_COMPARED] for word in words(text) if len(word.encode()) > 2}

    said = stems(text) - {"and", "the", "for"}
    counts = {seat.card.id: len(said & stems(seat.card.lane)) for seat in view.seats}
    return {key: count / (sum(counts.values()) or 1) for key, count in counts.items()}
