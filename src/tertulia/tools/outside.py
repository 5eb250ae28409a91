"""What a room may reach beyond itself: the web, and the owner's MCP servers."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass

from tertulia.material.documents.reading import page_document
from tertulia.room.documents import Document
from tertulia.tools.config import ToolConfig
from tertulia.tools.fetching import fetch
from tertulia.tools.servers import Servers

_LINK = re.compile(r"https?://(?:[^\s<>\"`()\[\]，。、）」]|\([^\s()]*\)|\[[\da-f:]+\])+", re.I)


@dataclass(frozen=True)
class Outside:
    config: ToolConfig
    # None where a room is only a trial, or a program's, so that nothing is done twice or unseen.
    servers: Servers | None = None
    # The owner types the messages, so a link in one may lead to their own network.
    is_in_person: bool = False

    async def read(self, url: str, warn: Callable[[str], None], *, is_owners: bool) -> Document:
        may_be_private = is_owners and self.is_in_person
        page = await fetch(url, may_be_private=may_be_private, trusted=self.config.trusted_hosts)
        return await asyncio.to_thread(page_document, page.data, page.media_type, url, warn)


def links_in(text: str) -> list[str]:
    return list(dict.fromkeys(each.rstrip(".,;:!?'*_") for each in _LINK.findall(text)))


def same_page(url: str) -> str:
    """The form in which addresses are compared."""
    return url.partition("#")[0].rstrip("/")
