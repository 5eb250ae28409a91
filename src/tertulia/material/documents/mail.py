"""An email's headers, body and attachments."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import cast

from tertulia.errors import InputError
from tertulia.material.documents import limits
from tertulia.material.documents.charsets import decode_declared
from tertulia.material.documents.html_text import decode_html, whole_text
from tertulia.material.documents.places import Paragraph, by_paragraphs
from tertulia.room.documents import Document, Passage, Picture, Table

_HEADERS = ("From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject")
_HEADER_CHARACTERS = 20_000
_DEPTH = 30
_SIGNATURES = ("pgp-signature", "pkcs7-signature", "x-pkcs7-signature")
_ENCRYPTED = ("encrypted", "pkcs7-mime", "x-pkcs7-mime")


def read_mail(
    data: bytes, name: str, warn: Callable[[str], None], read: Callable[[bytes, str], Document]
) -> Document:
    """`read` reads an attached file, given its bytes and name."""
    paragraphs: list[Paragraph] = []
    files: list[tuple[str, bytes]] = []
    try:
        message = message_from_bytes(data, policy=policy.default)
        if any("CloseBoundary" in type(defect).__name__ for defect in message.defects):
            warn(f"{name} is cut short, so its end is missing. Download or save it again.")
        for part in _parts(message, name):
            if isinstance(part, Paragraph):
                paragraphs.append(part)
            else:
                files.append(part)
    except InputError:
        raise
    except Exception:  # The parser raises many kinds of error on a malformed header.
        raise InputError(f"{name} is a damaged email. Download or save it again.") from None
    attached: list[Document] = []
    for number, (label, content) in enumerate(files):
        try:
            if number >= limits.ATTACHMENTS:
                raise InputError(f"Only {limits.ATTACHMENTS} attachments are read.")
            attached.append(read(content, label))
            paragraphs.append(Paragraph(f"Attached: {label}"))
        except InputError as error:
            paragraphs.append(Paragraph(f"Attached, but not read: {label}"))
            if number <= limits.ATTACHMENTS:
                warn(f"In {name}, {label} was not read. {error}")
        limits.check_length(sum(len(p.text) for each in attached for p in each.passages), name)
    return _joined(Document(name, tuple(by_paragraphs(paragraphs, name))), attached, warn)


def _parts(
    part: EmailMessage, name: str, depth: int = 0
) -> Iterator[Paragraph | tuple[str, bytes]]:
    """Yields the text in order, forwarded emails included, and each file's name and bytes."""
    if depth > _DEPTH or any(len(value) > _HEADER_CHARACTERS for _, value in part.raw_items()):
        raise ValueError("Either would take more than linear time to parse.")
    yield from (Paragraph(f"{key}: {each}") for key in _HEADERS for each in part.get_all(key, ()))
    kind, label = part.get_content_subtype(), " ".join((part.get_filename() or "").split())
    if kind in _ENCRYPTED:
        raise InputError(f"{name} is encrypted. Save a copy without the password, and attach that.")
    if part.is_multipart():
        inside = cast(list[EmailMessage], part.get_payload())
        if part.get_content_maintype() == "message":
            yield Paragraph("Forwarded email", True)
        for each in _chosen(inside) if kind == "alternative" else inside:
            yield from _parts(each, name, depth + 1)
        return
    content, charset = cast(bytes, part.get_payload(decode=True)), part.get_content_charset()
    is_text = part.get_content_maintype() in ("text", "multipart")
    if is_text and not label and kind == "html":
        yield from whole_text(decode_html(content, charset, name), name)
    elif is_text and not label:
        text = decode_declared(content, charset, name) if content else ""
        yield from map(Paragraph, text.split("\n\n"))
    elif label.lower().endswith(".eml"):
        yield Paragraph("Forwarded email", True)
        yield from _parts(message_from_bytes(content, policy=policy.default), name, depth + 1)
    elif kind not in _SIGNATURES:
        if is_text and charset:
            with suppress(InputError):
                content = decode_declared(content, charset, label).encode()
        yield label or f"attachment.{kind}", content


def _chosen(forms: list[EmailMessage]) -> list[EmailMessage]:
    """The form that a mail program shows, and any invitation beside it."""
    others = [each for each in forms if each.get_content_type() == "text/calendar"]
    return [each for each in forms if each not in others][-1:] + others


def _joined(email: Document, attached: list[Document], warn: Callable[[str], None]) -> Document:
    passages: list[Passage] = list(email.passages)
    pictures: list[Picture] = []
    tables: dict[str, Table] = {}
    for file in attached:
        passages += (replace(each, place=f"{file.name}, {each.place}") for each in file.passages)
        for picture in file.pictures:
            pictures.append(replace(picture, place=f"{file.name}, {picture.place}".rstrip(", ")))
        for table in file.tables:
            free = f"{table.name}_{len(tables) + 1}" if table.name in tables else table.name
            tables[free] = replace(table, name=free)
    if len(pictures) > limits.PICTURES:
        warn(f"Only the first {limits.PICTURES} pictures in {email.name} were read.")
    kept = tuple(pictures[: limits.PICTURES])
    return Document(email.name, tuple(passages), tables=tuple(tables.values()), pictures=kept)
