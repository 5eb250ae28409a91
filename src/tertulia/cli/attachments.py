"""An attachment as it is named on the command line and in a chat: FILE or @NAME=FILE."""

import re
from pathlib import Path

from tertulia.documents.reading import read_document
from tertulia.room.evidence import Document
from tertulia.room.signals import Notice, Viewer

_PRIVATE = re.compile(r"@([^=]+)=(.+)", re.S)


def read_attachment(argument: str, show: Viewer) -> tuple[Document, str | None]:
    """The document, and the name of the persona that alone may see it."""
    private = _PRIVATE.fullmatch(argument)
    owner, path = private.groups() if private else (None, argument)
    # A terminal puts quotes around a file that is dropped on it.
    file = Path(path.strip().strip("'\"")).expanduser()
    return read_document(file, lambda warning: show(Notice(warning))), owner
