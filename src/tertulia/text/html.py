"""Markdown to HTML that is safe in a page: raw HTML stays text, and nothing is fetched."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

import nh3
import regex
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token

from tertulia.text import formulas

# Past these, a text is shown as it is: parsing it could hold up every room.
_MOST_CHARACTERS = 50_000
_MOST_CELLS = 10_000
# The parser drops what is nested deeper, and takes longer over brackets the deeper it may go.
_DEEPEST = 20
_CELL_WALL = re.compile(r"(?<!\\)\|")
_CJK = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\u3000-\u303f\uff00-\uffef]")
_LINK = re.compile(r"https?://|mailto:|#turn-[0-9]+\Z", re.I)
_TURN_LINK = re.compile(r'(<a href="#turn-[0-9]+") target="_blank"')
# As in 3*4*5, (a+b)*c and x**2.
_OPERATOR = re.compile(
    r"(?<=[A-Za-z0-9)\]%])\*(?=[A-Za-z($])|(?<=[\w)\]%])\*(?=\d)|(?<=[A-Za-z0-9)])\*\*(?=\d)"
)
_BREAK = re.compile(r"<br ?/?>", re.I)
_LANGUAGE = re.compile(r"language-[\w+#-]+", re.ASCII)


def to_html(text: str) -> str:
    if len(text) <= _MOST_CHARACTERS and _most_cells(text) <= _MOST_CELLS:
        tokens = _MARKDOWN.parse(text)
        if not _drops_text(text, tokens):
            clean = _CLEANER.clean(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
            # A link to a meeting's turn stays in its page.
            return _TURN_LINK.sub(r"\1", clean)
    return f"<pre>{html.escape(text)}</pre>"


def _most_cells(text: str) -> int:
    """Short rows are padded to the width of the header, so a small text can be a huge table."""
    blocks = (block.splitlines() for block in text.split("\n\n") if "|" in block)
    return sum(len(rows) * max(row.count("|") for row in rows) for rows in blocks)


def _drops_text(text: str, tokens: list[Token]) -> bool:
    """By nesting too deep, or by a table's row that has more cells than its header."""
    lines, columns = re.split(r"\r\n?|\n", text), 0
    for token in tokens:
        if token.level >= _DEEPEST - 1:
            return True
        if token.type == "table_open":
            columns = 0
        columns += token.type == "th_open"
        is_body_row = token.type == "tr_open" and columns
        if is_body_row and token.map:
            cells = _CELL_WALL.split(lines[token.map[0]].lstrip("> \t").removeprefix("|"))
            if "".join(cells[columns:]).strip():
                return True
    return False


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_LINK.match(url))


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space beside `**不行。**`, which these scripts never have."""
    start, known = state.pos, len(state.delimiters)
    if operator := _OPERATOR.match(state.src, start):
        state.pending += "" if silent else operator[0]
        state.pos = operator.end()
        return True
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start], state.src[state.pos : state.pos + 1]
    if state.src[start] == "*" and state.pos - start > 1 and _CJK.search(before + after):
        for delimiter in state.delimiters[known:]:
            delimiter.open, delimiter.close = bool(after.strip()), bool(before.strip())
    return True


def _break_cells(state: StateCore) -> None:
    """A table's cell has no other way to start a line than <br>."""
    for before, cell in pairwise(state.tokens):
        if before.type in ("td_open", "th_open"):
            cell.children = [part for each in cell.children or () for part in _lines_of(each)]


def _lines_of(token: Token) -> Iterator[Token]:
    if token.type != "text":
        yield token
        return
    for at, line in enumerate(_BREAK.split(token.content)):
        yield from [Token("hardbreak", "br", 0)] if at else []
        yield Token("text", "", 0, content=line)


def _kept(tag: str, attribute: str, value: str) -> str | None:
    return None if attribute == "class" and not _LANGUAGE.fullmatch(value) else value


# An image becomes a link. A link's definition would vanish from the text, so it is not read.
_MARKDOWN = _Markdown("js-default", {"breaks": True, "maxNesting": _DEEPEST})
_MARKDOWN.disable(["image", "reference"])
_MARKDOWN.inline.ruler.at("emphasis", _emphasis)
_MARKDOWN.core.ruler.after("inline", "break_cells", _break_cells)
_MARKDOWN.use(formulas.formulas)

_CLEANER = nh3.Cleaner(
    tags={
        *("p", "br", "hr", "em", "strong", "s", "a", "code", "pre", "blockquote"),
        *("ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td"),
        *(f"h{level}" for level in range(1, 7)),
        *formulas.TAGS,
    },
    attributes={"*": set(), "a": {"href", "title"}, "code": {"class"}, "ol": {"start"}}
    | formulas.ATTRIBUTES,
    attribute_filter=_kept,
    set_tag_attribute_values={"a": {"target": "_blank"}},
    url_schemes={"http", "https", "mailto"},
)
