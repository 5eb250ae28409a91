"""A transcript's text, from a file or from the ZIP in which an app exports it."""

import re
import zipfile
import zlib
from io import BytesIO
from pathlib import Path

from tertulia.errors import InputError
from tertulia.files import decode, read_bytes

_UNPACKED_BYTES = 200_000_000
# The first that matches any file is used. A long history comes in numbered parts.
_WANTED = (r"conversations(?:-\d+)?\.json", r"_chat\.txt|.*WhatsApp.*\.txt", r".*\.(?:txt|jsonl?)")
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError, RuntimeError)


def transcript_text(file: Path | bytes, source: str) -> str:
    """Only the talk is read from a ZIP, so its pictures count towards no limit."""
    if isinstance(file, Path) and not (file.is_file() and zipfile.is_zipfile(file)):
        file = read_bytes(file)
    if isinstance(file, bytes) and not file.startswith(b"PK\x03\x04"):
        return decode(file, source)
    try:
        with zipfile.ZipFile(BytesIO(file) if isinstance(file, bytes) else file) as archive:
            parts = []
            for member in _members(archive, source):
                with archive.open(member) as part:
                    parts.append(decode(part.read(member.file_size), source))
            return "\n".join(parts)
    except _BROKEN:
        raise InputError(f"{source} is a damaged or locked ZIP. Download it again.") from None


def _members(archive: zipfile.ZipFile, source: str) -> list[zipfile.ZipInfo]:
    files = sorted(archive.infolist(), key=lambda each: each.filename)
    for pattern in _WANTED:
        name = re.compile(rf"(?!\.)(?:{pattern})", re.I)
        found = [each for each in files if name.fullmatch(each.filename.rpartition("/")[2])]
        if len(found) == 1 or (found and pattern == _WANTED[0]):
            if sum(each.file_size for each in found) > _UNPACKED_BYTES:
                raise InputError(
                    f"{source} holds over {_UNPACKED_BYTES // 10**6} MB of text. "
                    "Unpack it, and give a part."
                )
            return found
    raise InputError(
        f"{source} holds no conversations.json, and no single chat. Unpack it, and give one file."
    )
