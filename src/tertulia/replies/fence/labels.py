"""Speaker labels: the speaker's own is stripped, and anyone else's ends the bubble."""

from collections import deque
from collections.abc import Iterable
from functools import lru_cache

import regex

from tertulia.text.names import TITLES, fold, short_forms, without_accents
from tertulia.text.sentences import CLOSERS, STOPS, WIDE_STOPS

_OWN_ROLES = ("assistant", "ai", "助手")
_OTHER_ROLES = ("user", "human")

_AFTER_SENTENCE = regex.compile(
    rf"(?:(?<!\b(?:{TITLES}|vs))[{STOPS}][{CLOSERS}]*\s+|[{STOPS}]|[{WIDE_STOPS}][{CLOSERS}]+)\Z",
    regex.I,
)
_CODE_FENCE = regex.compile(r"\s*(?:```|~~~)[^`]*")
_BULLET = r"[ >#*_+•-]{0,8}(?:\d{1,2}[.)、] ?)?"
_OPEN = r"(?:\p{So}[\p{So}\p{Mn}\p{Sk}]{0,5} ?)?[*_\[【<(\"“]{0,3}"
_MANNER = r"\([^()\n]{1,160}\)|\[[^\]\n]{1,40}\]|\*[^*\n]{1,40}\*"
_SAYS = r"says|replies|(?:\p{Han}{1,2}[着地])?[说道]"
_COLON = rf"[*_\]】>)]{{0,3}} ?(?:{_MANNER})?[*_]{{0,3}} ?(?:{_SAYS})?:"
_EMPHASIS = regex.compile(r"(?<![*_\w])[*_]+(?=\w|\[)|(?<=[\w)\]])[*_]+(?!\w)")
_TAIL_KEPT = 24


class LabelFilter:
    """Holds the start of each line and sentence until it cannot be a label."""

    def __init__(self, speaker: str, personas: tuple[str, ...], people: tuple[str, ...]) -> None:
        self._labels = _patterns(speaker, personas, people)
        self.ended = False
        self._held = ""
        self._line = ""
        self._in_code = False
        self._has_spoken = False
        # A reply may open with someone else's lines and come to its own after them.
        self._skipping = False
        self._stray = ""
        self._capitalise = False

    def feed(self, text: str) -> str:
        passed = []
        waiting = deque(text)
        while waiting and not self.ended:
            character = waiting.popleft()
            if character in self._stray:
                continue
            self._stray = ""
            pattern = self._label_here()
            if not pattern and not self._held:
                passed.append(self._pass(character))
                continue
            self._held += character
            label = pattern and pattern.fullmatch(_plain(self._held), partial=True)
            opens = label and not label.partial and label.groupdict().get("opening")
            if not label or (opens and not character.isupper()):
                # Another label may start inside what was held, so only one character goes on.
                waiting.extendleft(reversed(self._held[1:]))
                passed.append(self._pass(self._held[0]))
                self._held = ""
            elif not label.partial:
                waiting.extendleft(character if opens else "")
                self._take(label)
        return "".join(passed)

    def flush(self) -> str:
        return "" if self.ended or self._skipping else self._held

    def _label_here(self) -> "regex.Pattern[str] | None":
        if self._in_code:
            return None if self._line else self._labels["code"]
        if not self._line:
            return self._labels["line"]
        if self._line[-1].isalnum():
            return None
        after_sentence = _AFTER_SENTENCE.search(self._line[-_TAIL_KEPT:])
        return self._labels["sentence"] if after_sentence else None

    def _take(self, label: "regex.Match[str]") -> None:
        if label["own"] is None:
            self.ended, self._skipping = self._has_spoken, True
        else:
            self._skipping = False
            self._capitalise = label[0].endswith(",")
            # In "**Anna:**" the label's emphasis closes after the colon.
            self._stray = " :：*_" if len(_EMPHASIS.findall(self._held)) % 2 else " :："
        self._held = ""

    def _pass(self, character: str) -> str:
        if character == "\n":
            self._in_code ^= bool(_CODE_FENCE.fullmatch(self._line))
            self._line = ""
        elif self._line or not character.isspace() or self._in_code:
            self._line += character
        if self._skipping:
            return ""
        self._has_spoken |= character.isalnum()
        if self._capitalise:
            self._capitalise = False
            return character.upper()
        return character


def _plain(text: str) -> str:
    return without_accents(fold(text))


@lru_cache(maxsize=64)
def _patterns(
    speaker: str, personas: tuple[str, ...], people: tuple[str, ...]
) -> "dict[str, regex.Pattern[str]]":
    others = (*personas, *people)

    def either(own: Iterable[str], other: Iterable[str]) -> str:
        return f"(?:(?P<own>{_any_of(own)})|{_any_of(set(other) - set(own))})"

    full = either([speaker], others)
    named = either([speaker, *_OWN_ROLES], [*others, *_OTHER_ROLES])
    # A part of a name may be a plain word, as in "- Tax: 20%", so it counts only at a line's start.
    short = either(short_forms(speaker), [form for name in others for form in short_forms(name)])
    # In a list, "- Mara: sales" gives a person a task, not a line.
    in_prose = (
        f"{_BULLET}{_OPEN}{either([speaker], personas)}{_COLON}|(?:[>#]+ )?{_OPEN}{named}{_COLON}"
    )
    line = (
        rf"{in_prose}| ?{_OPEN}{short}{_COLON}"
        rf"| ?(?:#{{1,6}} [*_]{{0,3}}|[*_]{{1,3}}){full}[*_ ]{{0,4}}\n"
        rf"| ?[\[<]{full}[\]>]\s| ?【{full}】"
        rf"| ?@?(?P<own>{_any_of([speaker])})(?::| [-–—] )"
        rf"| ?@(?P<own>{_any_of([speaker])})[ ,]"
        # A small model may go on to write the next seat's instructions.
        rf"| ?you are (?:{_any_of(personas)})\."
        # "The user: wants it fast" is prose, so this is a label only before a capital.
        r'| ?the (?:(?P<own>assistant)|user|human): ["“]?(?P<opening>\w)'
        # So are "You: 50%", and the words of a script, which come in quotes or after bold.
        r"| ?you: (?P<opening>\w)"
        # A person who gave no name is not to be called "User".
        r"| ?(?P<own>user),| ?@(?P<own>user)[ ,]"
        rf"| ?(?:speaking )?as (?:an? |the |your )?(?P<own>{_any_of([speaker])}),"
    )
    return {
        "line": regex.compile(line),
        "sentence": regex.compile(in_prose),
        # Code has keys such as "user:" of its own.
        "code": regex.compile(f"{either([], set(others) - {'User'})}:"),
    }


def _any_of(names: Iterable[str]) -> str:
    return "|".join(regex.escape(_plain(name)) for name in sorted(names)) or "(?!)"
