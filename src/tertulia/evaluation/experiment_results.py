"""What an experiment found: whether people were helped, and whether they came back.

Time spent and the number of messages are never measured, as a worse room can raise both.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from tertulia.engine.learning.arms import worded
from tertulia.engine.learning.experiments import Experiment
from tertulia.engine.learning.outcomes import Outcome, outcomes_of
from tertulia.evaluation.judging.scoring import Exchange, Scores
from tertulia.evaluation.trends import exchange_of
from tertulia.exchange.sheets import Sheet
from tertulia.room.cast import human_id
from tertulia.room.events import HumanSpoke
from tertulia.room.state import RoomState
from tertulia.stats import difference

# To come back is to write again after a break, within a week.
_BREAK_SECONDS, _WEEK_SECONDS = 4 * 3600, 7 * 86_400
_HIGH_RETURN, _LOW_SATISFACTION, _FEWEST_TO_FLAG = 0.5, 0.25, 6


@dataclass
class Participant:
    """A person, or a room if rooms were drawn one by one."""

    arm: int
    began: float
    # When that person wrote, in any room.
    messages: Sequence[float]
    rooms: list[list[Outcome]] = field(default_factory=list)

    def came_back(self, now: float) -> float | None:
        if now < self.began + _WEEK_SECONDS:
            return None
        week = sorted(t for t in self.messages if 0 <= t - self.began <= _WEEK_SECONDS)
        return any(later - earlier >= _BREAK_SECONDS for earlier, later in pairwise(week))


def participants(
    experiment: Experiment, rooms: Iterable[tuple[str, RoomState]]
) -> list[Participant]:
    """Who took part. Each counts for the arm that was drawn, whatever was changed afterwards."""
    found: dict[str, Participant] = {}
    times: defaultdict[str, list[float]] = defaultdict(list)
    for room, state in rooms:
        spoken = [(e.time, e.event) for e in state.timeline if isinstance(e.event, HumanSpoke)]
        for time, message in spoken:
            if message.author not in state.guests:
                times[human_id(message.name)].append(time)
        # A meeting has no turn that could be marked as helpful.
        if (
            (drawn := state.enrolment)
            and not state.meeting
            and drawn.experiment == experiment.name
            and spoken
        ):
            key, began = drawn.person if experiment.per == "person" else room, spoken[0][0]
            one = found.setdefault(key, Participant(drawn.arm, began, times[drawn.person]))
            one.began = min(one.began, began)
            one.rooms.append(list(outcomes_of(room, state)))
    return list(found.values())


def result_sheet(
    experiment: Experiment,
    people: Sequence[Participant],
    scores: Mapping[Exchange, Scores],
    now: float,
) -> Sheet:
    def judged(one: Participant) -> float | None:
        given = [scores.get(exchange_of(each)) for room in one.rooms for each in room if scores]
        return fmean(means) if (means := [fmean(s.values()) for s in given if s]) else None

    measures = {
        ("Rooms that helped", ".0%"): lambda p: fmean(any(t.helped for t in r) for r in p.rooms),
        ("Came back", ".0%"): lambda p: p.came_back(now),
        **({("Judge (1 to 5)", ".1f"): judged} if scores else {}),
    }
    arms = [[one for one in people if one.arm == arm] for arm in (0, 1)]
    rows = [
        ["People" if experiment.per == "person" else "Rooms", *(str(len(a)) for a in arms), "", ""]
    ]
    values = []
    for (label, form), measure in measures.items():
        a, b = ([value for one in arm if (value := measure(one)) is not None] for arm in arms)
        gap = difference(a, b, 0.05 / len(measures))
        reading = ("no clear difference", "higher in B", "lower in B")[gap.sign]
        means = [f"{fmean(each):{form}}" if each else "" for each in (a, b)]
        rows.append([label, *means, gap.worded(f"+{form}") if a and b else "", reading])
        values.append((a, b, gap.sign))
    notes = [
        f"A is {worded(experiment.arms[0])}. B is {worded(experiment.arms[1])}.",
        "Whether someone came back is counted a week after they began.",
    ]
    helped, returned = values[:2]
    for arm, name in enumerate("AB"):
        towards = 2 * arm - 1
        shares = [each[1] if arm else each[0] for each in (helped, returned)]
        is_so_alone = len(shares[1]) >= _FEWEST_TO_FLAG and (
            fmean(shares[1]) >= _HIGH_RETURN and fmean(shares[0]) < _LOW_SATISFACTION
        )
        if is_so_alone or returned[2] == -helped[2] == towards:
            notes.append(
                f"Warning: in {name} people come back, but are seldom helped. It is no win."
            )
    title = f"{experiment.name} ({'running' if experiment.is_running else 'stopped'})"
    return Sheet(title, ["Outcome", "A", "B", "B less A (95%)", "Reading"], rows, notes)
