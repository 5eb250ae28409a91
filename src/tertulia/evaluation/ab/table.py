"""What a comparison found. Its intervals are paired, and hold at 95% for the table as a whole."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from statistics import StatisticsError, correlation, fmean
from typing import Any

from tertulia.engine.learning.arms import worded
from tertulia.evaluation.ab.study import Pair, Side, Study
from tertulia.exchange.sheets import Sheet
from tertulia.room.reports import usage_report
from tertulia.stats import Interval, mean_of

NO_DIFFERENCE = "no clear difference"


def _total(side: Side) -> int:
    return sum(len(each.text) for each in side.replies)


# Measure -> its label, its format, and its value for one side.
_MEASURES: dict[str, tuple[str, str, Callable[[Side], float | None]]] = {
    "turn_total": ("Turn total (characters)", ",.0f", _total),
    "longest_bubble": (
        "Longest bubble (characters)",
        ",.0f",
        lambda side: max((len(each.text) for each in side.replies), default=0),
    ),
    "speakers": ("Speakers", ".1f", lambda side: len({each.author for each in side.replies})),
    "concision": ("Concision (judge, 1 to 5)", ".1f", lambda side: side.scores.get("concision")),
    "voice": ("Voice (judge, 1 to 5)", ".1f", lambda side: side.scores.get("voice")),
    "redundancy": ("Redundancy (0 to 1)", ".2f", lambda side: side.redundancy),
}
# The most by which the sides can differ, for the measures that have a scale.
_SPANS = {"win_rate": 1.0, "person_win_rate": 1.0, "redundancy": 1.0, "concision": 4, "voice": 4}


@dataclass(frozen=True)
class Row:
    measure: str
    label: str
    form: str
    pairs: int
    a: float
    b: float
    # B's value less A's.
    difference: Interval

    @property
    def reading(self) -> str:
        return (NO_DIFFERENCE, "higher in B", "lower in B")[self.difference.sign]


def rows_of(study: Study, pairs: Sequence[Pair]) -> list[Row]:
    sides = [(a, b) for a, b in (pair.sides for pair in pairs) if a and b]
    columns = {
        (measure, label, form): [(value(a), value(b)) for a, b in sides]
        for measure, (label, form, value) in _MEASURES.items()
        if measure not in ("concision", "voice") or (study.exam and study.exam.can_score)
    }
    if study.exam and study.exam.can_compare:
        columns["win_rate", "Win rate (judge)", ".0%"] = [_wins(pair.judged) for pair in pairs]
    columns["person_win_rate", "Win rate (person)", ".0%"] = [_wins(pair.voted) for pair in pairs]
    known = {
        key: [(a, b) for a, b in values if a is not None and b is not None]
        for key, values in columns.items()
    }
    risk = 0.05 / max(1, sum(map(bool, known.values())))
    return [
        Row(
            *key,
            len(values),
            fmean(a for a, _ in values),
            fmean(b for _, b in values),
            _within(mean_of([b - a for a, b in values], risk), _SPANS.get(key[0], math.inf)),
        )
        for key, values in known.items()
        if values
    ]


def _within(interval: Interval, span: float) -> Interval:
    if interval.low is None or interval.high is None:
        return interval
    return Interval(interval.mean, max(interval.low, -span), min(interval.high, span))


def _wins(chance: float | None) -> tuple[float | None, float | None]:
    return (None, None) if chance is None else (1 - chance, chance)


def verdict(rows: Sequence[Row]) -> str:
    clear = [
        f"{row.label.partition(' (')[0].lower()} is {row.reading}"
        for row in rows
        if row.difference.sign
    ]
    return "; ".join(clear) or NO_DIFFERENCE


def explained_by_length(pairs: Sequence[Pair]) -> float | None:
    """The share of the variance in the judge's preference that the ratio of lengths explains."""
    points = [
        (math.log((1 + _total(b)) / (1 + _total(a))), pair.judged)
        for pair in pairs
        for a, b in [pair.sides]
        if a and b and pair.judged is not None
    ]
    with suppress(StatisticsError):
        return correlation([x for x, _ in points], [y for _, y in points]) ** 2
    return None


def study_report(study: Study, pairs: Sequence[Pair]) -> dict[str, Any]:
    rows, exam = rows_of(study, pairs), study.exam
    return {
        "name": study.name,
        "a": study.arms[0],
        "b": study.arms[1],
        "pairs": sum(None not in pair.sides for pair in pairs),
        "verdict": verdict(rows),
        "measures": {
            row.measure: {"a": row.a, "b": row.b, "pairs": row.pairs, "reading": row.reading}
            | {"difference": asdict(row.difference)}
            for row in rows
        },
        "judge": exam and asdict(exam) | {"reliable": exam.can_compare},
        "explained_by_length": explained_by_length(pairs) if exam and exam.can_compare else None,
        "usage": usage_report(study.spending),
    }


def study_sheet(study: Study, pairs: Sequence[Pair]) -> Sheet:
    rows, report = rows_of(study, pairs), study_report(study, pairs)
    cells = [
        [
            r.label + f", on {r.pairs} pairs" * (r.pairs < report["pairs"]),
            f"{r.a:{r.form}}",
            f"{r.b:{r.form}}",
            r.difference.worded(f"+{r.form}"),
            r.reading,
        ]
        for r in rows
    ]
    notes = [
        f"A is {worded(study.arms[0])}. B is {worded(study.arms[1])}.",
        f"Over {report['pairs']} pairs of turns: {report['verdict']}.",
    ]
    if study.exam:
        notes.append(study.exam.summary)
    if "person_win_rate" in report["measures"]:
        notes.append("“Win rate (person)” comes from your own votes, not from a judge.")
    elif not study.exam:
        notes.append("No judge was asked, so there is no win rate.")
    if (share := report["explained_by_length"]) is not None:
        notes.append(f"Length alone explains {share:.0%} of the variance in its preference.")
    if skipped := sum(pair.is_skipped for pair in pairs):
        notes.append(f"{skipped} turns are left out, as a model would not answer them.")
    if fallen := sum(bool(side and side.fell_back) for pair in pairs for side in pair.sides):
        notes.append(f"In {fallen} turns the producer failed, and a simpler one stood in.")
    return Sheet(study.name, ["Measure", "A", "B", "B less A (95%)", "Reading"], cells, notes)
