"""Finds the documents in a model's answer, and makes each a new one or the next version of one."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tertulia.room.events import ArtifactWritten
from tertulia.room.state import RoomState
from tertulia.text.code import as_markdown, extension_for, recounted, safe_filename
from tertulia.text.prose import abridged

TITLE_CHARACTERS = 60
# Code may hold a <document> of its own, so without one of our attributes it can only be the first.
_OPENS_DOCUMENT = re.compile(
    r"(?:^[ `]*|(?<=[.:!。：]) ?)<document\s"
    r"((?=[^\n>]{0,200}\b(?:title|file|number)=)[^\n]{1,300}?)>",
    re.M | re.I,
)
_BARE = re.compile(r"\A((?:(?!```|<document).)*)(?<![^\n])<document>", re.S | re.I)
DISSENT = re.compile(r"<dissent(?: name=|>)\W?([^<>\n\"]{1,80})\"?\s*(?:/?>|</dissent>)", re.I)
_CLOSES_DOCUMENT = re.compile(r"(.*)</document>", re.S | re.I)
_ATTRIBUTE = re.compile(r"(\w+)=(?:[\"“]([^\"”]*)|'([^']*)|([^\s\"']+))")
_CHAT = re.compile(r"</?chat>|</dissent>", re.I)
_UNFINISHED_TAG = re.compile(r"<(?:/?[a-z]{0,8}|(?:document|dissent)\b[^>\n]{0,300})\Z", re.I)
_CHATTY = re.compile(
    r"(?:(?:here|sure|okay|ok|alright|of course|certainly|below|i(?:'ve|’ve| have))\b|这是|好的"
    r"|下面)",
    re.I,
)
_ONE_BLOCK = re.compile(r"(`{3,})([\w+#-]*)\n((?:(?!\n\1\s*\n).)*)\n\1", re.S)
_SIGN_OFF = re.compile(r"\n+(?:-{3,}\n+)?(?:let me know|feel free|i hope this)[^\n]*\Z", re.I)
_HEADING = re.compile(r"#{1,3} +(\S.*)|\*\*(.+)\*\*$|((?:Subject|Title): *\S.*)")
_LABEL = re.compile(r"\A(?:(?:Subject|Title):|(?:主题|标题)[:：])[ *]*")
_LONGEST_REMARK = 300
_TURNS_SEARCHED = 20


@dataclass(frozen=True)
class DraftDocument:
    text: str
    title: str = ""
    filename: str = ""
    # The number of the room's document that this one revises.
    number: int | None = None

    @property
    def markdown(self) -> str:
        return as_markdown(self.text, self.filename)


@dataclass(frozen=True)
class WrittenAnswer:
    remark: str
    drafts: tuple[DraftDocument, ...] = ()
    is_tagged: bool = True
    opens_with_a_document: bool = False


def read_written_answer(answer: str, filenames: Mapping[str, str] = {}) -> WrittenAnswer:
    """Splits an answer into a remark and documents. `filenames` are the room's, by number."""
    answer = _BARE.sub(r'\1<document title="">', DISSENT.sub("", answer))
    remark, *parts = _OPENS_DOCUMENT.split(answer)
    if not parts and not _CHAT.search(answer):
        return read_untagged(answer.strip())
    drafts, opens_with_a_document = [], not _CHAT.sub("", remark).strip()
    for attributes, rest in zip(parts[::2], parts[1::2], strict=True):
        closed = _CLOSES_DOCUMENT.match(rest)
        remark += f"\n\n{rest[closed.end() :].strip('` ')}" if closed else ""
        given = {name.lower(): "".join(rest) for name, *rest in _ATTRIBUTE.findall(attributes)}
        text = (closed[1] if closed else rest).replace("&lt;/document", "</document")
        number = given.get("number", "")
        file = given.get("file") or filenames.get(number, "")
        drafts.append(draft_of(text, given.get("title", ""), file, number))
    written = tuple(each for each in drafts if each.text)
    return WrittenAnswer(_CHAT.sub("", remark).strip(), written, True, opens_with_a_document)


def opens_document(answer: str) -> bool:
    return bool(_OPENS_DOCUMENT.search(answer) or _BARE.match(answer))


def unfinished_tag(text: str) -> int:
    """Where the end of a stream may be turning into one of our tags, or else its length."""
    start = _UNFINISHED_TAG.search(text, max(0, len(text) - 320))
    named = re.search(r"<dissent>[^<>\n]{0,80}(?:<[/a-z]{0,8})?\Z", text[-120:], re.I)
    return len(text) - len(named[0]) if named else start.start() if start else len(text)


def draft_of(text: str, title: str = "", file: str = "", number: str = "") -> DraftDocument:
    text = re.sub(r"\A\s*\n", "", text).rstrip("\n")
    filename = safe_filename(file)
    if block := _ONE_BLOCK.fullmatch(text.strip()):
        extension = extension_for(block[2])
        filename = filename or (f"code.{extension}" if extension not in ("", "md") else "")
        text = block[3] if filename or extension == "md" else text
    if filename.endswith((".patch", ".diff")):
        text = recounted(text)
    elif not filename:
        text = text.strip() + "\n```" * (len(re.findall(r"^ *```", text, re.M)) % 2)
    heading = None if filename else _HEADING.match(text.partition("\n")[0])
    title = html.unescape(title) or (next(filter(None, heading.groups())) if heading else filename)
    return DraftDocument(
        text if text.strip() else "",
        _LABEL.sub("", title.strip(" *#"))[:TITLE_CHARACTERS],
        filename,
        int(number) if number.isdecimal() and len(number) < 9 else None,
    )


def read_untagged(answer: str) -> WrittenAnswer:
    if answer.count("```") == 2 and (block := _ONE_BLOCK.search(answer)):
        around = f"{answer[: block.start()].strip()}\n\n{answer[block.end() :].strip()}".strip()
        is_a_remark = len(around) <= _LONGEST_REMARK and not _HEADING.match(around)
        if is_a_remark and (draft := draft_of(block[0])).filename:
            return WrittenAnswer(re.sub(r":$", ".", around, flags=re.M), (draft,), is_tagged=False)
    first, _, rest = answer.partition("\n")
    rest = re.sub(r"\A\s*-{3,}\n", "", rest).strip()
    is_asking = any(mark in first for mark in "?？") and not rest
    introduces = rest.startswith(("# ", "```")) and not first.startswith(("#", "```"))
    if len(first) <= _LONGEST_REMARK and (_CHATTY.match(first) or is_asking or introduces):
        remark, text = re.sub(r"：$", "。", re.sub(r":$", ".", first.strip())), rest
    else:
        remark, text = "", answer
    # Only after a remark: a letter may end with "let me know" itself.
    draft = draft_of(_SIGN_OFF.sub("", text) if remark else text)
    if not draft.text:
        # A model may ask for a fact that it lacks, but "Here it is" with nothing after is a blank.
        return WrittenAnswer(remark if is_asking else "", is_tagged=False)
    return WrittenAnswer(remark, (draft,), is_tagged=False)


def current_documents(room: RoomState) -> list[ArtifactWritten]:
    """The versions to work from, the likeliest to be changed first.

    A retry works from what the first try did, so that its change is not made twice.
    """
    tried = {each.number: each.version - 1 for each in reversed(_earlier_tries(room))}
    found = [
        versions[version - 1]
        for number, versions in reversed(room.artifacts.items())
        if (version := tried.get(number, len(versions)))
    ]
    return sorted(found, key=lambda each: each.number != room.turns[-1].staging.revises)


def as_artifacts(
    room: RoomState, author: str, written_answer: WrittenAnswer, in_hand: Sequence[int]
) -> list[ArtifactWritten]:
    """Numbers the documents. Only one `in_hand`, which was shown whole, gets a new version."""
    turn, written = room.turns[-1], list[ArtifactWritten]()
    wish = " ".join(abridged(line.text) for line in turn.messages)
    retried = [each.number for each in _earlier_tries(room) if each.version == 1]
    for draft in written_answer.drafts:
        free = [each for each in in_hand if all(each != done.number for done in written)]
        meant = draft.number or (None if written_answer.drafts[1:] else turn.staging.revises)
        number = meant if meant in free else _with_same_title(room, draft, free)
        number = number or (retried.pop(0) if retried else None)
        last = room.artifacts[number][-1] if number else None
        written.append(
            ArtifactWritten(
                number=number or max([0, *room.artifacts, *(e.number for e in written)]) + 1,
                version=last.version + 1 if last else 1,
                author=author,
                title=draft.title or (last.title if last else wish[:TITLE_CHARACTERS]) or "…",
                text=draft.text,
                wish=wish,
                filename=draft.filename or (last.filename if last else ""),
            )
        )
    return written


def _with_same_title(room: RoomState, draft: DraftDocument, numbers: Sequence[int]) -> int | None:
    latest = (room.artifacts[number][-1] for number in numbers)
    return next(
        (e.number for e in latest if (e.title, e.filename) == (draft.title, draft.filename)), None
    )


def _earlier_tries(room: RoomState) -> list[ArtifactWritten]:
    *earlier, turn = room.turns[-_TURNS_SEARCHED:]
    is_same = (t for t in earlier if t.messages and t.messages == turn.messages)
    return [each for t in is_same for each in t.artifacts]
