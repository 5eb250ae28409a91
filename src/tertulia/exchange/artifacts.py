"""Artifacts as files. A title is a model's text, so only its plain letters reach a file's name."""

import re
from itertools import count
from pathlib import Path

from tertulia.errors import InputError
from tertulia.room.events import ArtifactWritten
from tertulia.text.code import safe_filename
from tertulia.text.names import without_accents

_SLUG_CHARACTERS = 40


def file_name(artifact: ArtifactWritten) -> tuple[str, str]:
    """A safe stem and extension for an artifact, as an imported archive may hold any name."""
    if own := safe_filename(artifact.filename):
        return Path(own).stem, Path(own).suffix
    slug = "-".join(re.findall("[a-z0-9]+", without_accents(artifact.title).lower()))
    parts = (
        f"artifact-{artifact.number}",
        slug[:_SLUG_CHARACTERS].strip("-"),
        f"v{artifact.version}",
    )
    return "-".join(filter(None, parts)), ".md"


def save(artifact: ArtifactWritten, folder: Path) -> Path:
    """Saves an artifact in a folder, never overwriting a file with other content."""
    folder = folder.expanduser()
    (stem, extension), data = file_name(artifact), f"{artifact.text}\n".encode()
    paths = (folder / f"{stem}{f'-{copy}' * (copy > 1)}{extension}" for copy in count(1))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path = next(path for path in paths if not path.exists() or path.read_bytes() == data)
        path.write_bytes(data)
    except OSError as error:
        raise InputError(f"Cannot save in {folder}: {error.strerror}. Choose another.") from None
    return path
