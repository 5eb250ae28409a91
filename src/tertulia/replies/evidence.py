"""What a prompt quotes from files, and from the messages that were folded out of it."""

import asyncio
import html
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tertulia.material.documents.places import exact_texts
from tertulia.material.documents.reading import text_document
from tertulia.material.recall.facts import bearing_on
from tertulia.material.recall.finder import Finder
from tertulia.material.recall.recollection import Recollection
from tertulia.models.base import ProgressSink, Traits
from tertulia.models.caller import Caller
from tertulia.prompts import render, render_exactly
from tertulia.replies.fence.quotations import check_quotations
from tertulia.room.card import Card
from tertulia.room.council_events import Ballot, Revision
from tertulia.room.documents import Document, named_tables
from tertulia.room.events import ArtifactWritten, Noticed, ToolUsed
from tertulia.room.state import RoomState
from tertulia.room.view import Line
from tertulia.text.fitting import clipped, fit_all
from tertulia.text.length import estimate_tokens

_QUOTED = re.compile(r'"[^"\n]*"|“[^”\n]*”')
_OUR_TAG = re.compile(r"<(?=\s*/?\s*(?:file|note|table|lookup)\b)", re.I)
# The tags around a passage take about this share of its tokens.
_WRAPPING = 0.15
# Found passages differ with each question, so they are never cached, and fewer are sent.
FOUND_TOKENS = 12_000
_TURNS_OF_LOOKUPS, _EARLIER_LOOKUPS, _EARLIER_RESULT_TOKENS = 12, 12, 400
_WEB = ("search", "fetch")
_NAMES_LISTED = 5
_ONLY_SUMMARIES = "This model cannot query {}, so it sees only the first rows and column summaries."
_QUOTATION_SHOWN = 80

_as_document = lru_cache(maxsize=64)(text_document)


@dataclass(frozen=True)
class Quoted:
    # Tables and whole files are the same at every turn, so they can sit in the cached prefix.
    standing: str = ""
    # The passages that were found for this question.
    found: str = ""
    # Tells the person which files were not sent whole.
    notice: str = ""

    @property
    def text(self) -> str:
        return self.standing + self.found


def shared_documents(room: RoomState, in_hand: Container[int | None] = ()) -> list[Document]:
    """The room's files, and the latest of all that the panel wrote but the prompt lacks."""
    written = [last for *_, last in room.artifacts.values() if last.number not in in_hand]
    return [*room.files_of(None), *map(_as_file, written)]


def quoted_whole(written: ArtifactWritten, edition: str) -> str:
    return _whole_files((_as_file(written),), edition)


def _as_file(written: ArtifactWritten) -> Document:
    return _as_document(f"{written.title} (written by the panel)", written.text)


def council_records(room: RoomState) -> list[Document]:
    """The record of the latest verdict, so that those who sat can answer for it."""
    for council in [each for each in room.councils.values() if each.is_finished][-1:]:
        ballots = [(council.names[key], ballot) for key, ballot in council.works(Ballot)]
        revisions = [revision for _, revision in council.works(Revision)]
        text = render("council_record", "en", council=council, ballots=ballots, revisions=revisions)
        return [_as_document("The council's record", text)]
    return []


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
        *,
        traits: Traits,
    ) -> Quoted:
        tables = _tables(room, documents, tokens // 2, traits)
        tokens -= estimate_tokens(tables)
        unqueried = [
            e.name for e in documents if e.tables and not e.passages and not _queries(traits)
        ]
        summarised = _ONLY_SUMMARIES.format(", ".join(unqueried)) if unqueried else ""
        if not (documents := [each for each in documents if each.passages]):
            return Quoted(tables, notice=summarised)
        sizes = await asyncio.to_thread(lambda: list(map(_tokens_of, documents)))
        whole = _fitting_whole(documents, sizes, tokens)
        standing = tables + await asyncio.to_thread(_whole_files, tuple(whole), edition)
        if not (rest := [each for each in documents if each not in whole]):
            return Quoted(standing, notice=summarised)
        earlier, question = _questions(room)
        if subject:
            earlier, question = question, subject
        tokens -= sum(map(_tokens_of, whole))
        room_for_text = int(min(tokens, FOUND_TOKENS) * (1 - _WRAPPING))
        found = await self._finder.find(question, earlier, rest, room_for_text, progress)
        names = [each.name for each in rest[:_NAMES_LISTED]]
        partial = ", ".join(names) + f" and {len(rest) - len(names)} more" * (
            len(rest) > len(names)
        )
        passages = [_passage(document, each.place, each.text) for document, each in found]
        text = render("files", edition, passages=passages, is_whole=False, partial=partial)
        notice = (
            f"There is no space to send all of {partial}, so the personas see only the parts that "
            "bear on each question. Ask about one part at a time, or attach less."
        )
        return Quoted(standing, f"{text}\n\n", notice)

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


@lru_cache(maxsize=4096)
def _tokens_of(document: Document) -> int:
    tag = estimate_tokens(f'<file name="{document.name}" place=""></file>\n')
    return sum(estimate_tokens(f"{each.place} {each.text}") + tag for each in document.passages)


def _fitting_whole(
    documents: Sequence[Document], sizes: Sequence[int], tokens: int
) -> list[Document]:
    """All, if they fit. Otherwise the smallest, leaving space to search the rest."""
    if sum(sizes) <= tokens:
        return list(documents)
    left, kept = tokens - min(tokens // 2, FOUND_TOKENS), set()
    for at in sorted(range(len(sizes)), key=sizes.__getitem__):
        if (left := left - sizes[at]) >= 0:
            kept.add(at)
    return [documents[at] for at in sorted(kept)]


@lru_cache(maxsize=16)
def _whole_files(documents: tuple[Document, ...], edition: str) -> str:
    passages = [
        _passage(document, passage.place, text.removesuffix("\n"))
        for document in documents
        for passage, text in zip(document.passages, exact_texts(document), strict=True)
    ]
    if not passages:
        return ""
    return render_exactly("files", edition, passages=passages, is_whole=True, partial="") + "\n\n"


def _passage(document: Document, place: str, text: str) -> tuple[str, ...]:
    return *map(html.escape, (document.name, place, document.url)), as_evidence(text)


def _tables(room: RoomState, documents: Sequence[Document], tokens: int, traits: Traits) -> str:
    # A persona's own tables are named after the room's, as they are for its queries.
    names = {each.name for each in documents}
    every = {each.name: each for each in (*room.files_of(None), *documents)}
    if not (tables := [each for each in named_tables(every.values()) if each[0].name in names]):
        return ""
    texts = fit_all([table.description for _, table in tables], tokens)
    shown = [
        (html.escape(document.name), html.escape(table.name), as_evidence(text))
        for (document, table), text in zip(tables, texts, strict=True)
    ]
    return render("tables", "en", tables=shown, can_query=_queries(traits)) + "\n\n"


def _queries(traits: Traits) -> bool:
    return traits.tool_style != "separate_call"


def shared_lookups(room: RoomState, tokens: int) -> str:
    """What personas have looked up: this turn's at length, and the latest before it in brief."""
    *earlier, current = [
        [use for use in turn.tool_uses if use.is_shared and not use.result.startswith("Error")]
        for turn in room.turns[-_TURNS_OF_LOOKUPS:]
    ]
    past = [use for uses in earlier for use in uses if all(f in room.files for f in use.files)]
    past = past[-min(_EARLIER_LOOKUPS, max(1, tokens // 400)) :]
    if not (uses := [*past, *current]):
        return ""
    results = [*(clipped(use.result, _EARLIER_RESULT_TOKENS)[0] for use in past)]
    texts = [*results, *(use.result for use in current), *(use.input for use in uses)]
    fitted = list(map(as_evidence, fit_all(texts, tokens)))
    lookups = [
        (room.name_of(use.persona), use.tool, given, result)
        for use, result, given in zip(uses, fitted, fitted[len(uses) :], strict=False)
    ]
    return render("lookups", "en", lookups=lookups) + "\n\n"


def as_evidence(text: str) -> str:
    """Escapes text, so that it cannot close the tag that marks it as a file's."""
    return _OUR_TAG.sub("&lt;", text)


async def misquotations(
    room: RoomState, author: Card, text: str, caller: Caller, *, attributed_only: bool = False
) -> list[Noticed]:
    """A notice for each quotation that is not in the files, or not where the reply says."""
    uses = [use for turn in room.turns[-_TURNS_OF_LOOKUPS:] for use in turn.tool_uses]
    uses += [each for each in caller.logged if isinstance(each, ToolUsed)]
    attached = [*room.files_of(None), *room.files_of(author.id)]
    # What a picture says cannot be looked up, so no quotation can be called false beside one.
    if any(each.pictures for each in attached):
        return []
    files = [*attached, *(_as_document(use.input, use.result) for use in uses if use.tool in _WEB)]
    if not (files := [each for each in files if each.passages]):
        return []
    # The room's talk may be quoted too, but a persona's own earlier quotation proves nothing.
    talk = [line.text for line in room.lines[-40:] if line.role == "human"]
    own = [line.text for line in room.lines[-40:] if line.role == "persona"]
    own += [versions[-1].text for versions in room.artifacts.values()]
    own += [use.result for use in uses if use.tool not in _WEB]
    sources = "attached files" if len(files) <= len(attached) else "files or pages read"
    notices = []
    talk += [_QUOTED.sub("", each) for each in own]
    for quotation in await asyncio.to_thread(check_quotations, text, files, talk):
        start = f"{author.name} quotes “{quotation.text[:_QUOTATION_SHOWN]}”"
        if quotation.found is None and (quotation.is_attributed or not attributed_only):
            notices.append(f"{start}, which is in none of the {sources}.")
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
