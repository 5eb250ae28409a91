"""Finds LaTeX formulas in Markdown, and draws them as MathML. A single $ is always money."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import tostring

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, lheading
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "menclose", "mpadded"),
    *("mtable", "mtr", "mtd"),
}
ATTRIBUTES = {
    "math": {"display"},
    "mi": {"mathvariant"},
    "mo": {"stretchy", "fence", "form", "accent"},
    "mspace": {"width"},
    "mfrac": {"linethickness"},
    "mtable": {"displaystyle"},
    "mtd": {"columnalign"},
}

# Of one formula, and of all that one text has drawn. They keep the cost linear.
_LONGEST, _MOST_DRAWN = 2000, 10_000
_CLOSERS = {"\\(": "\\)", "\\[": "\\]", "$$": "$$"}
# Without one of these, \[1\] is a citation and $$ a price range.
_MATHEMATICAL = re.compile(r"[\\=+^_*/<>−×-]|\w\(|\A\s*[^\W\d]\s*\Z")
# A macro can grow without bound, and the others hide text or are drawn as if they were absent.
_NOT_DRAWN = re.compile(r"\\(?:(?:re)?new[a-z]+|def|Declare[A-Za-z]+|[hv]?phantom|href|.?cancel)")
_ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|gathered|gather\*?)\}")
_ROW_GAP = re.compile(r"(?<=\\\\)\[[-\d.]+[a-z]{2}\]")
_CHARACTER = re.compile(r"&#x([0-9A-F]{1,5});|\\([$%&#_])")
_SPACE = re.compile(r"[0-2](?:\.\d+)?em")


def formulas(markdown: MarkdownIt) -> None:
    markdown.block.ruler.before("table", "formula", _block, {"alt": ["paragraph"]})
    markdown.block.ruler.at("lheading", _heading)
    markdown.inline.ruler.before("escape", "formula", _inline)
    markdown.add_render_rule("formula", _render)


def _end_of(text: str, start: int, limit: int) -> int | None:
    """Where the formula that opens at `start` ends, if one does."""
    opener = text[start : start + 2]
    if opener not in _CLOSERS:
        return None
    end = text.find(_CLOSERS[opener], start + 2, min(limit, start + _LONGEST))
    if end < 0 or not (body := text[start + 2 : end]).strip() or "`" in body:
        return None
    if opener in body.replace("\\\\", "") or "](#" in body or "](http" in body:
        return None
    return end + 2 if opener == "\\(" or _MATHEMATICAL.search(body) else None


def _inline(state: StateInline, silent: bool) -> bool:
    if not (end := _end_of(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("formula", "math", 0).content = state.src[state.pos : end]
    state.pos = end
    return True


def _block(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    start = state.bMarks[first] + state.tShift[first]
    if state.is_code_block(first) or state.src.startswith("\\(", start):
        return False
    if not (end := _end_of(state.src, start, len(state.src))):
        return False
    last = first + state.src.count("\n", start, end)
    if last >= limit or state.src[end : state.eMarks[last]].strip():
        return False
    if not silent:
        text = state.getLines(first, last + 1, 0, False)
        token = state.push("formula", "math", 0)
        token.content = text[text.index(state.src[start : start + 2]) :].rstrip()
        state.line = last + 1
    return True


def _heading(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """In a formula that is still being written, a line with only = underlines no heading."""
    line = state.src[state.bMarks[first] : state.eMarks[first]].rstrip()
    return not line.endswith(("\\[", "$$")) and lheading(state, first, limit, silent)


def _render(_: object, tokens: Sequence[Token], at: int, __: object, env: dict[str, Any]) -> str:
    source = tokens[at].content
    env["formulas"] = env.get("formulas", 0) + len(source)
    drawn = env["formulas"] <= _MOST_DRAWN and _mathml(source)
    written = f"<code>{html.escape(source)}</code>"
    return drawn or (f"<pre>{written}</pre>" if tokens[at].block else written)


@lru_cache(maxsize=512)
def _mathml(source: str) -> str | None:
    """None if it cannot be drawn whole."""
    from latex2mathml.converter import convert_to_element

    if _NOT_DRAWN.search(source):
        return None
    # To LaTeX, a bare % would make the rest of the line a comment.
    latex = _ALIGNED.sub(r"\1{align*}", re.sub(r"(?<!\\)%", r"\\%", source[2:-2]))
    latex = _ROW_GAP.sub("", latex)
    if "\\\\" in latex and "\\begin" not in latex:
        latex = f"\\begin{{align*}}{latex}\\end{{align*}}"
    try:
        root = convert_to_element(latex, display="inline" if source[1] == "(" else "block")
        for each in root.iter():
            each.text = _CHARACTER.sub(lambda c: c[2] or chr(int(c[1], 16)), each.text or "")
            if each.tag not in TAGS or re.search(r"\\[A-Za-z]", each.text):
                return None
            if not _SPACE.fullmatch(each.get("width", "0em")):
                del each.attrib["width"]
        return tostring(root, encoding="unicode", short_empty_elements=False)
    except Exception:  # The converter's errors share no base.
        return None
