"""What the routes share in reading a request and in sending a file."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import quote

from pydantic import AfterValidator, BaseModel, ConfigDict
from starlette.responses import Response

from tertulia.engine.live.live_room import LiveRoom
from tertulia.text.printable import printable

# JSON can hold half of a character, and the database cannot.
Text = Annotated[str, AfterValidator(printable)]
RAW_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


class Body(BaseModel):
    """The base of request bodies. A misspelt field is refused, never ignored."""

    model_config = ConfigDict(extra="forbid")


@dataclass(frozen=True)
class Named:
    id: str
    name: str

    @classmethod
    def of(cls, live: LiveRoom) -> "Named":
        return cls(live.id, live.room.name)


def download(text: str | bytes, stem: str, suffix: str) -> Response:
    """Sends a file as plain text, under a name of letters, digits and hyphens."""
    words = "".join(character if character.isalnum() else " " for character in stem).split()
    return download_as(text, f"{'-'.join(words) or 'tertulia'}.{suffix}")


def download_as(text: str | bytes, filename: str) -> Response:
    name = quote(filename, safe="")
    disposition = f"filename*=UTF-8''{name}" if "%" in name else f'filename="{name}"'
    headers = {"Content-Disposition": f"attachment; {disposition}"}
    return Response(text, headers=headers, media_type="text/plain")
