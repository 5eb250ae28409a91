"""Starts a meeting in a room, and runs it to its end."""

from dataclasses import dataclass

from tertulia.errors import InputError
from tertulia.formats.meeting.report import meeting_report, minutes_markdown
from tertulia.formats.running_room import RunningRoom
from tertulia.models.base import Usage
from tertulia.models.registry import Registry
from tertulia.room import events, limits
from tertulia.room.meeting import Meeting
from tertulia.room.meeting_events import RESUMABLE, Convened
from tertulia.room.signals import Viewer, unwatched

DEFAULT_TURNS = 30
# What a call comes to once the history is full, without attachments.
_A_TURN, _A_CHECK_IN = Usage(3200, 160), Usage(3000, 250)
_CHARACTERS_A_TOKEN = 3
# The moderator's own answer, and then the document: their mean.
_A_REPORT = Usage(8000, 1400)
_TURNS_A_CHECK_IN = 4
# About every other turn is near enough to an earlier one for the model to be asked if it repeats.
_A_REPEAT_CHECK, _TURNS_A_REPEAT_CHECK = Usage(700, 20), 2


@dataclass(frozen=True)
class Estimate:
    turns: int
    calls: int
    # In US dollars, with nothing cached; None when a price is unknown.
    cost: float | None


def checked_topic(topic: str) -> str:
    return limits.checked_text(topic, "The topic", limits.MESSAGE_CHARACTERS)


def checked_turns(turns: int) -> int:
    if not 1 <= turns <= limits.MEETING_TURNS:
        raise InputError(f"A meeting is given 1 to {limits.MEETING_TURNS:,} turns at a time.")
    return turns


def meeting_of(room: RunningRoom) -> Meeting:
    if room.state.meeting is None:
        raise InputError(f"“{room.name}” is not a meeting. Give a topic to make it one.")
    return room.state.meeting


async def convene(
    room: RunningRoom, topic: str, turns: int | None, author: str | None = None
) -> None:
    """Starts a meeting. What was said in the room before is its context."""
    topic, turns = checked_topic(topic), checked_turns(DEFAULT_TURNS if turns is None else turns)
    await room.ready()
    check_ready(room)
    await room.log(events.HumanSpoke(*room.speaker(author), topic), Convened(topic, turns))


def check_ready(room: RunningRoom) -> None:
    if room.state.meeting:
        raise InputError(f"“{room.name}” is a meeting already. Send it a message, or extend it.")
    if room.state.open_turn:
        raise InputError("A turn is under way here. Let it end, or stop it.")
    if len(room.state.active_personas) < 2:
        raise InputError("A meeting needs two experts. Unmute one, or choose a larger cast.")


async def resume(
    room: RunningRoom,
    more_turns: int | None = None,
    *,
    steer: str | None = None,
    author: str | None = None,
) -> None:
    """Resumes a meeting. With `more_turns` it may take that many, even if it had ended."""
    await room.ready()
    meeting = meeting_of(room)
    if more_turns is not None:
        await room.log(Convened(meeting.topic, meeting.turns_used + checked_turns(more_turns)))
    if steer:
        await room.log(events.HumanSpoke(*room.speaker(author), checked_topic(steer)))
    has_more = meeting.ending in (None, *RESUMABLE) or meeting.failed_report
    if room.state.unanswered is None and has_more:
        await room.log(events.TurnRequested(onward=True))


async def take_up(
    room: RunningRoom, topic: str | None, turns: int | None, author: str | None = None
) -> None:
    """Starts a meeting on a topic, or steers the one that is here. Its own topic resumes it."""
    meeting, topic = room.state.meeting, topic and checked_topic(topic)
    if topic and not meeting:
        await convene(room, topic, turns, author)
    else:
        steer = None if topic == meeting_of(room).topic else topic
        await resume(room, turns, steer=steer, author=author)


async def sit(room: RunningRoom, show: Viewer = unwatched) -> None:
    """Runs the meeting until it ends or is stopped, resuming a turn that a crash left open."""
    while room.state.unanswered is not None:
        if (await room.carry_on(show)).status == "stopped":
            break


def estimate(room: RunningRoom, turns: int, models: Registry) -> Estimate:
    """Estimates a meeting's calls and cost, if it uses all these turns."""
    settings, personas = room.state.settings, room.state.cast.personas
    texts = (each.text for file in room.state.files_of(None) for each in file.passages)
    files = min(limits.MATERIAL_TOKENS, sum(map(len, texts)) // _CHARACTERS_A_TOKEN)
    a_turn = Usage(_A_TURN.input_tokens + files, _A_TURN.output_tokens)
    check_ins = turns // _TURNS_A_CHECK_IN + 1
    shares = [(each.model or settings.model, a_turn, turns / len(personas)) for each in personas]
    checks = 0 if settings.is_embedded else turns // _TURNS_A_REPEAT_CHECK
    shares += [(settings.model, _A_CHECK_IN, check_ins), (settings.model, _A_REPEAT_CHECK, checks)]
    reports = 0 if settings.is_embedded or settings.producer == "off" else 2
    shares.append((settings.model, _A_REPORT, reports))
    costs = [
        None if (cost := models.get(spec).cost(usage)) is None else cost * calls
        for spec, usage, calls in shares
    ]
    return Estimate(
        turns,
        turns + check_ins + checks + reports,
        None if None in costs else sum(filter(None, costs)),
    )


def report(room: RunningRoom) -> dict[str, object]:
    meeting = meeting_of(room)
    return meeting_report(room.name, room.state, meeting, minutes_markdown(room.state, meeting))
