"""Reads a spreadsheet or a CSV file into tables."""

import io
import os
import pickle
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tertulia.errors import InputError
from tertulia.files import decode
from tertulia.material.spreadsheets import limits
from tertulia.room.documents import Document

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
# The entry for its cells in the directory of an XLS file: a name padded to 64 bytes, and its size.
_XLS_ENTRIES = [
    name.encode("utf-16-le").ljust(64, b"\0") + bytes([2 * len(name) + 2, 0, 2])
    for name in ("Workbook", "Book")
]
_OTHER_OFFICE = [name.encode("utf-16-le") for name in ("WordDocument\0", "PowerPoint Document\0")]
_ODS = b"application/vnd.oasis.opendocument.spreadsheet"
# Text of this size is read in this process.
_SMALL_BYTES = 500_000


def is_spreadsheet(data: bytes, name: str) -> bool:
    if data.startswith((b"PK\x03\x04", _COMPOUND_FILE, b"%PDF-")):
        return is_workbook(data)
    return name.lower().endswith((".csv", ".tsv"))


def is_workbook(data: bytes) -> bool:
    if data.startswith(_COMPOUND_FILE):
        is_other = any(name in data for name in _OTHER_OFFICE)
        return not is_other and any(entry in data for entry in _XLS_ENTRIES)
    if not data.startswith(b"PK\x03\x04"):
        return False
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if {"xl/workbook.xml", "xl/workbook.bin"} & set(archive.namelist()):
            return True
        with archive.open("mimetype") as kind:
            return kind.read(len(_ODS)) == _ODS
    # One that was cut short is still told so as a spreadsheet.
    return b"xl/worksheets/" in data and not zipfile.is_zipfile(io.BytesIO(data))


def read_spreadsheet(data: bytes, name: str, warn: Callable[[str], None]) -> Document:
    """`warn` is told of whatever was left out or guessed, and could make an answer wrong."""
    with tempfile.TemporaryDirectory() as folder:
        if len(data) > _SMALL_BYTES or is_workbook(data):
            document, warnings = _convert_apart(data, name, Path(folder))
        else:
            from tertulia.material.spreadsheets.worker import convert

            document, warnings = convert(data, name, Path(folder))
    if document is None:
        from tertulia.material.documents.reading import text_document

        document = text_document(name, decode(data, name))
        warnings = [f"{name} has no rows and columns, so it was read as plain text."]
    if document.is_empty:
        raise InputError(f"{name} has no text in it. Check that it was saved, or attach another.")
    for warning in warnings:
        warn(warning)
    return document


def _convert_apart(data: bytes, name: str, folder: Path) -> tuple[Document | None, list[str]]:
    """Uses a process of its own, since a few bytes can declare a grid that fills the memory."""
    import psutil

    (exchange := folder / "exchange").write_bytes(pickle.dumps((data, name)))
    memory = min(limits.LEAST_MEMORY + 150 * len(data), limits.MOST_MEMORY)
    deadline = time.monotonic() + limits.SECONDS
    command = [sys.executable, "-P", "-m", f"{__package__}.worker", str(exchange)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            while process.poll() is None:
                with suppress(psutil.Error):
                    # On Windows, a virtual environment's Python starts the real one.
                    own = psutil.Process(process.pid)
                    family = [own, *(own.children() if os.name == "nt" else ())]
                    if sum(each.memory_info().rss for each in family) > memory:
                        raise limits.too_large(name, f"{memory // 10**6:,} MB of memory")
                if time.monotonic() > deadline:
                    raise limits.too_large(name, f"{limits.SECONDS} seconds to read")
                time.sleep(0.02)
        finally:
            process.kill()
    if process.returncode:
        raise InputError(
            f"{name} is damaged, or declares a grid too large to read. Delete any stray cell far "
            "from the data, and save it again."
        )
    answer: InputError | tuple[Document | None, list[str]] = pickle.loads(exchange.read_bytes())
    if isinstance(answer, InputError):
        raise answer
    return answer
