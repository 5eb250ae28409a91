"""Draws Markdown tables, bold and code in a terminal. A full renderer would hide tags and links."""

import re

from markdown_it import MarkdownIt
from rich.box import SIMPLE_HEAD
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

_STYLED = re.compile(
    r"(```.*?(?:```|\Z))|`([^`\n]+)`|(?!(?<=[A-Za-z0-9)])\*\*\d)\*\*(\S(?:[^\n]*?\S)?)\*\*", re.S
)
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")


def drawn(text: str) -> RenderableType:
    lines, parts, done = text.split("\n"), list[RenderableType](), 0
    for token in _BLOCKS.parse(text) if "|" in text else ():
        if token.type == "table_open" and token.map and token.level == 0:
            start, end = token.map
            parts += [_styled("\n".join(lines[done:start]))] * (start > done)
            parts.append(_table(lines[start], lines[start + 2 : end]))
            done = end
    return Group(*parts, *[_styled("\n".join(lines[done:]))] * (done < len(lines)))


def _table(head: str, rows: list[str]) -> Table:
    table = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for cell in _cells(head):
        table.add_column(cell, overflow="fold")
    for row in rows:
        table.add_row(*_cells(row))
    return table


def _cells(row: str) -> list[Text]:
    cells = _CELL_BORDER.split(re.sub(r"\A\||(?<!\\)\|\Z", "", row.strip()))
    return [_styled(cell.strip().replace("\\|", "|")) for cell in cells]


def _styled(text: str) -> Text:
    styled, position = Text(), 0
    for found in _STYLED.finditer(text):
        styled.append(text[position : found.start()])
        styled.append(found[1] or found[2] or found[3], "bold" if found[3] else "italic")
        position = found.end()
    return styled.append(text[position:])
