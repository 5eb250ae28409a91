"""Files that are brought into a room, and artifacts that come out of it."""

import asyncio
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import Base64Bytes, Field

from tertulia.engine.live.folders import FolderEntry, wanted_of
from tertulia.engine.live.uploads import Uploaded, upload_file, upload_folder, upload_link
from tertulia.exchange.artifacts import file_name
from tertulia.interfaces.web import bodies
from tertulia.interfaces.web.access import Looking, OwnedHome, OwnedRoom
from tertulia.material.documents.limits import FOLDER_ENTRIES
from tertulia.text.html import to_html

router = APIRouter(prefix="/api/rooms/{room}", tags=["material"])


class Link(bodies.Body):
    url: bodies.Text


class FolderFile(bodies.Body):
    """A path that ends with a slash is a folder that was not looked into, such as .git/."""

    path: Annotated[bodies.Text, Field(max_length=1000)]
    size: Annotated[int, Field(ge=0)] = 0
    content: Base64Bytes | None = None


class Folder(bodies.Body):
    name: bodies.Text
    files: Annotated[list[FolderFile], Field(max_length=FOLDER_ENTRIES)]

    @property
    def entries(self) -> list[FolderEntry]:
        return [FolderEntry(each.path, each.size, each.content) for each in self.files]


@dataclass(frozen=True)
class Selection:
    paths: list[str]


@dataclass(frozen=True)
class Artifact:
    number: int
    version: int
    title: str
    author: str
    text: str
    html: str
    # Only code has a file name, and `text` is then the file's content.
    filename: str


@router.post("/files", status_code=201, openapi_extra=bodies.RAW_BODY)
async def attach_file(
    live: OwnedRoom, request: Request, name: str, persona: str | None = None
) -> Uploaded:
    """Attach the body as a file. With `persona`, only that one reads it."""
    return await upload_file(live, await request.body(), name, persona)


@router.post("/links", status_code=201)
async def attach_link(live_home: OwnedHome, live: OwnedRoom, link: Link) -> Uploaded:
    return await upload_link(live, link.url, live_home.home.outside)


@router.post("/folders/selection")
async def select_from_folder(live: OwnedRoom, folder: Folder) -> Selection:
    """Say which of a folder's files are worth sending. Only ignore files need their content."""
    return Selection(await asyncio.to_thread(wanted_of, folder.name, folder.entries))


@router.post("/folders", status_code=201)
async def attach_folder(live: OwnedRoom, folder: Folder) -> Uploaded:
    """Attach a folder. List every file again, with the content of those that were selected."""
    return await upload_folder(live, folder.name, folder.entries)


@router.delete("/files", status_code=204)
async def detach_file(live: OwnedRoom, name: str) -> None:
    await live.room.attachments.detach(name)


@router.get("/artifacts/{number}/{version}", response_model=Artifact)
async def show_artifact(
    member: Looking, number: int, version: int, download: bool = False
) -> Artifact | Response:
    found = member.live.room.artifact(number, version)
    if download:
        return bodies.download_as(f"{found.text}\n", "".join(file_name(found)))
    return Artifact(
        number,
        version,
        found.title,
        found.author,
        found.text,
        await asyncio.to_thread(to_html, found.markdown),
        found.filename,
    )
