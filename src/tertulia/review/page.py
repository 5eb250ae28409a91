"""A review as HTML. The web app shows the very markup that the export holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from statistics import fmean

from markupsafe import Markup

from tertulia.exchange.sheets import Sheet
from tertulia.pages import render_page
from tertulia.review.findings import changes, findings
from tertulia.review.measures import Measured, Measures
from tertulia.review.report import figure_sheets

_MOST_BARS = 120

REPORT_ASSETS = Path(__file__).with_name("assets")


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    is_circling: bool


def review_html(
    seen: Measures, more: Sequence[Sheet] = (), worded: Callable[[str], str] = str
) -> str:
    size = -(-len(seen.turns) // _MOST_BARS)
    groups = [seen.turns[at : at + size] for at in range(0, len(seen.turns), size)]
    start, found = seen.circling_from, findings(seen)

    def bars(value: Callable[[Measured], float]) -> list[Bar]:
        return [
            Bar(
                f"#{group[0].position + 1} {group[0].message.author if size == 1 else 'on'}",
                fmean(map(value, group)),
                start is not None and group[-1].position >= start,
            )
            for group in groups
        ]

    return render_page(
        "review/review.html.j2",
        findings=[replace(each, remedy=worded(each.remedy)) for each in found],
        changes=[*map(worded, changes(found))],
        sheets=[*figure_sheets(seen), *more],
        lengths=bars(lambda turn: len(turn.message.text)),
        repeats=bars(lambda turn: 100 * (turn.repetition.share or 0)),
        totals={
            move: [0, *accumulate(sum(turn.move == move for turn in group) for group in groups)]
            for move in ("proposal", "amendment")
        },
        span=(seen.turns[0].position + 1, seen.turns[-1].position + 1),
    )


def review_page(name: str, seen: Measures, more: Sequence[Sheet] = ()) -> str:
    """The review as one HTML file that loads nothing else."""
    return render_page(
        "report.html.j2",
        title=f"Review of {name}",
        style=Markup((REPORT_ASSETS / "report.css").read_text("utf-8")),
        body=Markup(review_html(seen, more)),
    )
