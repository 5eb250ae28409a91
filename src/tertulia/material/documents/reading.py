"""Reads an attachment. Its content decides the format, and its name the kind of plain text."""

import re
import stat
from collections.abc import Callable
from dataclasses import replace
from email.message import Message
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from tertulia.errors import InputError
from tertulia.files import decode
from tertulia.material.documents import limits
from tertulia.material.documents.charsets import decode_declared
from tertulia.material.documents.places import by_lines, by_paragraphs
from tertulia.material.spreadsheets.reading import is_spreadsheet, read_spreadsheet
from tertulia.room.documents import Document
from tertulia.room.limits import NAME_CHARACTERS
from tertulia.text.printable import printable
from tertulia.text.sentences import has_words

_PDF = re.compile(rb"(?:\xef\xbb\xbf)?[\s\0]{0,1024}%PDF-\d")
PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM.{12}[\x0c-\x7c]\0\0\0"
    rb"|\0...ftyp(?:avi[fs]|(?P<heic>hei[cxms]|hev[cx]|m[is]f1))",
    re.S,
)
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
# Word's old format, and the wrapper around a DOCX that has a password.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)\b", re.I)
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_HEADER = re.compile(rb"From |[!-9;-~]+:")
_MIME = re.compile(rb"^MIME-Version:", re.I | re.M)
_SUFFIXES = {"text/csv": ".csv", "text/tab-separated-values": ".tsv", "message/rfc822": ".eml"}

Warn = Callable[[str], None]


def read_document(path: Path, warn: Warn = lambda _: None) -> Document:
    """Reads a file into passages. `warn` is told of any part that could not be read."""
    return document_from(contents(path), path.name, warn)


def document_from(data: bytes, name: str, warn: Warn) -> Document:
    """Reads bytes into passages. The name is only a label: nothing is opened by it."""
    return document_named(data, _safe_name(name), warn)


def document_named(data: bytes, name: str, warn: Warn, *, is_code: bool = False) -> Document:
    """As `document_from`, with a name that is kept as it is. In code, HTML stays as its source."""
    document = _read(data, name, warn, is_code)
    has_text = any(has_words(passage.text) for passage in document.passages)
    if not (has_text or document.tables or document.pictures):
        raise InputError(f"{name} has no text in it. Check that it was saved, or attach another.")
    return document


def text_document(name: str, text: str) -> Document:
    return Document(name, tuple(by_lines(text, name)))


def page_document(data: bytes, media_type: str, url: str, warn: Warn) -> Document:
    """Reads what was fetched from `url`. `media_type` is its Content-Type, with any charset."""
    address = urlsplit(url)
    address = address._replace(netloc=address.netloc.rpartition("@")[2])
    name, url = _safe_name(address.netloc + unquote(address.path).rstrip("/")), address.geturl()
    limits.check_bytes(len(data), name)
    header = Message()
    header["Content-Type"] = media_type or "application/octet-stream"
    kind, charset = header.get_content_type(), header.get_content_charset()
    is_html = "html" in kind or (kind == "application/octet-stream" and _HTML.match(data))
    is_file = _PDF.match(data) or PICTURE.match(data) or data.startswith((*_ZIP, _COMPOUND_FILE))
    if is_html and not is_file:
        from tertulia.material.documents.html_text import decode_html, main_text

        paragraphs = main_text(decode_html(data, charset, name), name, url)
        if not (passages := tuple(by_paragraphs(paragraphs, name))):
            raise InputError(
                f"{name} has no text in it. If a browser shows some, print it to a PDF."
            )
        return Document(name, passages, url=url)
    if charset and not is_file:
        data = decode_declared(data, charset, name).encode()
    suffix = _SUFFIXES.get(kind, "")
    document = document_named(data, name.removesuffix(suffix) + suffix, warn, is_code=True)
    return replace(document, name=name, url=url)


def _safe_name(name: str) -> str:
    name = " ".join("".join(c if c.isprintable() else " " for c in printable(name)).split())
    if len(name) > NAME_CHARACTERS:
        name = f"{name[: NAME_CHARACTERS - 13]}…{name[-12:]}"
    return name or "attachment"


def contents(path: Path) -> bytes:
    shown = " ".join(str(path).split())
    try:
        # Opening a pipe would wait for ever.
        if not stat.S_ISREG((status := path.stat()).st_mode):
            raise InputError(f"{shown} is a folder or a device. Attach files, one at a time.")
        limits.check_bytes(status.st_size, shown)
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"Cannot read {shown}: {cause}. Check the path.") from None
    limits.check_bytes(len(data), shown)
    return data


def _read(data: bytes, name: str, warn: Warn, is_code: bool) -> Document:
    if _PDF.match(data):
        from tertulia.material.documents.pdf import read_pdf

        return read_pdf(data, name, warn)
    if picture := PICTURE.match(data):
        from tertulia.material.documents.pictures import read_pictures

        if picture["heic"]:
            raise InputError(f"{name} is a HEIC picture. Export it as JPEG, and attach that.")
        return Document(name, (), pictures=tuple(read_pictures(data, name, warn)))
    if is_spreadsheet(data, name):
        return replace(read_spreadsheet(data, name, warn), name=name)
    if data.startswith(_ZIP):
        from tertulia.material.documents.office import read_office

        return Document(name, tuple(read_office(data, name, warn)))
    if fault := _why_not_text(data):
        raise InputError(f"{name} {fault}")
    return _read_text(data, name, warn, is_code)


def _read_text(data: bytes, name: str, warn: Warn, is_code: bool) -> Document:
    suffix = PurePosixPath(name).suffix.lower()
    if _is_mail(data, name):
        return _read_mail(data, name, warn)
    if suffix not in _HTML_SUFFIXES and (suffix or not _HTML.match(data)):
        return text_document(name, decode(data, name))
    from tertulia.material.documents.html_text import decode_html, whole_text

    source = decode_html(data, None, name)
    passages = () if is_code else tuple(by_paragraphs(whole_text(source, name), name))
    # A page that shows no text without its scripts can only be meant as source.
    return Document(name, passages) if passages else text_document(name, source)


def _is_mail(data: bytes, name: str) -> bool:
    if (suffix := PurePosixPath(name).suffix.lower()) not in ("", ".txt"):
        return suffix == ".eml"
    headers = re.split(rb"\r?\n\r?\n", data[:50_000], maxsplit=1)[0]
    return bool(_HEADER.match(headers) and _MIME.search(headers))


def _read_mail(data: bytes, name: str, warn: Warn) -> Document:
    from tertulia.material.documents.mail import read_mail

    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = decode(data, name).encode()

    def read(content: bytes, label: str) -> Document:
        # Emails inside it are unpacked under its limits, so a disguised one is not opened here.
        if _is_mail(content, _safe_name(label)):
            return text_document(_safe_name(label), decode(content, label))
        return document_from(content, label, warn)

    return read_mail(data.removeprefix(b"\xef\xbb\xbf").lstrip(), name, warn, read)


def _why_not_text(data: bytes) -> str | None:
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            return "is encrypted. Save a copy without the password, and attach that."
        return "is in an old Office format. Save it as DOCX or PDF."
    if data.startswith(b"{\\rtf"):
        return "is in Rich Text Format. Save it as DOCX or PDF."
    return None
