"""The one way in for a user's text file."""

from pathlib import Path

from tertulia.errors import InputError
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
