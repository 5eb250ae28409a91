"""What a prompt may quote from, query or show: attached files, and folded messages."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import count

from tertulia.errors import InputError
from tertulia.room.limits import FILES


@dataclass(frozen=True)
class Passage:
    # As a reply would cite it, such as "page 3" or "lines 10-24".
    place: str
    text: str


@dataclass(frozen=True)
class Table:
    # Its name in SQL: that of its file, and of its sheet where there are several.
    name: str
    # What a prompt says of it, without its name: the columns, types, row count and first rows.
    outline: str
    # Exact figures for each column, for a model that cannot query it.
    summary: str
    # All of its rows, as Parquet in base64.
    parquet: str = field(repr=False)

    @property
    def description(self) -> str:
        outline = self.outline.splitlines()
        return "\n".join([*outline, *(e for e in self.summary.splitlines() if e not in outline)])


@dataclass(frozen=True)
class Picture:
    # Such as "page 3". Empty if the file is one picture.
    place: str
    media_type: str
    base64: str = field(repr=False)


@dataclass(frozen=True)
class Document:
    name: str
    # In order, and together the whole text.
    passages: tuple[Passage, ...]
    # What a search worked out ahead. It is kept in the log, so that it is erased with the room.
    digest: str = ""
    tables: tuple[Table, ...] = ()
    pictures: tuple[Picture, ...] = ()
    # The address that it was read from.
    url: str = ""
    # The folder or glob that brought it. Those that came together count as one attachment.
    group: str = ""

    @property
    def is_empty(self) -> bool:
        return not (self.passages or self.tables or self.pictures)

    def reads_as(self, other: "Document") -> bool:
        parts = ("passages", "tables", "pictures")
        return all(getattr(self, part) == getattr(other, part) for part in parts)


def check_file_count(documents: Iterable[Document]) -> None:
    if (
        total := len({(each.group, "" if each.group else each.name) for each in documents})
    ) > FILES:
        raise InputError(
            f"A room holds at most {FILES} files, and this makes {total}. "
            "Attach fewer, or attach their folder, which counts as one."
        )


def named_tables(documents: Iterable[Document]) -> list[tuple[Document, Table]]:
    """The documents' tables. One whose name is taken is given a number."""
    named: dict[str, tuple[Document, Table]] = {}
    for document in documents:
        for table in document.tables:
            names = (f"{table.name}_{n}" if n > 1 else table.name for n in count(1))
            name = next(each for each in names if each.casefold() not in named)
            named[name.casefold()] = document, replace(table, name=name)
    return list(named.values())
