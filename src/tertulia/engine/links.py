"""Reads the links that the owner pastes, and attaches each page."""

import re
from dataclasses import replace

from tertulia.errors import TertuliaError
from tertulia.models.caller import Caller
from tertulia.room.documents import check_file_count
from tertulia.room.events import Attached, Noticed
from tertulia.room.signals import Progress
from tertulia.room.state import RoomState
from tertulia.text.length import word_count
from tertulia.tools.outside import Outside, links_in

_MOST_LINKS = 5
# A longer message holds a paste, such as an email, whose links may act when they are opened.
_WORDS_WITHOUT_A_PASTE = 150
_NOT_THEIR_WORDS = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`|^>[^\n]*", re.S | re.M)


async def read_links(room: RoomState, outside: Outside, caller: Caller) -> None:
    """Logs each page of the messages that no turn has taken up, or why it was not read."""
    answered = room.turns[-1].answers if room.turns else 0
    new = [line for line in room.lines[-20:] if line.role == "human" and line.seq > answered]
    documents = {name: each.document for name, each in room.files.items()}
    for line in new:
        own = _NOT_THEIR_WORDS.sub(" ", line.text).strip()
        if not (
            links := [e for e in links_in(own) if e not in (d.url for d in documents.values())]
        ):
            continue
        if word_count(own) > _WORDS_WITHOUT_A_PASTE:
            own = f"{own.splitlines()[0][:500]} {own.splitlines()[-1][-500:]}"
        is_guests = line.author in room.guests
        wanted = [] if is_guests else [each for each in links if each in own][:_MOST_LINKS]
        if left := len(links) - len(wanted):
            why = "Only the owner's are." if is_guests else "Attach any that matters."
            caller.log(Noticed(f"{left} link(s) in that message went unread. {why}", urgent=True))
        for url in wanted:
            caller.show(Progress(f"Reading {url}"))
            warnings: list[str] = []
            try:
                page = await outside.read(url, warnings.append, is_owners=True)
                while page.name in documents:
                    page = replace(page, name=f"{page.name}+")
                check_file_count([*documents.values(), page])
                documents[page.name] = page
                caller.log(Attached(page))
            except TertuliaError as error:
                warnings.append(f"The personas have not seen {url}. {error}")
            for warning in warnings:
                caller.log(Noticed(warning, urgent=True))
