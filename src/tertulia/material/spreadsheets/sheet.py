"""A sheet's cells, whatever the file's format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Amount(NamedTuple):
    """A number whose format shows a currency or a percent sign."""

    value: float
    unit: str


# An empty cell is "". A workbook's dates are ISO text.
Cell = str | float | Amount
NOT_CALCULATED = "#NOT_CALCULATED"


class Row(NamedTuple):
    # As the spreadsheet numbers it.
    number: int
    cells: Sequence[Cell]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def text(self) -> str:
        return " | ".join(shown(cell) for cell in self.cells if cell != "")


@dataclass
class Sheet:
    # Empty for a CSV file, which has a separator instead.
    name: str
    rows: Sequence[Sequence[Cell]]
    separator: str = ""
    # For a cell that is merged across columns: its row and column, from 0, and how many it spans.
    spans: dict[tuple[int, int], int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def shown(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, Amount):
        is_percent = cell.unit == "%"
        return f"{cell.value * 100:.15g}%" if is_percent else f"{cell.value:.15g} {cell.unit}"
    return f"{cell:.0f}" if 1e15 <= abs(cell) < 1e21 else f"{cell:.15g}"
