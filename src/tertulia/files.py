"""Reads users' text files within limits, and writes private files safely."""

import codecs
import os
import re
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from tertulia.errors import InputError, TertuliaError
from tertulia.text.printable import printable

FILE_BYTES = 32_000_000
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252")
# Nearly any bytes are valid Windows-1252. These are what other encodings look like in it.
_MISREAD = re.compile(
    r"[^\0-\x7f\xa0‘’“”«»–—…•]{4}"  # A word in another script
    r"|(?<![^\W\d]|«)[°-×][¡-þ](?![^\W\d])"  # A lone Chinese character
    r"|[Â-Å][^\0-\x7fÀ-ÿ]|â[€‚]|ðŸ"  # UTF-8 with a stray byte
    r"|z³|[a-z][³¹¿][a-z]|£[a-zó]{2}"  # Windows-1250
)


def decode(data: bytes, source: str) -> str:
    """Decodes bytes and removes control characters. `source` names the input in an error."""
    from chardet import detect

    found = detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    with suppress(UnicodeDecodeError):
        text = data.decode(encoding := codecs.lookup(found or "utf-8").name)
        if "\0" not in text and not (encoding == "cp1252" and _MISREAD.search(text)):
            return printable(text)
    raise InputError(f"{source} is not text in an encoding that can be read. Save it as UTF-8.")


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return read_bounded(file, str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def read_bounded(stream: BinaryIO, source: str) -> bytes:
    if len(data := stream.read(FILE_BYTES + 1)) > FILE_BYTES:
        raise InputError(f"{source} is over the limit of {FILE_BYTES // 10**6} MB. Split it.")
    return data


def write_private(path: Path, content: str | bytes) -> None:
    """Writes a file atomically, so that only this user can ever read it."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, suffix=".new")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise TertuliaError(f"Cannot write {path}: {error.strerror}. Check the disk.") from None


def write_new(folder: Path, title: str, suffix: str, content: bytes) -> Path:
    """Writes a new file, named from the title's letters and digits. None is overwritten."""
    stem = "-".join(re.findall(r"[^\W_]+", title))[:60] or "untitled"
    paths = (folder / f"{stem}{f'-{n}' * (n > 1)}.{suffix}" for n in count(1))
    write_private(path := next(each for each in paths if not os.path.lexists(each)), content)
    return path
