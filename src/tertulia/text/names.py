"""Finding who is spoken to, among names with spaces, accents, no spaces or everyday meanings."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache

from tertulia.text.length import UNSPACED

TITLES = "dr|mr|mrs|ms|mx|prof|sir|the"

_TITLE = re.compile(rf"^(?:{TITLES})\.? ", re.I)
_NOT_SPEECH = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*`|^>[^\n]*"
    r"|(?:https?://|www\.)[!-~]+|(?<=[a-z0-9._+-])@[a-z0-9-]+\.[a-z][a-z.]+",
    re.S | re.M,
)
_SPACED_LETTER = rf"[^\W_{UNSPACED}]"
_AT = r"(?<![a-z0-9_])@"
# Each name is swapped for one of these, so that the patterns are compiled once for all rooms.
_OWN, _ALIAS = "\ue000", "\ue001"
_NAME = f"[{_OWN}{_ALIAS}]"
_MENTION = re.compile(rf"{_AT}{_NAME}(?:@{_NAME}|(?:,| and| &) {_NAME}(?=[,?:]|$))*")
_GREETING = r"(?:(?:hey|hi|hello|ok|okay|so|and|but|now|well|thanks|thank you|sorry|那)[, ]*){0,2}"
_CLAUSE = rf"(?:^|(?<=[.!?。\n])) ?{_GREETING}"
_ASKING = r"(?:what|how|why|who|when|where|which|do|did|are|can|could|would|any)\b"
_SPEECH = (
    rf"(?:{_ASKING}|(?:you|your|i|we|is|should|will|yes|no|thoughts|please|tell)\b"
    rf"|[你您我]|{_OWN} [a-z])"
)
# As in "Ann, my landlord, wants out".
_APPOSITION = r" (?:my|our|the|who) [\w -]{1,30}, (?:is|has|was|[a-z]+s|[a-z]+ed|said)\b"
_TO_THE_ROOM = re.compile(
    r"\b(?:rest of you|others|you all|all of you|(?:any|every)(?:one|body))\b|大家|其他人|你们"
)

# Each form holds one or more names at NAMES. These are safe even for an alias such as "sales".
_CLEAR_CALLS = (
    rf"{_CLAUSE}NAMES ?[,:] ?{_SPEECH}",
    rf"^{_GREETING}NAMES ?[?!]*$",
    r"\b(?:do you think|your (?:view|take|call)|about you|and you|thoughts), NAMES ?(?:[?!.]|$)",
    rf"{_CLAUSE}(?:我想)?(?:请问|请教|问问|问一下|有请)NAMES",
    rf"(?:{_CLAUSE}|,)NAMES ?(?:你|您|怎么看|觉得呢|有什么看法|来说)",
)
# These need a persona's own name.
_CALLS = (
    # "Money, time and focus are short" is a list.
    rf"{_CLAUSE}NAMES ?,(?! [a-z]+,? (?:and|or) [a-z]+ (?:are|were|all|have)\b|{_APPOSITION})",
    r"^NAMES(?: ?:| [-–—] )(?![^\n]*\n[^\n:]{1,30}:)",
    rf"{_CLAUSE}NAMES {_ASKING}[^.!?\n]{{0,40}}\byour?\b",
    rf"{_CLAUSE}(?!who |[^,]{{0,200}}\b(?:my|our) \w+,)[^.!?。\n,:]{{1,200}}, ?NAMES ?"
    r"(?:[?!.。]|$)",
    r"\b(?:about you|and you|do you think) NAMES ?(?:\?|$)",
    r"\bwhat (?:does|do|would) NAMES (?:think|say|make of)\b",
    rf"(?:{_CLAUSE}|,)NAMES呢",
    rf"{_CLAUSE}NAMES (?:go (?:on|deeper)|tell me|give me|explain|please)\b",
    rf"{_CLAUSE}(?:(?:i'd like|i want) to|let's|can (?:i|we)) hear from NAMES",
    rf"{_CLAUSE}(?:can|could) NAMES (?:explain|tell|say|answer|weigh in)\b",
    rf"{_CLAUSE}(?:请|想听听?)NAMES(?:[说讲谈]|的[看想意])",
)


def fold(text: str) -> str:
    """The form in which names are compared."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return re.sub(r"[^\S\n]+", " ", text)


def without_accents(text: str) -> str:
    decomposed = unicodedata.normalize("NFD", text)
    return re.sub("[\u0300-\u036f\u200b-\u200f\u2060]", "", decomposed)


def short_forms(name: str) -> list[str]:
    """What people call someone with a longer name: "Lee" and "Ann" for "Dr. Ann Lee"."""
    bare = _TITLE.sub("", name)
    parts = [part for part in bare.split() if len(part) > 2 and part[0].isalpha()]
    return [form for form in dict.fromkeys([bare, *parts[:1], *parts[-1:]]) if form != name]


class Roster:
    """Maps what people type to ids. Each id's first name is its own; the rest are aliases."""

    def __init__(self, names: Mapping[str, Iterable[str]]) -> None:
        known = {key: [fold(name) for name in handles] for key, handles in names.items()}
        exact = {name: key for key, handles in known.items() for name in handles}
        guesses: dict[str, set[str]] = {}
        for name, key in exact.items():
            for form in (*_spellings(name), *short_forms(name)):
                guesses.setdefault(form, set()).add(key)
        self._ids = {form: keys.pop() for form, keys in guesses.items() if len(keys) == 1} | exact
        self._own = {form for own, *_ in known.values() for form in _spellings(own)}

    def find(self, name: str) -> str | None:
        return self._ids.get(fold(name).strip().removeprefix("@"))

    def addressed(self, text: str) -> list[str]:
        """Ids in the order spoken to. An @ beats a call by name. Talk about someone is no call."""
        speech = _speech(text)
        present = {form for form in self._ids if form in speech}
        if not present:
            return []
        ids: dict[int, str] = {}
        shift = 0

        def mark(found: re.Match[str]) -> str:
            nonlocal shift
            ids[found.start() - shift] = self._ids[found[0]]
            shift += len(found[0]) - 1
            return _OWN if found[0] in self._own else _ALIAS

        marked = re.sub(any_name(present), mark, speech)
        spans = [found.span() for found in _MENTION.finditer(marked)] or _calls(marked)
        return list(dict.fromkeys(ids[at] for span in spans for at in range(*span) if at in ids))

    def named_after(self, lead_in: str, text: str) -> list[str]:
        if not re.search(lead_in, fold(text[:400])):
            return []
        found = re.findall(rf"(?:{lead_in}),? ?@?({any_name(self._ids)})(?!')", _speech(text[:400]))
        return [self._ids[form] for form in found if form in self._own]

    def strangers(self, text: str) -> list[str]:
        """The @ mentions that match nobody."""
        if "@" not in (speech := _speech(text)):
            return []
        pattern = rf"(?<!\S)@(?!{any_name(self._ids)})([^\W\d][\w'-]{{0,30}})(?!\w|[/.(]\w)"
        return list(dict.fromkeys(re.findall(pattern, speech)))


def _calls(marked: str) -> list[tuple[int, int]]:
    found = [call for pattern in _call_patterns() for call in pattern.finditer(marked)]
    found.sort(key=lambda call: call.start("names"))
    # "Thanks, Ann. What do the others think?" has moved on from Ann.
    return [
        call.span("names")
        for call in found
        if not (
            call[0].startswith(("thank", "谢")) and call.start("names") < found[-1].start("names")
        )
        and not _TO_THE_ROOM.search(re.sub(r"^[^.!?。]*", "", marked[call.end("names") :][:400]))
    ]


@cache
def _call_patterns() -> list[re.Pattern[str]]:
    joint = "(?:, and |, ?| and | & |、|和)"
    return [
        re.compile(form.replace("NAMES", f"(?P<names>{name}(?:{joint}{name}){{0,31}})"))
        for forms, name in ((_CLEAR_CALLS, _NAME), (_CALLS, _OWN))
        for form in forms
    ]


def _spellings(name: str) -> tuple[str, ...]:
    plain = unicodedata.normalize("NFC", without_accents(name))
    return name, plain, name.replace(".", "") or name, name.replace(" ", ""), name.replace(" ", "_")


def _speech(text: str) -> str:
    return _NOT_SPEECH.sub(" ", fold(text)).strip()


def any_name(names: Iterable[str]) -> str:
    """A pattern. Longest first, and as whole words unless the script has no such thing."""
    patterns = [
        (f"(?<!{_SPACED_LETTER})" if _needs_boundary(name[0]) else "")
        + re.escape(name).replace("'", "['’]")
        + (f"(?!{_SPACED_LETTER})" if _needs_boundary(name[-1]) else "")
        for name in sorted(names, key=lambda name: (-len(name), name))
    ]
    return f"(?:{'|'.join(patterns) or '(?!)'})"


def _needs_boundary(character: str) -> bool:
    # Korean is spaced, but joins particles to a name.
    return bool(re.match(_SPACED_LETTER, character)) and not "가" <= character <= "힣"
