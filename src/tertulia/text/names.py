"""Finding who is spoken to, among names with spaces, accents, no spaces or everyday meanings."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from tertulia.text.length import UNSPACED

TITLES = "dr|mr|mrs|ms|mx|prof|sir|the"

_TITLE = re.compile(rf"^(?:{TITLES})\.? ", re.I)
_NOT_SPEECH = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*`|(?:https?://|www\.)[!-~]+|(?<=[a-z0-9._+-])@[a-z0-9-]+\.[a-z.]+",
    re.S,
)
_SPACED_LETTER = rf"[^\W{UNSPACED}]"
_AT = r"(?<![a-z0-9_])@"
_GREETING = r"(?:(?:hey|hi|hello|ok|okay|so|and|but|now|well|thanks|thank you|sorry)[, ]+){0,2}"
_CLAUSE_START = r"(?:^|(?<=[.!?。\n])) ?"
_STARTS_SPEECH = (
    r"(?:what|how|why|who|when|where|which|you|your|i|we|do|is|are|can|yes|no|true|right|please)\b"
)
# "Money, time and focus are short" opens with a list, not with a call to someone named Money.
_NOT_A_LIST = rf"(?! (?!{_STARTS_SPEECH})[a-z]+(?:,| and | or ))"

# Each form holds one or more names at NAMES.
_VOCATIVES = (
    rf"{_CLAUSE_START}{_GREETING}NAMES ?,{_NOT_A_LIST}",
    rf"^{_GREETING}NAMES ?[?!]*$",
    r"(?:\b(?:your?|thanks|thoughts|right)\b|你|您)[^.!?。\n,]{0,80}, ?NAMES ?(?:[?!.。]|$)",
    r"\bwhat (?:does|do|would) NAMES (?:think|say|make of)\b",
    r"(?:请问|请教|问问|问一下|有请)NAMES",
    rf"(?:{_CLAUSE_START}|,)那?NAMES ?(?:你|您|呢|怎么看|觉得呢|有什么看法|来说)",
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
        self._exact = {fold(name): key for key, known in names.items() for name in known}
        guesses: dict[str, set[str]] = {}
        for name, key in self._exact.items():
            plain = unicodedata.normalize("NFC", without_accents(name))
            for form in (plain, name.replace(" ", ""), name.replace(" ", "_"), *short_forms(name)):
                guesses.setdefault(form, set()).add(key)
        unique = {form: keys.pop() for form, keys in guesses.items() if len(keys) == 1}
        self._ids = unique | self._exact

    def find(self, name: str) -> str | None:
        return self._ids.get(fold(name).strip().removeprefix("@"))

    def addressed(self, text: str) -> list[str]:
        """Ids in the order spoken to. An @ beats a call by name. Talk about someone is no call."""
        speech = _speech(text)
        present = [form for form in self._ids if form in speech]
        if not present:
            return []
        name = _any_of(present)
        found = re.findall(f"{_AT}({name})", speech)
        if not found:
            names = rf"(?P<names>{name}(?:(?:, and |, ?| and | & |、|和){name}){{0,31}})"
            calls = [
                call
                for form in _VOCATIVES
                for call in re.finditer(form.replace("NAMES", names), speech)
            ]
            calls.sort(key=lambda call: call.start("names"))
            found = [form for call in calls for form in re.findall(name, call["names"])]
        return list(dict.fromkeys(self._ids[form] for form in found))

    def strangers(self, text: str) -> list[str]:
        """The @ mentions that match nobody."""
        pattern = rf"(?<!\S)@(?!{_any_of(self._ids)})([^\W\d][\w'-]{{0,30}})(?!\w|[/.(]\w)"
        return list(dict.fromkeys(re.findall(pattern, _speech(text))))


def _speech(text: str) -> str:
    return _NOT_SPEECH.sub(" ", fold(text)).strip()


def _any_of(forms: Iterable[str]) -> str:
    """Longest first, and ending at a word's end unless the script has no such thing."""
    patterns = [
        re.escape(form) + (f"(?!{_SPACED_LETTER})" if _needs_boundary(form[-1]) else "")
        for form in sorted(forms, key=len, reverse=True)
    ]
    return f"(?:{'|'.join(patterns)})"


def _needs_boundary(character: str) -> bool:
    # Korean is spaced, but joins particles to a name.
    return bool(re.match(_SPACED_LETTER, character)) and not "가" <= character <= "힣"
