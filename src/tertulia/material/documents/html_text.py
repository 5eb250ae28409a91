"""The text that an HTML page shows: all of it, or only its main part. Nothing is fetched."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urljoin

from lxml import etree, html
from lxml.html import HtmlElement
from lxml.html.defs import block_tags

from tertulia.errors import InputError
from tertulia.material.documents import limits
from tertulia.material.documents.charsets import decode_declared
from tertulia.material.documents.html_forms import is_labelled_box, storable, write_fields
from tertulia.material.documents.html_styles import Style, hides, styles_of
from tertulia.material.documents.marks import (
    LOWERED,
    MERGED,
    RAISED,
    STRUCK,
    link_after,
    list_marker,
    marked,
    spelled,
)
from tertulia.material.documents.places import Paragraph
from tertulia.material.documents.symbol_fonts import as_drawn

logging.getLogger("trafilatura").addHandler(logging.NullHandler())
# Importing it would otherwise print this, about a downloader that is never used.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")

_CHARSET = re.compile(
    rb"""<(?:meta\b[^>]{0,200}?charset|\?xml[^>]{0,40}encoding)\s*=\s*["']?([\w.:-]+)""", re.I
)
_UNSEEN = {"title", "script", "style", "template", "svg", "iframe", "object", "annotation"}
_UNSEEN |= {"datalist"}
# A page may hide all of itself until a script has run.
_WHOLE = ("html", "head", "body")
_MARKS = {"sup": RAISED, "sub": LOWERED, "s": STRUCK, "del": STRUCK, "strike": STRUCK}
_POSITIONS = {"super": RAISED, "sub": LOWERED}
_INHERITED = ("visibility", "font")
# Code, or a sign that Markdown has escaped.
_ESCAPE = re.compile(r"(`[^`]+`)|\\([!-/:-@[-`~])")
_FORMULAS = {"mfrac": "({})/({})", "msup": "{}^({})", "msub": "{}_({})", "msqrt": "√({})"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = {*block_tags, "br", "article", "aside", "details", "figcaption", "figure"}
_BLOCKS |= {"footer", "header", "main", "nav", "section", "summary"}
_BLOCKS -= {"del", "ins"}
# trafilatura takes more than linear time, so a larger page is read whole.
_ELEMENTS_SIFTED = 20_000
# A shorter main text may be a wrong guess, and such a page is cheap to read whole.
_MAIN_CHARACTERS = 500


def decode_html(data: bytes, charset: str | None, name: str) -> str:
    declared = _CHARSET.search(data, 0, 8192)
    return decode_declared(data, charset or (declared[1].decode() if declared else None), name)


def whole_text(source: str, name: str, url: str = "") -> list[Paragraph]:
    title, page = _parsed(source, name, url)
    return _titled(title, list(_paragraphs(page)))


def main_text(source: str, name: str, url: str) -> list[Paragraph]:
    from trafilatura import extract

    title, page = _parsed(source, name, url)
    whole, main = list(_paragraphs(page)), ""
    if sum(1 for _ in page.iter()) <= _ELEMENTS_SIFTED:
        main = extract(page, output_format="markdown", include_links=True, favor_recall=True) or ""
    if len(main) < _MAIN_CHARACTERS:
        return _titled(title, whole)
    paragraphs: list[Paragraph] = []
    is_code = False
    # A block of code stays one paragraph, so that it keeps its indents.
    for line in main.split("\n"):
        if is_code:
            paragraphs[-1] = Paragraph(f"{paragraphs[-1].text}\n{line}")
        else:
            plain = _ESCAPE.sub(lambda match: match[1] or match[2], line)
            paragraphs.append(Paragraph(plain, bool(re.match(r"#{1,6} ", line))))
        is_code ^= line.startswith("```")
    return _titled(title, paragraphs)


def _titled(title: str, paragraphs: list[Paragraph]) -> list[Paragraph]:
    shown = [each for each in paragraphs if each.text.strip()]
    is_new = shown and title != shown[0].text.strip("# ")
    return [Paragraph(title, True), *shown] if is_new else shown


def _parsed(source: str, name: str, url: str) -> tuple[str, HtmlElement]:
    """The title, and the page without what is hidden and with its meaningful formatting spelled."""
    too_large = InputError(f"{name} is too large or too deeply nested to read. Split it.")
    if source.count("<") > limits.XML_TAGS // 4:
        raise too_large
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # A browser shows what follows these tags, and the parser would drop it.
    source = re.sub(r"</(?:body|html)\s*>", "", source, flags=re.I)
    page = html.document_fromstring(f"{source}<p>".encode(), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise too_large
    title = " ".join((page.findtext("head/title") or "").split())
    base = next((each.get("href", "") for each in page.iter("base")), "")
    *_, last = page.iter()
    if last.tag == "p" and not last.text:
        last.drop_tree()
    styles = styles_of(page, name)
    for whole in page.iter(*_WHOLE):
        styles.get(whole, {}).pop("display", None)
        styles.get(whole, {}).pop("visibility", None)
    # Where no tag opens the body, the parser leaves some of it in the head.
    if (head := page.find("head")) is not None:
        head.tag = "div"
        next(page.iter("body"), page).insert(0, head)
    for element in reversed(list(page.iterdescendants())):
        if _is_unseen(element, styles.get(element, {})):
            element.clear(keep_tail=True)
            element.tag = "span"
        elif element.tag == "a" and element.get("href"):
            with suppress(ValueError):
                element.set("href", urljoin(urljoin(url, base), element.get("href", "").strip()))
        else:
            _write_formula(element)
    write_fields(page)
    _spell_marks(page, styles)
    for added, _ in enumerate(_fill_merged_cells(page)):
        if added > limits.XML_TAGS // 8:
            raise too_large
    return title, page


def _is_unseen(element: HtmlElement, style: Style) -> bool:
    is_hidden = element.get("hidden") not in (None, "until-found") or hides(style, "display")
    is_exempt = element.tag in _WHOLE or is_labelled_box(element)
    return element.tag in _UNSEEN or (is_hidden and not is_exempt)


def _write_formula(element: HtmlElement) -> None:
    if form := _FORMULAS.get(tag := str(element.tag)):
        parts = [element] if tag == "msqrt" else list(element)
        text = form.format(*(each.text_content().strip() for each in parts), "", "")
        element.clear(keep_tail=True)
        element.text = text
    if tag == "math":
        element.tag = "span"
        etree.strip_tags(element, "*")


def _spell_marks(page: HtmlElement, styles: dict[HtmlElement, Style]) -> None:
    """Writes formatting into the text itself, and joins lines that only the source wraps."""
    inherited: dict[HtmlElement | None, tuple[frozenset[str], Style]] = {None: (frozenset(), {})}
    for element in page.iter():
        tag, style = str(element.tag), styles.get(element, {})
        own = {tag} & {"pre", "code"}
        if "line-through" in style.get("text-decoration", ""):
            own.add(STRUCK)
        if position := _POSITIONS.get(style.get("vertical-align", "")):
            own.add(position)
        if tag in _MARKS:
            own.add(_MARKS[tag])
            element.tag = "span"
        marks, passed = outside = inherited[element.getparent()]
        changed = {
            each: style[each] for each in _INHERITED if style.get(each, "inherit") != "inherit"
        }
        inside = inherited[element] = marks | own, passed | changed if changed else passed
        element.text = _written(element.text, *inside)
        element.tail = _written(element.tail, *outside)


def _written(text: str | None, marks: frozenset[str], style: Style) -> str | None:
    if not text or hides(style, "visibility"):
        return None
    text = as_drawn(storable(text), style.get("font", ""))
    text = text if marks & {"pre", "code"} else text.replace("\n", " ")
    for mark in (RAISED, LOWERED, STRUCK):
        text = marked(text, mark) if mark in marks else text
    return spelled(text)


def _fill_merged_cells(page: HtmlElement) -> Iterator[HtmlElement]:
    """Adds a cell wherever one from above reaches down, so that the others keep their columns."""
    # For each group of rows, by column: how many more rows a cell covers, and its width.
    reaching: dict[HtmlElement | None, dict[int, tuple[int, int]]] = {}
    for row in list(page.iter("tr")):
        above, below = reaching.get(row.getparent(), {}), dict[int, tuple[int, int]]()
        cells, column = list(row.iterchildren("td", "th"))[::-1], 0
        merged = MERGED if above and _holds_data(row) else None
        while cells or above:
            if column in above or not cells:
                text = merged if column in above else None
                rows, width = above.pop(column, (1, 1))
                (cell := html.Element("td", colspan=str(width))).text = text
                cells[-1].addprevious(cell) if cells else row.append(cell)
                yield cell
            else:
                cell = cells.pop()
                span, width = cell.attrib.pop("rowspan", "").strip(), _width(cell)
                # Zero means all the rows that are left.
                rows = (int(span[:6]) or limits.XML_TAGS) if span.isdecimal() else 1
            if rows > 1:
                below[column] = rows - 1, width
            for covered in range(column + 1, column + width):
                above.pop(covered, None)
            column += width
        reaching[row.getparent()] = below


def _width(cell: HtmlElement) -> int:
    columns = cell.get("colspan", "").strip()
    return max(1, min(int(columns[:3]), 50)) if columns.isdecimal() else 1


def _paragraphs(page: HtmlElement) -> Iterator[Paragraph]:
    """A paragraph for each block of text, and for each row of a table."""
    pieces: list[str] = []
    numbers: dict[HtmlElement | None, int] = {}
    label, row = "", None
    for event, element in etree.iterwalk(page, ("start", "end")):
        tag, starts = element.tag, event == "start"
        if tag in _BLOCKS and row is None:
            text = "".join(pieces)
            text = text if tag == "pre" and not starts else " ".join(text.split())
            if text.strip("| "):
                yield Paragraph(label + text, tag in _HEADINGS and not starts)
                label = ""
            pieces = []
        elif tag in _BLOCKS:
            earlier = element.itersiblings("td", "th", preceding=True)
            is_later_cell = starts and tag in ("td", "th") and next(earlier, None) is not None
            pieces.append(" | " if is_later_cell else " ")
        if tag == "tr" and starts and row is None and len(element) > 1 and _holds_data(element):
            row = element
        elif element is row:
            row = None
        elif tag == "li":
            label = _label(element, numbers) if starts and row is None else ""
        pieces.append((element.text or "") if starts else _after(element))
    yield Paragraph(" ".join("".join(pieces).split()))


def _holds_data(row: HtmlElement) -> bool:
    """Emails and old pages are laid out with tables, whose cells hold whole sections."""
    return next(row.iter("table", *_HEADINGS), None) is None


def _label(item: HtmlElement, numbers: dict[HtmlElement | None, int]) -> str:
    if (parent := item.getparent()) is None or parent.tag != "ol":
        return "- "
    given = item.get("value") or ("" if parent in numbers else parent.get("start", ""))
    numbers[parent] = int(given[:9]) if given[:9].isdecimal() else numbers.get(parent, 0) + 1
    kind = {"a": "lower_alpha", "A": "upper_alpha", "i": "lower_roman", "I": "upper_roman"}
    return f"{list_marker(kind.get(parent.get('type', ''), ''), numbers[parent])} "


def _after(element: HtmlElement) -> str:
    address, tail = element.get("href", ""), element.tail or ""
    if element.tag == "a" and address.startswith("http"):
        return link_after(element.text_content(), address) + tail
    if element.tag in ("td", "th"):
        return " | " * (_width(element) - 1) + tail
    return tail
