"""Prints reports. Whatever a cell holds stays text."""

from collections.abc import Sequence
from dataclasses import asdict

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tertulia.exchange.sheets import Sheet
from tertulia.interfaces.cli.streams import print_json
from tertulia.text.printable import printable

_WIDTH_OF_A_PIPE = 120


def print_sheets(sheets: Sequence[Sheet], *, json: bool = False) -> None:
    if json:
        print_json([asdict(sheet) for sheet in sheets])
        return
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _WIDTH_OF_A_PIPE
    for sheet in sheets:
        console.print(Text(printable(sheet.title), "bold"))
        if sheet.rows:
            table = Table(
                box=SIMPLE_HEAD, show_edge=False, header_style="dim", padding=(0, 0, 0, 2)
            )
            for heading in sheet.header:
                table.add_column(Text(printable(heading)), overflow="fold")
            for row in sheet.rows:
                table.add_row(*(Text(printable(cell)) for cell in row))
            console.print(table)
        for note in sheet.notes:
            console.print(Text(f"  {printable(note)}"), soft_wrap=True)
        console.print()
