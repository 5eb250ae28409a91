"""Writes a changed prompt as its file was written, since a program may rely on that."""

import codecs
from contextlib import suppress

from tertulia.errors import InputError
from tertulia.files import decode
from tertulia.text.printable import printable

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def encoded_like(old: bytes, text: str) -> bytes:
    """With the line ends, encoding and byte order mark of `old`. UTF-8 if that cannot hold it."""
    mark = next((each for each in _MARKS if old.startswith(each)), b"")
    encoding = _MARKS.get(mark) or ("utf-8" if _is_utf8(old) else "cp1252")
    before = old.decode(encoding, "replace")
    pairs = before.count("\r\n")
    ends = {"\n": before.count("\n") - pairs, "\r\n": pairs, "\r": before.count("\r") - pairs}
    ended = text.replace("\r\n", "\n").replace("\n", max(ends, key=ends.__getitem__))
    with suppress(UnicodeEncodeError, InputError):
        if decode(data := mark + ended.encode(encoding), "") == printable(text):
            return data
    return ended.encode()


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data
