"""The API keys that the user has saved in a home, in a file that only they can read."""

from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from tertulia.errors import InputError
from tertulia.files import read_text, write_private


@dataclass(frozen=True)
class SavedKey:
    key: str = field(repr=False)
    # The server that it was checked against. It is sent to no other.
    url: str = field(repr=False)


def read_keys(path: Path) -> dict[str, SavedKey]:
    """The saved keys, by provider."""
    try:
        return _adapter().validate_json(read_text(path)) if path.exists() else {}
    except ValidationError:
        # The error would quote the file.
        raise InputError(f"{path} is damaged. Delete it, and enter your keys again.") from None


def update_keys(path: Path, provider: str, saved: SavedKey | None) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        keys = {name: key for name, key in (read_keys(path) | {provider: saved}).items() if key}
        write_private(path, _adapter().dump_json(keys, indent=2).decode())


def _adapter() -> TypeAdapter[dict[str, SavedKey]]:
    return TypeAdapter(dict[str, SavedKey])
