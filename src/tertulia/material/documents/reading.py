"""Reads an attachment. Its content decides the format, never its extension."""

import re
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from tertulia.errors import InputError
from tertulia.files import decode
from tertulia.material.documents import limits
from tertulia.material.documents.cutting import cut, span
from tertulia.room.documents import Document, Passage
from tertulia.room.limits import NAME_CHARACTERS
from tertulia.text.printable import printable
from tertulia.text.sentences import has_words

_PDF = re.compile(rb"(?:\xef\xbb\xbf)?[\s\0]{0,1024}%PDF-\d")
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP", re.S)
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
# Word's old format, and the wrapper around a DOCX that has a password.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def read_document(path: Path, warn: Callable[[str], None] = lambda _: None) -> Document:
    """Reads a file into passages. `warn` is told of any part that could not be read."""
    return document_from(_contents(path), path.name, warn)


def document_from(data: bytes, name: str, warn: Callable[[str], None]) -> Document:
    """Reads bytes into passages. The name is only a label: nothing is opened by it."""
    name = _safe_name(name)
    passages = tuple(_passages(data, name, warn))
    if not any(has_words(passage.text) for passage in passages):
        raise InputError(f"{name} has no text in it. Check that it was saved, or attach another.")
    return Document(name, passages)


def text_document(name: str, text: str) -> Document:
    return Document(name, tuple(_by_lines(text, name)))


def _safe_name(name: str) -> str:
    name = " ".join("".join(c if c.isprintable() else " " for c in printable(name)).split())
    if len(name) > NAME_CHARACTERS:
        name = f"{name[: NAME_CHARACTERS - 13]}…{name[-12:]}"
    return name or "attachment"


def _contents(path: Path) -> bytes:
    shown = " ".join(str(path).split())
    try:
        # Opening a pipe would wait for ever.
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError(f"{shown} is a folder or a device. Attach files, one at a time.")
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"Cannot read {shown}: {cause}. Check the path.") from None
    if len(data) > limits.FILE_BYTES:
        raise InputError(f"{shown} is over the limit of {limits.FILE_BYTES // 10**6} MB. Split it.")
    return data


def _passages(data: bytes, name: str, warn: Callable[[str], None]) -> Iterator[Passage]:
    if _PDF.match(data):
        from tertulia.material.documents.pdf import read_pdf

        return read_pdf(data, name, warn)
    if data.startswith(_ZIP):
        from tertulia.material.documents.word import read_docx

        return read_docx(data, name)
    if fault := _why_not_text(data):
        raise InputError(f"{name} {fault}")
    return _by_lines(decode(data, name), name)


def _why_not_text(data: bytes) -> str | None:
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            return "is encrypted. Save a copy without the password, and attach that."
        return "is in an old Office format. Save it as DOCX or PDF."
    if data.startswith(b"{\\rtf"):
        return "is in Rich Text Format. Save it as DOCX or PDF."
    if _PICTURE.match(data):
        return "is a picture. Run text recognition (OCR) on it, and attach the text."
    return None


def _by_lines(text: str, name: str) -> Iterator[Passage]:
    limits.check_length(len(text), name)
    line, counted = 1, 0
    for start, piece in cut(text):
        line += text.count("\n", counted, start)
        counted = start
        yield Passage(span("line", line, line + piece.count("\n")), piece)


def page_document(data: bytes, media_type: str, url: str, warn: Callable[[str], None]) -> Document:
    return Document(_safe_name(url), document_from(data, url, warn).passages, url=url)


def exact_texts(document: Document) -> list[str]:
    return [f"{passage.text}\n" for passage in document.passages]
