"""A task, and its exact check."""

import hashlib
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from tertulia.text.names import fold

Match = Literal["exact", "contains", "verbatim"]
Side = Literal["development", "hidden"]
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

    @property
    def key(self) -> str:
        return digest(self.question, self.setup)

    def accepts(self, reply: str) -> bool:
        if (given := answer_in(reply)) is None:
            return False
        if self.match == "verbatim":
            return given in self.answers
        if self.match == "exact":
            return any(_plain(given) == _plain(each) for each in self.answers)
        return any(_contains(fold(given), each) for each in self.answers)


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def answer_in(reply: str) -> str | None:
    """The last ANSWER line, without its Markdown."""
    if not (found := _ANSWER.findall(reply)):
        return None
    marked = _MARKED.fullmatch(answer := str(found[-1]))
    return (marked[2] or marked[3]).strip("` ") if marked else answer


def _contains(given: str, answer: str) -> bool:
    if isinstance(number := _plain(answer), Decimal):
        found = re.findall(rf"(?<![a-z0-9.]){_NUMBER.pattern}(?![a-z0-9])", given, re.ASCII)
        return number in map(_plain, found)
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(fold(answer))}(?![a-z0-9])", given))


def _plain(answer: str) -> str | Decimal:
    text = " ".join(fold(answer).split()).rstrip(".。").strip("\"'“”$ ")
    if _NUMBER.fullmatch(text) and not re.match(r"0\d", text):
        return Decimal(text.replace(",", ""))
    return re.sub(r" ?, ?", ",", text) or answer
