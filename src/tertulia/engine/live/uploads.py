"""Attaches what the owner sends to a live room. No turn begins until it has been read."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tertulia.engine.live.folders import FolderEntry, read_folder
from tertulia.engine.live.live_room import LiveRoom
from tertulia.material.documents.reading import document_from
from tertulia.room.documents import Document
from tertulia.room.signals import Notice, Signal
from tertulia.tools.outside import Outside


@dataclass(frozen=True)
class Uploaded:
    name: str
    notices: list[str]


async def upload_file(live: LiveRoom, data: bytes, name: str, persona: str | None) -> Uploaded:
    notices: list[str] = []
    owner = live.room.card(persona).name if persona else None
    with live.reading_a_file():
        document = await asyncio.to_thread(document_from, data, name, notices.append)
        return await _attach(live, [document], notices, owner)


async def upload_folder(live: LiveRoom, name: str, entries: Sequence[FolderEntry]) -> Uploaded:
    notices: list[str] = []
    with live.reading_a_file():
        documents = await asyncio.to_thread(read_folder, name, entries, notices.append)
        return await _attach(live, documents, notices)


async def upload_link(live: LiveRoom, url: str, outside: Outside) -> Uploaded:
    notices: list[str] = []
    with live.reading_a_file():
        page = await outside.read(url, notices.append, is_owners=True)
        # Pages that differ only in their query have one name.
        while (known := live.state.files.get(page.name)) and known.document.url != page.url:
            page = replace(page, name=f"{page.name}+")
        return await _attach(live, [page], notices)


async def _attach(
    live: LiveRoom, documents: Sequence[Document], notices: list[str], owner: str | None = None
) -> Uploaded:
    def note(signal: Signal) -> None:
        if isinstance(signal, Notice):
            notices.append(signal.text)

    names = await live.room.attachments.attach([(each, owner) for each in documents], note)
    return Uploaded(documents[0].group or names[0], notices)
