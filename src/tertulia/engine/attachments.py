"""Attaches files to a room: chooses each one's name, and limits how many there are."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path, PurePosixPath

from tertulia.engine.loop import RoomLoop
from tertulia.errors import InputError
from tertulia.material.documents.gathering import gather
from tertulia.material.recall.finder import Finder
from tertulia.room.card import Card
from tertulia.room.cast import Cast
from tertulia.room.documents import Document, check_file_count
from tertulia.room.events import Attached, Detached
from tertulia.room.signals import Notice, Viewer, unwatched
from tertulia.room.toolset import for_whom
from tertulia.tools.outside import Outside, links_in

# A document, and the name of the one persona that may see it.
Given = tuple[Document, str | None]


async def read_attachments(arguments: Sequence[str], outside: Outside, show: Viewer) -> list[Given]:
    """Reads files, folders, globs and links. Each may start with `@NAME=`."""
    warnings: list[str] = []
    paths: dict[str | None, list[str]] = {}
    given: list[Given] = []
    for owner, argument in map(for_whom, arguments):
        if re.match("https?://", argument, re.I):
            given.append((await outside.read(argument, warnings.append, is_owners=True), owner))
        else:
            paths.setdefault(owner, []).append(argument)
    for owner, listed in paths.items():
        read = await asyncio.to_thread(gather, listed, warnings.append)
        given += [(document, owner) for document in read]
    for warning in warnings:
        show(Notice(warning))
    return given


def placed(document: Document, owner: Card | None, files: Mapping[str, Attached]) -> Attached:
    """Names a new file so that it replaces only one with the same name and readers.

    The same text, given to one persona after the room or the other way round, moves.
    """
    owner_id, path = owner.id if owner else None, PurePosixPath(document.name)
    marked = str(path.with_stem(f"{path.stem} ({owner.name if owner else 'shared'})"))
    known, twin = files.get(document.name), files.get(marked)
    is_move = known and known.document.reads_as(document) and None in (known.owner, owner_id)
    is_taken = known and known.owner != owner_id and not is_move
    is_marked = is_taken or (twin and twin.owner == owner_id)
    return Attached(replace(document, name=marked) if is_marked else document, owner_id)


class Attachments:
    """Adds files to one room, and removes them."""

    def __init__(self, loop: RoomLoop, finder: Finder) -> None:
        self._loop, self._finder, self._attaching = loop, finder, asyncio.Lock()

    async def read(self, arguments: Sequence[str], show: Viewer) -> list[Given]:
        return await read_attachments(arguments, self._loop.prompter.outside, show)

    async def attach(self, given: Sequence[Given], show: Viewer = unwatched) -> list[str]:
        """Attaches all of these or none, and returns their names."""
        given = _kept_apart(given, self._loop.state.files)
        self.check_space(given)
        digested = [(await self._finder.digest(each, show), owner) for each, owner in given]
        async with self._attaching:
            before, placements = dict(self._loop.state.files), self.check_space(digested)
            new = [each for each in placements if not _is_same(each, before)]
            gone = _no_longer_held(placements, before)
            if new or gone:
                await self._loop.append(*new, *map(Detached, gone))
        if gone:
            show(Notice(f"Detached, as the folder no longer brings them: {', '.join(gone)}."))
        if replaced := [each.document.name for each in new if each.document.name in before]:
            verb = "replace the earlier files" if replaced[1:] else "replaces the earlier file"
            show(Notice(f"{', '.join(replaced)} {verb} of that name."))
        for (document, _), each in zip(given, placements, strict=True):
            if each in new and (name := each.document.name) not in (document.name, *replaced):
                show(Notice(f"Others read a {document.name} here, so this one is called {name}."))
        return [each.document.name for each in placements]

    def check_space(self, given: Sequence[Given], cast: Cast | None = None) -> list[Attached]:
        """Refuses more than a room holds. Returns each as it would be attached."""
        files, cast = dict(self._loop.state.files), cast or self._loop.state.cast
        placements = []
        for document, owner in given:
            placements.append(each := placed(document, cast.card(owner) if owner else None, files))
            files[each.document.name] = each
        check_file_count(each.document for each in files.values())
        return placements

    async def detach(self, name: str) -> None:
        """Detaches a file, or all that a folder or a glob brought."""
        files = self._loop.state.files
        grouped = [key for key, each in files.items() if name and each.document.group == name]
        by_base = [key for key in files if PurePosixPath(key).name == name]
        if not (names := [name] if name in files else grouped or by_base * (len(by_base) == 1)):
            known = dict.fromkeys(each.document.group or key for key, each in files.items())
            raise InputError(f"No file is called “{name}”. There is {', '.join(known) or 'none'}.")
        await self._loop.append(*map(Detached, names))

    async def detach_links_of(self, removed: str) -> None:
        """Detaches the pages that only a message which has been removed linked to."""
        state = self._loop.state
        kept = {
            link for line in state.lines if line.role == "human" for link in links_in(line.text)
        }
        gone = set(links_in(removed)) - kept
        if names := [key for key, each in state.files.items() if each.document.url in gone]:
            await self._loop.append(*map(Detached, names))


def _kept_apart(given: Sequence[Given], files: Mapping[str, Attached]) -> list[Given]:
    """A folder that would overwrite an unrelated one's files has its name put before its own."""
    clashes = {
        (new.group, known.document.group)
        for new, _ in given
        if (known := files.get(new.name)) and not known.document.reads_as(new)
    }
    prefixes = {}
    for group, other in filter(all, clashes):
        ours, theirs = _folder_of(group), _folder_of(other)
        if not (ours.is_relative_to(theirs) or theirs.is_relative_to(ours)):
            own = [part for part in ours.parts[1:] if part not in theirs.parts]
            prefixes[group] = f"{(own or [ours.name])[-1]}/"
    return [(replace(e, name=prefixes.get(e.group, "") + e.name), owner) for e, owner in given]


def _folder_of(group: str) -> Path:
    return Path(*takewhile(lambda part: not re.search(r"[*?]", part), Path(group).parts)).resolve()


def _no_longer_held(placements: Sequence[Attached], files: Mapping[str, Attached]) -> list[str]:
    """What these folders brought before, and do not now."""
    groups = {(Path(e.document.group), e.owner) for e in placements if e.document.group}
    names = {each.document.name for each in placements}
    return [
        name
        for name, each in files.items()
        if each.document.group
        and (Path(each.document.group), each.owner) in groups
        and name not in names
    ]


def _is_same(new: Attached, files: Mapping[str, Attached]) -> bool:
    known = files.get(new.document.name)
    return known is not None and known.owner == new.owner and known.document.reads_as(new.document)
