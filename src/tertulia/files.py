"""The one way in for a user's text file, and the one way out for a private one."""

import os
import tempfile
from pathlib import Path

from tertulia.errors import InputError, TertuliaError
from tertulia.text.encoding import decode

FILE_BYTES = 32_000_000


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > FILE_BYTES:
        raise InputError(f"{path} is over the limit of {FILE_BYTES // 10**6} MB. Split it.")
    return decode(data, str(path))


def write_private(path: Path, text: str) -> None:
    """Whole or not at all, and never readable by another user."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, suffix=".new")
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                file.write(text)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise TertuliaError(f"Cannot write {path}: {error.strerror}. Check the disk.") from None
