"""Reads a folder that a browser sends, by laying it out on disk and gathering it like any other.

A file whose content has not been sent is a stand-in, which is enough to decide by name and size.
"""

import mimetypes
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tertulia.errors import InputError
from tertulia.material.documents import limits
from tertulia.material.documents.gathering import gather
from tertulia.material.documents.reading import Warn
from tertulia.material.documents.walking import Walk
from tertulia.room.documents import Document

# In base64, this fits in one request.
_MOST_BYTES = 70_000_000
# As much as the walk reads to tell text from other files.
_TEXT, _PICTURE = b"x" * 4096, b"\x89PNG"


@dataclass(frozen=True)
class FolderEntry:
    # From the top of the folder. One that ends with a slash is a folder that was not looked into.
    path: str
    size: int
    content: bytes | None


def wanted_of(name: str, entries: Sequence[FolderEntry]) -> list[str]:
    """The paths that are worth sending. Only git's ignore files need have their content."""
    with _laid_out(name, entries) as (_, wanted):
        return [each.path for each in wanted]


def read_folder(name: str, entries: Sequence[FolderEntry], warn: Warn) -> list[Document]:
    with _laid_out(name, entries) as (folder, wanted):
        if unsent := next((each for each in wanted if each.content is None), None):
            raise InputError(f"{unsent.path} has no content. Send each file that is wanted.")
        try:
            documents = gather([str(folder)], warn)
        except InputError as error:
            raise InputError(str(error).replace(str(folder), name)) from None
    return [replace(each, group=f"{name}/") for each in documents]


@contextmanager
def _laid_out(
    name: str, entries: Sequence[FolderEntry]
) -> Iterator[tuple[Path, list[FolderEntry]]]:
    with TemporaryDirectory() as temporary:
        top = Path(temporary).resolve()
        # As the top of a repository, it keeps this machine's paths and ignore rules out.
        (top / ".git").mkdir()
        if "/" in name or name == ".git":
            raise InputError(f"A folder called “{name}” cannot be attached. Choose another.")
        folder = _written(top, FolderEntry(f"{name}/", 0, None))
        placed = {_written(folder, each): each for each in entries}

        def walk() -> list[Path]:
            return list(Walk(name, lambda *_: None).files(folder, ()))

        # Only the stand-ins that their names do not rule out are given their size.
        for path in walk():
            if placed[path].content is None and placed[path].size > limits.FOLDER_TEXT_BYTES:
                path.write_bytes(_TEXT)
                os.truncate(path, min(placed[path].size, limits.FOLDER_DOCUMENT_BYTES + 1))
        wanted = [placed[path] for path in walk()]
        if sum(each.size for each in wanted) > _MOST_BYTES:
            raise InputError(f"{name} is over the limit of {_MOST_BYTES // 10**6} MB. Split it.")
        yield folder, wanted


def _written(folder: Path, entry: FolderEntry) -> Path:
    parts = entry.path.removesuffix("/").split("/")
    path = folder.joinpath(*parts)
    try:
        if {"", ".", ".."} & {*parts} or not path.resolve().is_relative_to(folder):
            raise ValueError
        (path if entry.path.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not entry.path.endswith("/"):
            with path.open("xb") as file:
                file.write(_stand_in(entry) if entry.content is None else entry.content)
    except (OSError, ValueError):
        raise InputError(f"“{entry.path[:200]}” cannot be a path in a folder. Rename it.") from None
    return path


def _stand_in(entry: FolderEntry) -> bytes:
    kind = mimetypes.guess_type(entry.path)[0] or ""
    return (_PICTURE if kind.startswith("image/") and "svg" not in kind else b"x") * bool(
        entry.size
    )
