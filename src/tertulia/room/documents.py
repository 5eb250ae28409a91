"""Text that a prompt may quote from: attached files, and messages that were folded away."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Passage:
    # As a reply would cite it, such as "page 3" or "lines 10-24".
    place: str
    text: str


@dataclass(frozen=True)
class Document:
    name: str
    # In order, and together the whole text.
    passages: tuple[Passage, ...]
    # What a search worked out ahead. It is kept in the log, so that it is erased with the room.
    digest: str = ""
