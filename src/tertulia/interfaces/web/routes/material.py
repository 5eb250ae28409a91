"""Files that are brought into a room, and artifacts that come out of it."""

import asyncio
from dataclasses import dataclass

from fastapi import APIRouter, Request, Response

from tertulia.exchange.artifacts import file_name
from tertulia.interfaces.web import bodies
from tertulia.interfaces.web.access import Looking, OwnedRoom
from tertulia.material.documents.reading import document_from
from tertulia.room.signals import Notice, Signal
from tertulia.text.html import to_html

router = APIRouter(prefix="/api/rooms/{room}", tags=["material"])


@dataclass(frozen=True)
class Uploaded:
    name: str
    notices: list[str]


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
    """Attach the body as a file: text, PDF or DOCX. With `persona`, only that one reads it."""
    notices: list[str] = []

    def note(signal: Signal) -> None:
        if isinstance(signal, Notice):
            notices.append(signal.text)

    owner = live.room.card(persona).name if persona else None
    file = await request.body()
    with live.reading_a_file():
        document = await asyncio.to_thread(document_from, file, name, notices.append)
        (name,) = await live.room.attachments.attach([(document, owner)], note)
        return Uploaded(name, notices)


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
