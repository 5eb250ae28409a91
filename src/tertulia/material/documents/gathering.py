"""Reads the files, folders and globs that a person names."""

from collections.abc import Callable, Sequence
from pathlib import Path

from tertulia.material.documents.reading import read_document
from tertulia.room.documents import Document


def gather(arguments: Sequence[str], warn: Callable[[str], None]) -> list[Document]:
    return [read_document(Path(argument), warn) for argument in arguments]
