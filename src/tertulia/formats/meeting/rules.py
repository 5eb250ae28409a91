"""What a meeting does next. Each room turn holds one expert's go and any duty of the moderator."""

from dataclasses import dataclass
from typing import Literal

from tertulia.formats.meeting.review_parts import next_part
from tertulia.formats.meeting.speakers import opening
from tertulia.formats.steps import Close, Open, Speak, Step, Wait
from tertulia.room.meeting import Meeting
from tertulia.room.meeting_events import Ending, Occasion, Phase
from tertulia.room.state import RoomState

_MOST_ROUNDS_DIVERGING = 3
_SHARE_DIVERGING = 0.4
_FEWEST_TURNS_A_CHECK_IN = 4
_MOST_TURNS_A_CHECK_IN = 8
_MOST_NUDGES = 3
# Challenges and replies can circle as well as amendments can.
_MOST_REWORKINGS = 8
# What summing up and writing the document cost, in average calls of the meeting.
_CALLS_TO_CLOSE = 11
_OUT_OF_MONEY = "The budget is nearly spent. Raise it with --budget, or in the room's settings."


Duty = Phase | Occasion | Literal["adjourn"]


@dataclass(frozen=True)
class Moderate(Step):
    """Have the moderator declare a phase, edit the minutes or adjourn."""

    duty: Duty


def next_step(room: RoomState) -> Step:
    meeting = room.meeting
    assert meeting
    turn = room.open_turn
    if turn is None:
        return Open(*opening(room, meeting)) if room.owes_turn else Wait()
    may_write = room.settings.producer != "off" and not turn.staging.distress
    if may_write and meeting.steers_heard < meeting.last_steer <= turn.answers:
        return Moderate("steer")
    if not turn.staging.slots:
        # It was stopped while it closed.
        is_cut_short = not meeting.ending and meeting.turns_used >= meeting.turn_limit
        if is_cut_short and not turn.staging.distress and (duty := _duty(room, meeting)):
            return Moderate(duty)
        if may_write and _owes_report(room, meeting) and (turn.messages or meeting.failed_report):
            return Moderate("report")
        return Close("answered") if turn.artifacts else Close("held", turn.staging.why)
    if meeting.ending == "failed":
        return Close("failed", "No expert could answer.")
    if meeting.ending:
        return Close("answered", _OUT_OF_MONEY if meeting.ending == "budget" else "")
    (slot,) = turn.staging.slots
    if meeting.phase is None:
        return Moderate("diverge")
    if meeting.served != turn.answers and slot.persona in room.active_personas:
        return Speak(slot)
    duty = _duty(room, meeting)
    return Moderate(duty) if duty else Close("answered", goes_on=True)


def ending(room: RoomState, meeting: Meeting) -> Ending | None:
    """Why the meeting should end, if it should. Only counts decide, so no text can force it."""
    seats, minutes = max(1, len(room.active_personas)), meeting.minutes
    latest = meeting.idle[-seats:]
    is_a_round = len(latest) == min(seats, meeting.turn_limit)
    if is_a_round and all(each.refusal == "failed" for each in latest):
        return "failed"
    if meeting.called_to_end:
        return meeting.called_to_end
    if room.settings.producer != "off":
        # A seat that failed may have had plenty to say.
        passes = [each.refusal for each in meeting.idle if each.refusal != "failed"]
        reworkings = passes.count("circling") + passes.count("reopening")
        has_circled = len(passes) >= seats and 2 * reworkings > len(passes)
        if meeting.nudges >= _MOST_NUDGES or (has_circled and meeting.nudges):
            return "circling"
        is_resolved = bool(minutes.closed) and not minutes.undecided and not meeting.debts
        if is_resolved and meeting.turns - meeting.last_news >= seats:
            return "settled"
        # Experts who passed may yet weigh what is undecided. Those who trade thanks will not.
        is_courtesy = set(passes) == {"assent"} and not meeting.debts
        if len(passes) >= (2 * seats - 1 if minutes.undecided and not is_courtesy else seats):
            return "quiet"
    if meeting.turns_used >= meeting.turn_limit:
        return "turn_limit"
    return "budget" if _must_save_for_the_document(room, meeting) else None


def _must_save_for_the_document(room: RoomState, meeting: Meeting) -> bool:
    limit, spent = room.settings.budget, room.spending
    if limit is None or room.settings.producer == "off" or not meeting.minutes.items:
        return False
    return (limit - spent.known_cost) * spent.calls < _CALLS_TO_CLOSE * spent.known_cost


def stuck_on(meeting: Meeting) -> int | None:
    """The item that the room keeps reworking."""
    item = meeting.circling or meeting.last_item
    is_stuck = item and (item is meeting.circling or len(item.reworkings) >= _MOST_REWORKINGS)
    return item.number if item and is_stuck and item.status == "open" else None


def _owes_report(room: RoomState, meeting: Meeting) -> bool:
    """It is tried once in a turn."""
    return meeting.is_unreported and meeting.failed_report != room.turns[-1].answers


def _duty(room: RoomState, meeting: Meeting) -> Duty | None:
    is_chaired, seats = room.settings.producer != "off", len(room.active_personas)
    if is_chaired and stuck_on(meeting):
        return "move_forward"
    if why := ending(room, meeting):
        if not meeting.minutes.items or why == "failed":
            return "adjourn"
        if not meeting.is_summed_up:
            return "closing"
        return "report" if is_chaired and _owes_report(room, meeting) else "adjourn"
    if is_chaired and meeting.phase == "diverge" and not next_part(room, meeting):
        span = min(_MOST_ROUNDS_DIVERGING * seats, meeting.turn_limit * _SHARE_DIVERGING)
        if meeting.turns >= span or meeting.turns - meeting.last_news >= seats:
            return "converge"
    interval = min(max(_FEWEST_TURNS_A_CHECK_IN, seats), _MOST_TURNS_A_CHECK_IN)
    is_due = meeting.turns - meeting.last_check >= interval
    return "check_in" if is_due and meeting.minutes.items and is_chaired else None
