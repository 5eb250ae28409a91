"""Where a sentence ends, decided on text that is still arriving."""

import re

import sentencex

# A boundary can move as text grows. With this much text after it, it stays put.
LOOKAHEAD = 24

WIDE_STOPS = "。！？"
STOPS = f".!?…।؟{WIDE_STOPS}"
CLOSERS = "\"'”’»)\\]）】」』*_~"

_CANDIDATE = re.compile(
    rf"[{STOPS}]*[{WIDE_STOPS}][{STOPS}]*[{CLOSERS}]*"
    rf"|[{STOPS}]+[{CLOSERS}]*(?=\s|$)"
    r"|[!?]+(?=[\u3040-\u9fff])|(?<=[\u3040-\u9fff])\.(?=[\u3040-\u9fff])"
)
_EMPHASIS = re.compile(r"[*_~]")
_WORD = re.compile(r"[^\W_]")
LIST_MARKER = re.compile(
    r"(?:[-*+•>]|#{1,6}|\**\d{1,2}(?:\.\)?|\))\**|[a-d][.)])(?:\s+|$)|\d{1,2}(?:、|\.(?=[一-鿿]))"
)
# "Do two things: 1. Sell" and "1. Sell 2. Hire" have markers inside the line.
_INLINE_MARKER = re.compile(r"(?:[:;：]\s*|\b\d\. .*\s)\d\.\)?\Z")
# Those that sentencex lacks for English, and then those of Spanish, French, German and Portuguese.
# In capitals, as "CA." or "STD.", they are something else.
_ABBREVIATION = re.compile(
    r"(?:\A|[\s(¿¡])(?:ee|(?-i:(?![A-Z]{2}))(?:approx|incl|excl"
    r"|aprox|p\. ?ej|ej|sra|srta|dra|uds?|págs?|núm|avda|dpto|máx|mín|admón"
    r"|p\. ?ex|c\.-à-d|env|mme|mlle|éd|tél"
    r"|z\. ?b|d\. ?h|u\. ?a|u\. ?u|i\. ?d\. ?r|bzw|ggf|evtl|inkl|exkl|zzgl|vgl|bspw|sog|ca|nr"
    r"|mio|mrd|tsd|mtl|jährl|bzgl|profa|exmo|exma|séc))\.\Z",
    re.I,
)
# At the bar: the first half of "p. ej." or "z. B.", and a German date or rank, as "am 3. März".
_RUNS_ON = re.compile(
    r"(?:\A|[\s(])(?:(?:[pzdui]\.|i\. ?d\.)\|\s?(?:ej|ex|[bBhaUdR])\."
    r"|(?i:am|im|zum|zur|vom|ab|bis|de[mnrs]|die|das|jeden) \d{1,2}\.\|\s"
    r"(?:(?:Januar|Februar|März|April|Mai|Juni|Juli|August|September|Oktober|November|Dezember"
    r"|Mal|Tag|Stock)\b|Jahr|Monat|Woche|Quartal|Klasse))"
)
_CLOSES_QUOTATION = re.compile(r"[^“「（《]*[”」）》]")
_DOTTED_ENDING = re.compile(r"(?<=\w)\.[A-Za-z]\w{1,30}", re.ASCII)
_MOST_ENDINGS = 20


def first_sentence(line: str, *, complete: bool) -> tuple[int, bool]:
    """How far the first sentence of a line is known to reach, and whether it ends there."""
    marker = LIST_MARKER.match(line)
    start = marker.end() if marker else 0
    for stop in _CANDIDATE.finditer(line, start):
        end = _without_next_opener(line, stop)
        if not complete and len(line) < end + LOOKAHEAD:
            return end, False
        if _INLINE_MARKER.search(line, 0, end):
            continue
        if _is_boundary(line[start:end], line[end : end + LOOKAHEAD]):
            return end, True
    return len(line), complete


def split_sentences(text: str) -> list[str]:
    """Every sentence of a finished text. A line break always ends one."""
    sentences = []
    for line in text.split("\n"):
        while line := line.strip():
            end, _ = first_sentence(line, complete=True)
            sentences.append(line[:end])
            line = line[end:]
    return sentences


def has_words(text: str) -> bool:
    return _WORD.search(text) is not None


def _without_next_opener(line: str, stop: re.Match[str]) -> int:
    """In unspaced text, the stars after a stop may open the next sentence's emphasis."""
    end = stop.end()
    if line[end : end + 1].strip() and line[:end].endswith("**") and line[:end].count("**") % 2:
        return end - 2
    return end


def _is_boundary(before: str, after: str) -> bool:
    inside_code = before.count("`") % 2 and "`" in after
    if (
        inside_code
        or _ABBREVIATION.search(before[-16:])
        or _RUNS_ON.search(f"{before[-12:].replace('|', ' ')}|{after.replace('|', ' ')}")
        or not has_words(before)
        or not has_words(after)
    ):
        return False
    before, after = _EMPHASIS.sub("", before), _EMPHASIS.sub("", after)
    # sentencex runs on past a wide stop before a digit, and past "(An aside.) Next".
    if before[-1] in WIDE_STOPS or (before[-1] in STOPS and after[0].isalpha()):
        return not _CLOSES_QUOTATION.match(after)
    if before[-1] not in STOPS and not after.lstrip()[:1].islower():
        return True
    reach = 0
    for sentence in sentencex.segment("en", before + after):
        if reach + len(sentence.rstrip()) == len(before):
            return True
        reach += len(sentence)
    return False


def dotted_endings(text: str) -> list[str]:
    """Stops inside a name, with what follows them: ".js" for "Node.js"."""
    return [*dict.fromkeys(_DOTTED_ENDING.findall(text))][:_MOST_ENDINGS]
