"""Finds a cast by its built-in name or its path."""

from collections.abc import Callable
from pathlib import Path

from tertulia.errors import InputError
from tertulia.exchange.casts.reader import read_cast
from tertulia.files import read_text
from tertulia.room.cast import Cast

DEFAULT_CAST = "founders"

_BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def built_in_casts() -> list[str]:
    return list(_BUILT_IN)


def load_cast(name_or_path: str, check_model: Callable[[str], str] = str) -> Cast:
    return read_cast(*cast_source(name_or_path), check_model)


def cast_source(name_or_path: str) -> tuple[str, str]:
    """A cast's TOML text, and the path that it came from."""
    path = _BUILT_IN.get(name_or_path.lower(), Path(name_or_path).expanduser())
    if not path.suffix and not path.is_file() and not path.is_fifo():
        raise InputError(
            f"There is no cast called “{name_or_path}”. "
            f"Use one of {', '.join(_BUILT_IN)}, or the path of a TOML file."
        )
    return read_text(path), str(path)
