"""The axes on which a turn is scored, from 1 to 5. On each, higher is better."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Axis:
    claim: str
    asked: str
    better: str
    worse: str


@cache
def axes() -> dict[str, Axis]:
    tables = tomllib.loads(Path(__file__).with_name("axes.toml").read_text("utf-8"))
    return {name: Axis(**table) for name, table in tables.items()}


def worded_axis(name: str) -> str:
    is_a_merit = name in ("concision", "voice", "contention")
    words = name.replace("_", " ")
    return words.capitalize() if is_a_merit else "Payoff" if name == "no_payoff" else f"Not {words}"
