"""Tells the documents in a model's answer from the chat around them."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass

from tertulia.text.code import as_markdown, extension_for, recounted, safe_filename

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


@dataclass(frozen=True)
class Paper:
    text: str
    title: str = ""
    filename: str = ""
    # That of the room's document of which it is the next version.
    number: int | None = None

    @property
    def markdown(self) -> str:
        return as_markdown(self.text, self.filename)


@dataclass(frozen=True)
class Manuscript:
    remark: str
    papers: tuple[Paper, ...] = ()
    is_tagged: bool = True
    opens_with_a_paper: bool = False


def read_manuscript(answer: str, filenames: Mapping[str, str] = {}) -> Manuscript:
    """With no tag at all it is one document. `filenames` are the room's, by number."""
    answer = _BARE.sub(r'\1<document title="">', DISSENT.sub("", answer))
    remark, *parts = _OPENS_DOCUMENT.split(answer)
    if not parts and not _CHAT.search(answer):
        return read_untagged(answer.strip())
    papers, opens_with_a_paper = [], not _CHAT.sub("", remark).strip()
    for attributes, rest in zip(parts[::2], parts[1::2], strict=True):
        closed = _CLOSES_DOCUMENT.match(rest)
        remark += f"\n\n{rest[closed.end() :].strip('` ')}" if closed else ""
        given = {name.lower(): "".join(rest) for name, *rest in _ATTRIBUTE.findall(attributes)}
        text = (closed[1] if closed else rest).replace("&lt;/document", "</document")
        number = given.get("number", "")
        file = given.get("file") or filenames.get(number, "")
        papers.append(paper_of(text, given.get("title", ""), file, number))
    written = tuple(each for each in papers if each.text)
    return Manuscript(_CHAT.sub("", remark).strip(), written, True, opens_with_a_paper)


def opens_document(answer: str) -> bool:
    return bool(_OPENS_DOCUMENT.search(answer) or _BARE.match(answer))


def unfinished_tag(text: str) -> int:
    """Where the end of a stream may be turning into one of our tags, or else its length."""
    start = _UNFINISHED_TAG.search(text, max(0, len(text) - 320))
    named = re.search(r"<dissent>[^<>\n]{0,80}(?:<[/a-z]{0,8})?\Z", text[-120:], re.I)
    return len(text) - len(named[0]) if named else start.start() if start else len(text)


def paper_of(text: str, title: str = "", file: str = "", number: str = "") -> Paper:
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
    return Paper(
        text if text.strip() else "",
        _LABEL.sub("", title.strip(" *#"))[:TITLE_CHARACTERS],
        filename,
        int(number) if number.isdecimal() and len(number) < 9 else None,
    )


def read_untagged(answer: str) -> Manuscript:
    if answer.count("```") == 2 and (block := _ONE_BLOCK.search(answer)):
        around = f"{answer[: block.start()].strip()}\n\n{answer[block.end() :].strip()}".strip()
        is_a_remark = len(around) <= _LONGEST_REMARK and not _HEADING.match(around)
        if is_a_remark and (paper := paper_of(block[0])).filename:
            return Manuscript(re.sub(r":$", ".", around, flags=re.M), (paper,), is_tagged=False)
    first, _, rest = answer.partition("\n")
    rest = re.sub(r"\A\s*-{3,}\n", "", rest).strip()
    is_asking = any(mark in first for mark in "?？") and not rest
    introduces = rest.startswith(("# ", "```")) and not first.startswith(("#", "```"))
    if len(first) <= _LONGEST_REMARK and (_CHATTY.match(first) or is_asking or introduces):
        remark, text = re.sub(r"：$", "。", re.sub(r":$", ".", first.strip())), rest
    else:
        remark, text = "", answer
    # Only after a remark: a letter may end with "let me know" itself.
    paper = paper_of(_SIGN_OFF.sub("", text) if remark else text)
    if not paper.text:
        # A model may ask for a fact that it lacks, but "Here it is" with nothing after is a blank.
        return Manuscript(remark if is_asking else "", is_tagged=False)
    return Manuscript(remark, (paper,), is_tagged=False)
