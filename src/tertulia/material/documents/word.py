"""A DOCX's text, as it reads with its tracked changes accepted. A DOCX has no fixed pages."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import accumulate
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from tertulia.errors import InputError
from tertulia.material.documents import limits
from tertulia.material.documents.cutting import cut, span
from tertulia.room.documents import Passage
from tertulia.text.printable import printable

_HEADING_STYLE = re.compile(r"heading \d|title", re.I)
_HEADING_CHARACTERS = 40
_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "p": "\n"}
# Deleted text, formatting, and the second copy of a text box that is kept for old readers.
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "Fallback"}

# Its text, and whether it is a heading.
_Paragraph = tuple[str, bool]


def read_docx(data: bytes, name: str) -> Iterator[Passage]:
    try:
        with ZipFile(BytesIO(data)) as archive:
            paragraphs = _read(archive, name)
    except InputError:
        raise
    except Exception:  # zipfile, zlib and the XML parser have no common error.
        raise InputError(f"{name} is a damaged DOCX. Download or save it again.") from None
    limits.check_length(sum(len(text) for text, _ in paragraphs), name)
    starts = [i for i, (_, is_heading) in enumerate(paragraphs) if is_heading or not i]
    for start, end in zip(starts, [*starts[1:], len(paragraphs)], strict=False):
        yield from _section(paragraphs[start:end], start)


def _section(paragraphs: list[_Paragraph], before: int) -> Iterator[Passage]:
    title, is_heading = paragraphs[0]
    title = " ".join(title.split())
    if len(title) > _HEADING_CHARACTERS:
        title = f"{title[: _HEADING_CHARACTERS - 1]}…"
    offsets = list(accumulate((len(text) + 1 for text, _ in paragraphs), initial=0))
    for start, piece in cut("\n".join(text for text, _ in paragraphs)):
        first, last = (before + bisect_right(offsets, at) for at in (start, start + len(piece) - 1))
        numbers = span("paragraph", first, last)
        yield Passage(f"{title}, {numbers}" if is_heading else numbers, piece)


def _read(archive: ZipFile, name: str) -> list[_Paragraph]:
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise InputError(f"{name} is encrypted. Save a copy without the password, and attach that.")
    links = _part(archive, "_rels/.rels", name)
    main = next(
        (x.get("Target") for x in links if x.get("Type", "").endswith("/officeDocument")), ""
    )
    main = (main or "").lstrip("/")
    if main and main not in archive.namelist():
        raise KeyError(main)
    body = _part(archive, main, name).find("{*}body")
    if body is None:
        raise InputError(
            f"{name} is an archive, a spreadsheet or another format that cannot be read. "
            "Unpack it, or export it as PDF, DOCX or text."
        )
    styles, *notes = (
        _part(archive, posixpath.join(posixpath.dirname(main), f"{part}.xml"), name)
        for part in ("styles", "footnotes", "endnotes")
    )
    # A style's id is in the author's language, but a built-in one's name is always in English.
    headings = {
        _attribute(style, "styleId")
        for style in styles
        if _HEADING_STYLE.fullmatch(_attribute(style.find("{*}name"), "val"))
    }
    paragraphs = _tidy(_paragraphs(body, headings))
    if noted := _tidy(found for part in notes for found in _paragraphs(part, set())):
        paragraphs += [("Notes", True), *noted]
    if not paragraphs and body.find(".//{*}drawing") is not None:
        raise InputError(f"{name} has only pictures. Run text recognition (OCR) on them first.")
    return paragraphs


class _Builder(TreeBuilder):
    def doctype(self, *_: object) -> None:
        raise ValueError("Word writes no DTD, and one could inflate the text without bound.")


def _part(archive: ZipFile, path: str, name: str) -> Element:
    if path not in archive.namelist():
        return Element("missing")
    if archive.getinfo(path).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError("zipfile cannot bound the other methods, and Word never uses them.")
    with archive.open(path) as member:
        xml = member.read(limits.INFLATED_BYTES + 1)
    if len(xml) > limits.INFLATED_BYTES:
        most = limits.INFLATED_BYTES // 10**6
        raise InputError(f"{name} unpacks to over the limit of {most} MB. Split it.")
    parser = XMLParser(target=_Builder())
    parser.feed(xml)
    root: Element = parser.close()
    return root


def _paragraphs(parent: Element, headings: set[str]) -> Iterator[_Paragraph]:
    """Yields the paragraphs under an element. A table's row counts as one."""
    for child in parent:
        if _tag(child) == "p":
            style = _attribute(child.find("{*}pPr/{*}pStyle"), "val")
            bullet = "- " if child.find("{*}pPr/{*}numPr") is not None else ""
            text = _text(child).strip()
            yield (text, True) if style in headings else (text and bullet + text, False)
        elif _tag(child) == "tr":
            cells = [" ".join(_text(cell).split()) for cell in child if _tag(cell) in ("tc", "sdt")]
            yield " | ".join(cells) if any(cells) else "", False
        elif _tag(child) not in _UNSEEN:
            yield from _paragraphs(child, headings)


def _text(element: Element) -> str:
    tag = _tag(element)
    if tag in _UNSEEN:
        return ""
    if tag == "t":
        return element.text or ""
    return _MARKS.get(tag, "") + "".join(map(_text, element))


def _tidy(paragraphs: Iterable[_Paragraph]) -> list[_Paragraph]:
    return [
        (clean, is_heading) for text, is_heading in paragraphs if (clean := printable(text).strip())
    ]


def _tag(element: Element) -> str:
    """An element's tag without its namespace, which differs in Word's strict format."""
    return element.tag.rpartition("}")[2]


def _attribute(element: Element | None, name: str) -> str:
    attributes = {} if element is None else element.attrib
    return next((value for key, value in attributes.items() if key.endswith(f"}}{name}")), "")
