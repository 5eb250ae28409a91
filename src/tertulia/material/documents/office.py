"""A DOCX or PPTX as its reader sees it, with tracked changes accepted. A DOCX has no pages."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count

import anydoc

from tertulia.errors import InputError
from tertulia.material.documents import limits
from tertulia.material.documents.cutting import cut
from tertulia.material.documents.marks import (
    MERGED,
    STRUCK,
    link_after,
    list_marker,
    marked,
    spelled,
)
from tertulia.material.documents.office_package import HIDDEN_SLIDE, SLIDE, damaged, prepared
from tertulia.material.documents.places import Paragraph, by_paragraphs
from tertulia.room.documents import Passage
from tertulia.text.printable import printable


def read_office(data: bytes, name: str, warn: Callable[[str], None]) -> list[Passage]:
    package = prepared(data, name)
    try:
        # Unlike `to_markdown`, this has no option that sends a file anywhere.
        document = anydoc.to_document(package.data, package.kind)
    except anydoc.ResourceLimitError:
        raise InputError(f"{name} is too large or too deeply nested to read. Split it.") from None
    except anydoc.ConvertError:
        raise damaged(name) from None
    writer = _Writer()
    if package.kind == "pptx":
        passages = list(writer.slides(document, package.slides, name))
    else:
        passages = list(by_paragraphs(writer.with_notes(document), name))
    if package.has_pictures and not passages:
        raise InputError(f"{name} has only pictures. Export it as PDF, and attach that.")
    if package.has_pictures:
        warn(f"The pictures in {name} were not read. Attach any that matter on their own.")
    return passages


class _Writer:
    """Writes the converter's blocks as plain paragraphs. A table's row counts as one."""

    def __init__(self) -> None:
        self._notes: dict[str | None, int] = {}

    def with_notes(self, document: anydoc.Document) -> Iterator[Paragraph]:
        yield from self._blocks(document.blocks)
        # A note whose reference is hidden or deleted goes with it.
        notes = {note.id: note.blocks for note in document.notes}
        cited = [(number, notes[id]) for id, number in self._notes.items() if id in notes]
        if cited:
            yield Paragraph("Notes", True)
        yield from (Paragraph(f"[^{number}]: {self._line(blocks)}") for number, blocks in cited)

    def slides(self, document: anydoc.Document, expected: int, name: str) -> Iterator[Passage]:
        slides: list[list[str]] = []
        characters = 0
        for block in document.blocks:
            text = "\n".join(each.text for each in self._blocks([block]) if each.text.strip())
            limits.check_length(characters := characters + len(text), name)
            if text.endswith((SLIDE, HIDDEN_SLIDE)):
                slides.append(["(This slide is hidden.)"] if text.endswith(HIDDEN_SLIDE) else [])
            elif text and slides:
                slides[-1].append(f"Speaker notes: {text}" if block.kind == "block_quote" else text)
        if len(slides) != expected:
            raise damaged(name)
        for number, texts in enumerate(slides, 1):
            pieces = cut(printable("\n".join(texts)))
            yield from (Passage(f"slide {number}", piece) for _, piece in pieces)

    def _blocks(self, blocks: Iterable[anydoc.Block]) -> Iterator[Paragraph]:
        for block in blocks:
            if (content := block.content) is not None:
                yield Paragraph(spelled(self._text(content)), block.kind == "heading")
            elif listed := block.list:
                yield from self._items(listed)
            elif table := block.table:
                yield from self._rows(table)
            elif block.kind == "math":
                yield Paragraph(f"${block.text}$")
            else:
                yield from self._blocks(block.blocks or ())
                yield Paragraph(spelled(block.text or ""))

    def _items(self, listed: anydoc.List) -> Iterator[Paragraph]:
        for number, item in zip(count(listed.start), listed.items):
            paragraphs = self._blocks(blocks := item.blocks)
            # An item with no paragraph of its own only holds a deeper list.
            if blocks and blocks[0].kind != "list" and (text := next(paragraphs).text.strip()):
                yield Paragraph(f"{item.marker_label or list_marker(listed.marker, number)} {text}")
            yield from paragraphs

    def _rows(self, table: anydoc.Table) -> Iterator[Paragraph]:
        for row, slots in enumerate(table.grid):
            cells = []
            for slot in slots:
                merged = "" if slot.origin_row == row else MERGED
                cells.append(self._line(cell.blocks) if (cell := slot.cell) else merged)
            yield Paragraph(" | ".join(cells) if any(cells) else "")

    def _line(self, blocks: Iterable[anydoc.Block]) -> str:
        return " ".join(word for each in self._blocks(blocks) for word in each.text.split())

    def _text(self, inlines: Iterable[anydoc.Inline]) -> str:
        return "".join(map(self._inline, inlines))

    def _inline(self, inline: anydoc.Inline) -> str:
        text = inline.text or ""
        match inline.kind:
            case "link":
                text, target = self._text(inline.content or ()), inline.target
                is_external = target and target.kind == "external"
                return text + link_after(text, target.value) if target and is_external else text
            case "math":
                return f"${text}$"
            case "note_ref":
                return f"[^{self._notes.setdefault(inline.note_id, len(self._notes) + 1)}]"
            case "image":
                return f"[picture: {inline.alt}]" if inline.alt else ""
            case "checkbox":
                return "☒" if inline.checked else "☐"
            case "line_break":
                return "\n"
        return marked(text, STRUCK) if inline.style and inline.style.strike else text
