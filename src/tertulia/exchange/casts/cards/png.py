"""Reads and writes a PNG's text chunks. The pixels are never decoded."""

import struct
import zlib
from collections.abc import Iterator, Mapping

from tertulia.errors import InputError

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_TEXT = (b"tEXt", b"zTXt", b"iTXt")
_MOST_CHUNKS = 100_000


def text_in(png: bytes, keyword: bytes, most: int) -> bytes | None:
    """The text of the last chunk with that keyword, in upper or lower case."""
    found = [
        (kind, body[len(keyword) + 1 :])
        for kind, body in _chunks(png)
        if kind in _TEXT and body[: len(keyword) + 1].lower() == keyword + b"\0"
    ]
    for kind, body in found[-1:]:
        if kind == b"zTXt":
            return _inflated(body[1:], most)
        if kind == b"iTXt":
            text = body[2:].split(b"\0", 2)[-1]
            return _inflated(text, most) if body[:1] == b"\1" else text
        return body
    return None


def with_texts(png: bytes | None, texts: Mapping[bytes, bytes]) -> bytes:
    """The picture, or a blank one, with all its text chunks replaced by `texts`."""
    plain = [
        (b"IHDR", struct.pack(">IIBBBBB", 400, 600, 8, 0, 0, 0, 0)),
        (b"IDAT", zlib.compress((b"\0" + b"\xc8" * 400) * 600)),
    ]
    kept = [each for each in (_chunks(png) if png else plain) if each[0] not in (*_TEXT, b"IEND")]
    added = [(b"tEXt", keyword + b"\0" + text) for keyword, text in texts.items()]
    return SIGNATURE + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in (*kept, *added, (b"IEND", b""))
    )


def _chunks(png: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = len(SIGNATURE)
    for _ in range(_MOST_CHUNKS):
        end = at + 8 + int.from_bytes(png[at : at + 4])
        if end > len(png):
            return
        yield png[at + 4 : at + 8], png[at + 8 : end]
        at = end + 4


def _inflated(data: bytes, most: int) -> bytes:
    try:
        text = zlib.decompressobj().decompress(data, most + 1)
    except zlib.error:
        raise InputError("its card data is damaged") from None
    if len(text) > most:
        raise InputError(f"its card data unpacks to over {most // 10**6} MB")
    return text
