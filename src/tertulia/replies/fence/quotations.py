"""Whether what a reply puts in quotation marks is in the attached files, and where."""

import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

from tertulia.room.documents import Document, Passage
from tertulia.text.length import UNSPACED, word_count

_FEWEST_WORDS = 5
# In letters: how much an ellipsis may stand for.
_LONGEST_GAP = 1_000
# In characters: how far from a quotation its citation may be.
_BESIDE = 100
_MATCHES_TRIED = 2_000

_CODE_BLOCK = re.compile(r"(```|~~~).*?(?:\1|\Z)", re.S)
_CODE_SPAN = re.compile(r"`[^`\n]*`")
_QUOTE_MARK = re.compile("[\"'“”„‘’«»「」『』]")
_IN_PARAGRAPH = r"(?:(?!\n\n).){1,1000}?"
_QUOTED = re.compile(
    rf'(?<![A-Za-z0-9])["“](?!\s)((?:“[^“”\n]*”|(?!\n\n)[^“]){{1,2000}}?)["”]'
    rf"|„({_IN_PARAGRAPH})[“”]|«({_IN_PARAGRAPH})»|「({_IN_PARAGRAPH})」|『({_IN_PARAGRAPH})』"
    # An apostrophe neither opens nor closes one.
    r"|(?<![A-Za-z0-9.,!?)])['‘](?!\s|\d0s|(?:em|til|tis|cause|n|s)\b)"
    r"((?:[^'‘’\n]|['’](?=[A-Za-z])){1,500}?)(?<!\s)['’](?![A-Za-z0-9])"
    r"|^ {0,3}>(?![ *_]*[\"“„«「])([^\n]*(?:\n {0,3}>(?! *[—–-])[^\n]*)*)",
    re.S | re.M,
)
_ATTRIBUTION = re.compile(r"(?:[(\[（][^()\[\]（）]*[)\]）]|\s[—–][^—–]*)\W*\Z")
_OMISSION = re.compile(r"\.(?: ?\.){2,}|…+|(?<![A-Za-z])\[[^\]\n]{0,60}\](?![A-Za-z])")
# Of all punctuation, only what changes a figure counts.
_WORD = re.compile(
    rf"[{UNSPACED}]|\d+(?:\.\d+|,\d{{3}})*|[^\W\d_{UNSPACED}]+|[%$€£¥]|(?<![^\s(])[-−](?=\d)"
)
_PLACE = re.compile(
    r"\b(?P<unit>pages?|pp?\.|pg\.?|lines?|ll?\.|slides?|paragraphs?|paras?\.?) ?"
    r"(?P<first>\d{1,7})(?:(?: ?[-–—] ?| to | and )(?P<last>\d{1,7}))?"
    r"|第 ?(?P<zh_first>\d{1,7})(?: ?[-–—~至到] ?(?P<zh_last>\d{1,7}))? ?(?P<zh_unit>[页頁行段])",
    re.I | re.A,
)
_FILE_NAME = re.compile(r"[\w-]{1,60}\.(?:pdf|docx?|md|txt)\b", re.I | re.A)
# What a persona would say, or tells someone to, is not offered as a file's.
_WORDS_TO_USE = re.compile(
    r"(?:\b(?:(?:I|you)(?:['’]d| would| could| can| should) (?:say|ask)|(?:tell"
    r"|ask) (?:him|her|them))"
    r"|你可以[说問问])\W*\Z",
    re.I,
)
_SOURCE_WORD = re.compile(
    r"\b(?:says|said|states?|reads|claims|promises|according to|section|clause)\b|§|写道|指出", re.I
)
_UNITS = {"l": "line", "s": "slide", "行": "line", "par": "paragraph", "段": "paragraph"}
_SENTENCE_END = re.compile(r"(?<!\bp)(?<!\bpp)(?<!\bl)(?<!\bll)[.!?]\s+(?=[A-Z])|[。！？]|\n\n")
_NEW_CLAUSE = re.compile(r"\b(?:and|but|while|whereas|yet|though|although)\b|[;；而但]")
_TRAILING_CITATION = re.compile(r"[\s.,。*_>]*[(\[（—–-]")


@dataclass(frozen=True)
class Quotation:
    text: str
    # The file's name and the place in it.
    found: tuple[str, str] | None
    # The place that the reply gives for it, and whether it is there. None when it gives none.
    cited: str | None = None
    cited_rightly: bool | None = None
    # The words around it give it as a source's, with or without a place.
    is_attributed: bool = field(default=False, compare=False)


class _Span(NamedTuple):
    unit: str
    first: int
    last: int

    def __str__(self) -> str:
        unit, first, last = self
        return f"{unit} {first}" if first == last else f"{unit}s {first}-{last}"

    def meets(self, other: "_Span") -> bool:
        return self.unit == other.unit and self.first <= other.last and other.first <= self.last


def check_quotations(
    text: str, documents: Sequence[Document], said: Iterable[str]
) -> list[Quotation]:
    """Looks up each quotation. One from the room's talk, `said`, is skipped unless it is cited."""
    text = _CODE_BLOCK.sub("\n\n", text)
    masked = _CODE_SPAN.sub(lambda code: _QUOTE_MARK.sub(" ", code[0]), text)
    marked = [m for m in _QUOTED.finditer(masked) if word_count(_inside(m, text)) >= _FEWEST_WORDS]
    if not marked:
        return []
    talk = [_letters(message) for message in said]
    checked, taken = [], 0
    for match, limit in zip(marked, [*(m.start() for m in marked[1:]), len(text)], strict=True):
        quoted = _inside(match, text)
        pieces = [letters for piece in _OMISSION.split(quoted) if (letters := _letters(piece))]
        after = text[match.end() : limit][:_BESIDE]
        if match.lastindex == _QUOTED.groups:
            after = match[0].rpartition(quoted[-10:])[2] + after
        before = text[taken : match.start()][-_BESIDE:]
        cited, used = _citation(before, after)
        taken = match.end() + used
        is_talk = _WORDS_TO_USE.search(before) or any(
            all(piece in line for piece in pieces) for line in talk
        )
        if pieces and (cited or not is_talk):
            named = [d for d in documents if d.name.casefold() in (before + after).casefold()]
            quotation = _check(quoted, pieces, cited, documents, named)
            if cited and not named and (unknown := _FILE_NAME.search(f"{before} {after}")):
                quotation = replace(quotation, cited=f"{unknown[0]}, {cited}", cited_rightly=False)
            lead_in = _SENTENCE_END.split(before.rstrip())[-1]
            signs = (cited, named, _SOURCE_WORD.search(lead_in), re.match(r" ?[(（]", after))
            checked.append(replace(quotation, is_attributed=any(signs)))
    return checked


def _inside(match: re.Match[str], text: str) -> str:
    assert match.lastindex
    inside = text[slice(*match.span(match.lastindex))]
    if match.lastindex == _QUOTED.groups:
        inside = _ATTRIBUTION.sub("", re.sub(r"\n {0,3}>", " ", inside))
    return " ".join(inside.split())


def _citation(before: str, after: str) -> tuple[_Span | None, int]:
    """The place given in a quotation's sentence, and how much of `after` that took."""
    earlier = list(_PLACE.finditer(_SENTENCE_END.split(before.rstrip())[-1]))
    later = _PLACE.search(_SENTENCE_END.split(f".{after}")[0][1:])
    if _TRAILING_CITATION.match(after):
        later = _PLACE.search(re.split(r"[)\]）]", after)[0], endpos=_BESIDE) or later
    elif earlier or (later and _NEW_CLAUSE.search(after, 0, later.start())):
        later = None
    if later:
        return _span(later), later.end()
    return _span(earlier[-1]) if earlier else None, 0


def _span(place: re.Match[str]) -> _Span:
    unit = (place["unit"] or place["zh_unit"]).lower()
    first = int(place["first"] or place["zh_first"])
    last = int(place["last"] or place["zh_last"] or first)
    return _Span(_UNITS.get(unit[0]) or _UNITS.get(unit[:3], "page"), first, max(first, last))


def _check(
    quoted: str,
    pieces: list[str],
    cited: _Span | None,
    documents: Sequence[Document],
    named: Sequence[Document],
) -> Quotation:
    found = None
    for document in sorted(documents, key=lambda document: document not in named):
        for first, last in _occurrences(pieces, document):
            place, span = _joined(first, last)
            if cited is None:
                return Quotation(quoted, (document.name, place))
            if span and span.meets(cited) and (document in named or not named):
                return Quotation(quoted, (document.name, place), str(cited), True)
            found = found or (document.name, place)
    return Quotation(quoted, found, str(cited), False) if cited else Quotation(quoted, None)


def _joined(first: Passage, last: Passage) -> tuple[str, _Span | None]:
    starts, ends = (list(_PLACE.finditer(passage.place)) for passage in (first, last))
    if not starts or not ends:
        return first.place, None
    span = _span(starts[-1])._replace(last=_span(ends[-1]).last)
    return f"{first.place[: starts[-1].start()]}{span}", span


def _occurrences(pieces: list[str], document: Document) -> Iterator[tuple[Passage, Passage]]:
    for source in _sources(document.passages):
        for start, end in source.occurrences(pieces):
            first, last = (bisect_right(source.offsets, at) - 1 for at in (start, end - 1))
            yield document.passages[first], document.passages[last]


class _Source:
    """A file's letters with nothing between them, so spacing and hyphenation cannot matter."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._edges = array("L", [0])
        self.offsets, letters = [], []
        for text in texts:
            found = _words(text)
            self.offsets.append(self._edges[-1])
            self._edges.extend(accumulate(map(len, found), initial=self._edges.pop()))
            letters.append("".join(found))
        self._letters = "".join(letters)

    def occurrences(self, pieces: list[str]) -> Iterator[tuple[int, int]]:
        for start in self._starts(pieces[0], 0, len(self._letters)):
            end = start + len(pieces[0])
            for piece in pieces[1:]:
                at = next(self._starts(piece, end, end + _LONGEST_GAP + len(piece)), None)
                if at is None:
                    break
                end = at + len(piece)
            else:
                yield start, end

    def _starts(self, piece: str, start: int, end: int) -> Iterator[int]:
        for _ in range(_MATCHES_TRIED):
            if (start := self._letters.find(piece, start, end)) < 0:
                return
            # "legal" is not in "illegal", nor "120" in "1200".
            if self._is_edge(start) and self._is_edge(start + len(piece)):
                yield start
            start += 1

    def _is_edge(self, offset: int) -> bool:
        return self._edges[bisect_left(self._edges, offset)] == offset


@lru_cache(maxsize=16)
def _sources(passages: tuple[Passage, ...]) -> list[_Source]:
    texts = [passage.text for passage in passages]
    bare = _without_running_heads(passages)
    return [_Source(texts)] if bare == texts else [_Source(texts), _Source(bare)]


def _without_running_heads(passages: Sequence[Passage]) -> list[str]:
    """The texts without page headers and footers, which can interrupt a sentence."""
    lines = [passage.text.split("\n") for passage in passages]
    margins = {}
    for place, group in groupby(range(len(passages)), lambda index: passages[index].place):
        if place.startswith("page "):
            page = [(index, row) for index in group for row in range(len(lines[index]))]
            for index, row in page[:2] + page[-2:]:
                margins[index, row] = re.sub(r"[\d\W]+", "", lines[index][row])
    seen = Counter(margins.values())
    for (index, row), shape in margins.items():
        if seen[shape] > 1 or not shape:
            lines[index][row] = ""
    return ["\n".join(rows) for rows in lines]


def _words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("−", "-")
    return [word.replace(",", "") for word in _WORD.findall(folded)]


@lru_cache(maxsize=32_768)
def _letters(text: str) -> str:
    return "".join(_words(text))
