"""The name under which a file joins a room, and how many a room takes."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from tertulia.errors import InputError
from tertulia.room import limits
from tertulia.room.card import Card
from tertulia.room.events import Attached
from tertulia.room.evidence import Document


def check_file_count(count: int) -> None:
    if count > limits.FILES:
        raise InputError(
            f"A room holds at most {limits.FILES} files, and this makes {count}. "
            "Attach fewer, or detach some first."
        )


def placed(document: Document, owner: Card | None, files: Mapping[str, Attached]) -> Attached:
    """A file replaces only one of its name that has the same readers.

    The same text, given to one persona after the room or the other way round, moves.
    """
    owner_id, path = owner.id if owner else None, PurePosixPath(document.name)
    marked = f"{path.stem} ({owner.name if owner else 'shared'}){path.suffix}"
    known, twin = files.get(document.name), files.get(marked)
    is_move = (
        known and known.document.passages == document.passages and None in (known.owner, owner_id)
    )
    is_taken = known and known.owner != owner_id and not is_move
    is_marked = is_taken or (twin and twin.owner == owner_id)
    return Attached(replace(document, name=marked) if is_marked else document, owner_id)
