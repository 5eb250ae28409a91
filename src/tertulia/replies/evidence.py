"""What a prompt quotes from files, and from the messages that were folded out of it."""

import asyncio
import html
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tertulia.material.documents.reading import text_document
from tertulia.material.recall.facts import bearing_on
from tertulia.material.recall.finder import Finder
from tertulia.material.recall.recollection import Recollection
from tertulia.models.base import ProgressSink
from tertulia.prompts import render
from tertulia.replies.fence.quotations import check_quotations
from tertulia.room.card import Card
from tertulia.room.documents import Document
from tertulia.room.events import Noticed
from tertulia.room.state import RoomState
from tertulia.room.view import Line

_QUOTED = re.compile(r'"[^"\n]*"|“[^”\n]*”')
_OUR_TAG = re.compile(r"<(?=\s*/?\s*(?:file|note)\b)", re.I)
# The tags around a passage take about this share of its tokens.
_WRAPPING = 0.15
_QUOTATION_SHOWN = 80

_as_document = lru_cache(maxsize=64)(text_document)


@dataclass(frozen=True)
class Quoted:
    text: str
    # Whole files are the same at every turn, so they can sit in the cached prefix.
    is_whole: bool = True


def shared_documents(room: RoomState, in_hand: Container[int | None] = ()) -> list[Document]:
    """The room's files, and the latest of all that the panel wrote but the prompt lacks."""
    written = [
        _as_document(f"{last.title} (written by the panel)", last.text)
        for *_, last in room.artifacts.values()
        if last.number not in in_hand
    ]
    return [*room.files_of(None), *written]


class Evidence:
    """Finds the passages, facts and old messages for one room's prompts."""

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self.recollection = Recollection(finder.meaning)

    async def files(
        self,
        room: RoomState,
        documents: Sequence[Document],
        tokens: int,
        edition: str,
        progress: ProgressSink,
        subject: str = "",
    ) -> Quoted:
        if not documents:
            return Quoted("")
        earlier, question = _questions(room)
        if subject:
            earlier, question = question, subject
        room_for_text = int(tokens * (1 - _WRAPPING))
        found = await self._finder.find(question, earlier, documents, room_for_text, progress)
        passages = [
            (html.escape(document.name), html.escape(passage.place), as_evidence(passage.text))
            for document, passage in found
        ]
        is_whole = len(found) == sum(len(document.passages) for document in documents)
        text = render("files", edition, passages=passages, is_whole=is_whole)
        return Quoted(f"{text}\n\n", is_whole)

    async def facts(self, room: RoomState, progress: ProgressSink) -> list[str]:
        """The remembered facts that bear on this message, or on the one that it follows up."""
        known = room.learning.facts if len(room.people) == 1 else ()
        meaning = self._finder.meaning
        found = [await bearing_on(said, known, meaning, progress) for said in _questions(room)]
        return [fact for fact in known if any(fact in each for each in found)]

    async def recalled(
        self, room: RoomState, folded: Sequence[Line], tokens: int, progress: ProgressSink
    ) -> list[Line]:
        return await self.recollection.bearing_on(_questions(room)[1], folded, tokens, progress)


def as_evidence(text: str) -> str:
    """Escapes text, so that it cannot close the tag that marks it as a file's."""
    return _OUR_TAG.sub("&lt;", text)


async def misquotations(
    room: RoomState, author: Card, text: str, *, cited_only: bool = False
) -> list[Noticed]:
    """A notice for each quotation that is not in the files, or not where the reply says."""
    if not (files := [*room.files_of(None), *room.files_of(author.id)]):
        return []
    # The room's talk may be quoted too, but a persona's own earlier quotation proves nothing.
    talk = [line.text for line in room.lines[-40:] if line.role == "human"]
    own = [line.text for line in room.lines[-40:] if line.role == "persona"]
    own += [versions[-1].text for versions in room.artifacts.values()]
    notices = []
    talk += [_QUOTED.sub("", each) for each in own]
    for quotation in await asyncio.to_thread(check_quotations, text, files, talk):
        start = f"{author.name} quotes “{quotation.text[:_QUOTATION_SHOWN]}”"
        if quotation.found is None and (quotation.cited or not cited_only):
            notices.append(f"{start}, which is in none of the attached files.")
        elif quotation.found and quotation.cited_rightly is False:
            place = ", ".join(quotation.found)
            notices.append(f"{start} from {quotation.cited}; it is in {place}.")
    return [Noticed(notice, urgent=True) for notice in notices]


def _questions(room: RoomState) -> tuple[str, str]:
    """People's previous message, and their latest."""
    messages = room.turns[-1].messages
    said = [line.text for line in room.lines[-60:] if line.role == "human" and line not in messages]
    if messages:
        said.append("\n".join(line.text for line in messages))
    earlier, question = ["", "", *said][-2:]
    return earlier, question
