"""Reads an attachment that a program sends: its content, or a public address. Never a path."""

import asyncio
import base64
import re
from dataclasses import dataclass, replace
from urllib.parse import unquote_to_bytes

from tertulia.errors import InputError
from tertulia.material.documents.reading import Warn, document_from
from tertulia.room.documents import Document
from tertulia.tools.outside import Outside

_DATA_URL = re.compile(r"data:[^,]{0,300}?(?P<base64>;base64)?,", re.I)


@dataclass(frozen=True)
class SentFile:
    # For a link it may be empty.
    name: str
    # A data URL or a web address.
    url: str = ""
    text: str | None = None
    # Says why it cannot be read, if that is known already.
    fault: str = ""

    async def read(self, outside: Outside, warn: Warn) -> Document:
        if self.fault:
            raise InputError(self.fault)
        if self.text is None and re.match("https?://", self.url, re.I):
            page = await outside.read(self.url, warn, is_owners=False)
            return replace(page, name=self.name or page.name)
        return await asyncio.to_thread(lambda: document_from(self._data(), self.name, warn))

    def _data(self) -> bytes:
        if self.text is not None:
            return self.text.encode(errors="replace")
        if not (head := _DATA_URL.match(self.url)):
            raise InputError(
                f"{self.name or self.url[:200]} is neither content nor a web address, and no path "
                "is opened. Send the file's content."
            )
        try:
            data = unquote_to_bytes(self.url[head.end() :])
            if not head["base64"]:
                return data
            bare = b"".join(data.split()).rstrip(b"=")
            return base64.b64decode(bare + b"=" * (-len(bare) % 4), b"-_", validate=True)
        except ValueError:
            raise InputError(f"{self.name} is not valid base64. Send it again.") from None


def as_data_url(content: str) -> str:
    """From base64, which may be a data URL already."""
    return content if _DATA_URL.match(content) else f"data:;base64,{content}"
