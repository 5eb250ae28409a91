"""Attaches files to a room: chooses each one's name, and limits how many there are."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from tertulia.engine.loop import RoomLoop
from tertulia.errors import InputError
from tertulia.material.recall.finder import Finder
from tertulia.room import limits
from tertulia.room.card import Card
from tertulia.room.cast import Cast
from tertulia.room.documents import Document
from tertulia.room.events import Attached, Detached
from tertulia.room.signals import Notice, Viewer, unwatched


def check_file_count(count: int) -> None:
    if count > limits.FILES:
        raise InputError(
            f"A room holds at most {limits.FILES} files, and this makes {count}. "
            "Attach fewer, or detach some first."
        )


def placed(document: Document, owner: Card | None, files: Mapping[str, Attached]) -> Attached:
    """Names a new file so that it replaces only one with the same name and readers.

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


class Attachments:
    """Adds files to one room, and removes them."""

    def __init__(self, loop: RoomLoop, finder: Finder) -> None:
        self._loop, self._finder, self._attaching = loop, finder, asyncio.Lock()

    async def attach(self, document: Document, owner: str | None, show: Viewer = unwatched) -> str:
        """Attaches a file for the room, or for one persona alone, and returns its name."""
        card = None if owner is None else self._loop.state.cast.card(owner)
        check_file_count(len(self.files_after([(document, owner)])))
        digested = await self._finder.digest(document, show)
        async with self._attaching:
            check_file_count(len(self.files_after([(document, owner)])))
            new = placed(digested, card, self._loop.state.files)
            known = self._loop.state.files.get(name := new.document.name)
            if known and (known.document.passages, known.owner) == (document.passages, new.owner):
                return name
            await self._loop.append(new)
        if known:
            show(Notice(f"{name} replaces the earlier file of that name."))
        elif name != document.name:
            show(Notice(f"Others read a {document.name} here, so this one is called {name}."))
        return name

    def files_after(
        self, new: Sequence[tuple[Document, str | None]], cast: Cast | None = None
    ) -> dict[str, Attached]:
        files, cast = dict(self._loop.state.files), cast or self._loop.state.cast
        for document, owner in new:
            attached = placed(document, cast.card(owner) if owner else None, files)
            files[attached.document.name] = attached
        return files

    async def detach(self, name: str) -> None:
        if name not in self._loop.state.files:
            names = ", ".join(self._loop.state.files) or "none"
            raise InputError(f"No file is called “{name}”. There is {names}.")
        await self._loop.append(Detached(name))
