"""How turns are going, by week, mode and axis, and what could be learned from them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from statistics import fmean

from tertulia.engine.learning.lessons import Learned
from tertulia.engine.learning.memory import worded_nudge
from tertulia.engine.learning.outcomes import Outcome
from tertulia.engine.learning.patterns import clusters
from tertulia.evaluation.judging.axes import axes, worded_axis
from tertulia.evaluation.judging.judge import as_context, as_text
from tertulia.evaluation.judging.scoring import Exchange, Scores
from tertulia.exchange.sheets import Sheet, quoted
from tertulia.exchange.transcripts.message import Message
from tertulia.room.learning import Nudge

_WEEKS, _WEEKS_BY_AXIS, _WORST = 12, 5, 5
_POOR_SCORE = 2


def exchange_of(outcome: Outcome) -> Exchange:
    asked, replies = (
        [Message(line.name, line.text, line.role) for line in lines]
        for lines in (outcome.turn.messages, outcome.turn.replies)
    )
    return Exchange(as_context(asked), as_text(replies), outcome.room)


def trend_sheets(outcomes: Sequence[Outcome], scores: Mapping[Exchange, Scores]) -> list[Sheet]:
    # A turn that took no call was imported from a transcript, and says nothing of these rooms.
    outcomes = [each for each in outcomes if each.turn.spending.calls]
    if not outcomes:
        return [Sheet("Trends", notes=["There are no turns yet."])]
    judged = {id(each): scores.get(exchange_of(each)) for each in outcomes} if scores else {}

    def row(label: str, group: Sequence[Outcome]) -> list[str]:
        ratings = [each.rating for each in group if each.rating is not None]
        liked = f"{fmean(ratings):.0%} of {len(ratings)}" if ratings else "unrated"
        length = fmean(sum(len(line.text) for line in each.turn.replies) for each in group)
        means = [fmean(s.values()) for each in group if (s := judged.get(id(each)))]
        cells = [
            label,
            f"{len(group):,}",
            liked,
            str(sum(e.helped for e in group)),
            f"{length:,.0f}",
        ]
        return cells + ([f"{fmean(means):.1f}" if means else ""] if scores else [])

    header = ["Turns", "Liked", "Helped", "Characters", *(["Judge"] if scores else [])]
    weeks = dict(list(_grouped(outcomes, _week).items())[-_WEEKS:])
    modes = _grouped(outcomes, lambda each: each.turn.staging.pattern or each.turn.staging.mode)
    sheets = [
        Sheet("By week", ["Week", *header], [row(*each) for each in weeks.items()]),
        Sheet("By mode", ["Mode", *header], [row(*each) for each in modes.items()]),
    ]
    if scores:
        by_week = {w: [s for e in g if (s := judged[id(e)])] for w, g in weeks.items()}
        shown = dict([each for each in by_week.items() if each[1]][-_WEEKS_BY_AXIS:])
        rows = [
            [worded_axis(name), *(f"{fmean(s[name] for s in week):.1f}" for week in shown.values())]
            for name in axes()
        ]
        sheets.append(Sheet("By axis, from 1 to 5", ["Axis", *shown], rows))
    return [*sheets, _worst(outcomes, judged)]


def _worst(outcomes: Sequence[Outcome], judged: Mapping[int, Scores | None]) -> Sheet:
    found = []
    for each in outcomes:
        scores = judged.get(id(each)) or {}
        axis = min(scores, key=scores.__getitem__, default=None)
        if each.rating is not None and each.rating < 0.5:
            found.append((0.0, -each.time, "Rated down", each))
        elif axis and scores[axis] <= _POOR_SCORE:
            found.append(
                (scores[axis], -each.time, f"{worded_axis(axis)}: {scores[axis]:.1f}", each)
            )
    rows = [
        [why, quoted(each.asked, 60), quoted(exchange_of(each).turn, 90)]
        for *_, why, each in sorted(found, key=lambda each: each[:2])[:_WORST]
    ]
    notes = [] if rows else ["No turn has been rated down."]
    return Sheet("The worst turns", ["Why", "Asked", "Answered"], rows, notes)


def lesson_sheets(outcomes: Sequence[Outcome], learned: Learned) -> list[Sheet]:
    offered = [
        [
            each.key,
            f"{len(each.turns)} turns, such as {quoted(each.turns[0].asked, 70)}",
            "none yet",
        ]
        for each in clusters(outcomes, learned.patterns)
    ]
    named = [[each.name, ", ".join(each.terms), _steps(each.nudge)] for each in learned.patterns]
    hint = "To stage one: tertulia learn name CLUSTER NAME --length short|long, and so on."
    policies = [
        [
            f"{each.version}{' (live)' * (each is learned.live)}",
            "; ".join(f"{mode}: {_steps(nudge)}" for mode, nudge in each.nudges.items()) or "none",
            f"{each.gain.worded('+.0%')} in {each.held_out_rooms} rooms",
        ]
        for each in learned.policies
    ]
    trials = sum(e.turn.staging.explored is not None and e.rating is not None for e in outcomes)
    state = f"Exploring is {'on' if learned.explores else 'off'}; {trials} trial turns are rated."
    return [
        Sheet(
            "Turns that fit no mode, and recur",
            ["Name", "What", "Staging"],
            [*named, *offered],
            [hint] if offered else [] if named else ["There are none."],
        ),
        Sheet("Learned policies", ["Version", "Changes", "Held-out gain"], policies, [state]),
    ]


def _steps(nudge: Nudge) -> str:
    steps = [f"{lever} {word}" for lever, word in worded_nudge(nudge).items() if word != "usual"]
    return ", ".join(steps) or "as usual"


def _week(outcome: Outcome) -> str:
    return f"{datetime.fromtimestamp(outcome.time, UTC):%G-W%V}"


def _grouped(
    outcomes: Sequence[Outcome], key: Callable[[Outcome], str]
) -> dict[str, list[Outcome]]:
    groups = defaultdict(list)
    for each in outcomes:
        groups[key(each)].append(each)
    return dict(sorted(groups.items()))
