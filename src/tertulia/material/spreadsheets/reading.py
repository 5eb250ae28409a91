"""Reads a spreadsheet or a CSV file into tables."""

from collections.abc import Callable

from tertulia.room.documents import Document


def is_spreadsheet(data: bytes, name: str) -> bool:
    return False


def read_spreadsheet(data: bytes, name: str, warn: Callable[[str], None]) -> Document:
    raise NotImplementedError
