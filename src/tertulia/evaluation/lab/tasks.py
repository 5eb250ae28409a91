"""A task, and its exact check."""

import hashlib
import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from tertulia.text.names import fold

Match = Literal["exact", "contains", "verbatim", "pattern", "json", "rubric", "command"]
Side = Literal["development", "hidden"]
# Other names for a case's input.
INPUT_NAMES = ("question", "prompt", "task", "text")
_ANSWER = re.compile(r"^[ \t>#*_`]*answer[*_`]*[:：](?:\*\*|__)?\s{0,20}(.*\S)", re.I | re.M)
_MARKED = re.compile(r"(\*{1,2}|`)(.+?)\1\.?|([^*]+)\*\*\.?")
_NUMBER = re.compile(r"[-+]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?", re.ASCII)


@dataclass(frozen=True)
class Task:
    family: str
    question: str
    # Any one of them is right.
    answers: tuple[str, ...]
    match: Match = "exact"
    # What the agent is told first, each in a conversation of its own.
    setup: tuple[str, ...] = ()
    rubric: str = ""
    # A case's other columns, by name.
    columns: tuple[tuple[str, str], ...] = field(default=(), compare=False)

    @property
    def key(self) -> str:
        return digest(self.question, self.setup)

    @property
    def expected(self) -> str:
        return self.answers[0] if self.answers else ""

    @property
    def is_short(self) -> bool:
        """Whether it is checked against an answer of one line."""
        is_literal = self.match in ("exact", "contains", "verbatim")
        return is_literal and not any("\n" in each for each in self.answers)

    def accepts(self, reply: str) -> bool:
        return (given := answer_in(reply)) is not None and self.matches(given)

    def matches(self, given: str) -> bool:
        if self.match == "verbatim":
            return given in self.answers
        if self.match == "exact":
            return any(plain(given) == plain(each) for each in self.answers)
        return any(contains(fold(given), each) for each in self.answers)


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def answer_in(reply: str) -> str | None:
    """The last ANSWER line, without its Markdown."""
    return unmarked(found[-1]) if (found := _ANSWER.findall(reply)) else None


def unmarked(answer: str) -> str:
    marked = _MARKED.fullmatch(answer)
    return (marked[2] or marked[3]).strip("` ") if marked else answer


def contains(given: str, answer: str) -> bool:
    if isinstance(number := plain(answer), Decimal):
        found = re.findall(rf"(?<![a-z0-9.]){_NUMBER.pattern}(?![a-z0-9])", given, re.ASCII)
        return number in map(plain, found)
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(fold(answer))}(?![a-z0-9])", given))


def plain(answer: str) -> str | Decimal:
    text = " ".join(fold(answer).split()).rstrip(".。").strip("\"'“”$ ")
    if _NUMBER.fullmatch(text) and not re.match(r"0\d", text):
        return Decimal(text.replace(",", ""))
    return re.sub(r" ?, ?", ",", text) or answer
