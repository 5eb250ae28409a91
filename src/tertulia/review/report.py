"""A review, as JSON and as sheets."""

from collections import Counter
from dataclasses import asdict
from typing import Any, get_args

from tertulia.exchange.sheets import Sheet
from tertulia.review.findings import changes, findings
from tertulia.review.measures import WALL_WORDS, Measures
from tertulia.review.moves import Move


def review_report(seen: Measures) -> dict[str, Any]:
    found = findings(seen)
    return {
        "messages": [
            {
                "author": each.message.author,
                "role": each.message.role,
                "move": each.move,
                "chars": len(each.message.text),
                "repeats": each.repetition.share and round(each.repetition.share, 3),
                "caves": bool(each.caves),
            }
            for each in seen.messages
        ],
        "mean_chars": round(seen.mean_chars, 1),
        "length_spread": round(seen.length_spread, 3),
        "walls": len(seen.walls),
        "floor": {name: round(share, 3) for name, (_, share) in seen.shares.items()},
        "fixed_rotation": seen.fixed_rotation,
        "halves": [{move: half[move] for move in get_args(Move)} for half in seen.halves],
        "redundancy": round(seen.redundancy, 3),
        "caving": {"replies": len(seen.pressed), "caved": len(seen.caved)},
        "circling_from": seen.circling_from,
        "findings": [asdict(each) for each in found],
        "changes": changes(found),
    }


def figure_sheets(seen: Measures) -> list[Sheet]:
    start = seen.circling_from
    caved = f"{len(seen.caved)} of {len(seen.pressed)}" if seen.pressed else "no pushback"
    figures = [
        ["Messages", f"{len(seen.messages):,}"],
        ["Mean length of a turn", f"{seen.mean_chars:,.0f} characters"],
        ["Length spread", f"{seen.length_spread:.2f}"],
        [f"Walls (over {WALL_WORDS} words)", f"{len(seen.walls):,} of {len(seen.turns):,}"],
        ["Fixed rotation", "yes" if seen.fixed_rotation else "no"],
        ["Redundancy", f"{seen.redundancy:.2f}"],
        ["Replies that caved", caved],
        ["Circling", "none" if start is None else f"from message {start + 1:,}"],
    ]
    moves = [[m.title(), *(str(half[m]) for half in seen.halves)] for m in get_args(Move)]
    moves += [["Amendments per new direction", *map(_ratio, seen.halves)]]
    shares = [[name, f"{count:,}", f"{share:.0%}"] for name, (count, share) in seen.shares.items()]
    return [
        Sheet("Figures", ["Measure", "Value"], figures),
        Sheet("Moves", ["Move", "First half", "Second half"], moves),
        Sheet("Speakers", ["Speaker", "Messages", "Share of the text"], shares[:40]),
    ]


def finding_sheets(seen: Measures) -> list[Sheet]:
    if not (found := findings(seen)):
        return [Sheet("Nothing stands out.")]
    first = changes(found)
    return [
        *(Sheet(e.text, notes=[*e.quotes, *[e.remedy] * (e.remedy not in first)]) for e in found),
        Sheet("What to change", notes=[f"{n}. {each}" for n, each in enumerate(first, 1)]),
    ]


def _ratio(half: Counter[Move]) -> str:
    if not half["proposal"]:
        return "no new direction" if half["amendment"] else "0"
    return f"{half['amendment'] / half['proposal']:.1f}"
