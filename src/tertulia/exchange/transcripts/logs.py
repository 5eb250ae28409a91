"""Transcripts in text: AutoGen's two console logs, and plain `Name: text`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tertulia.exchange.transcripts.message import Message, role_called

_BANNER = re.compile(r"^-{10} (?:(\w+) \((.+)\)|(.+?)) -{10} *$", re.M)
_TOOL_CALL = re.compile(r"\[Function(?:Call|ExecutionResult)\(")
_USAGE = re.compile(r"^\[Prompt tokens: \d+, Completion tokens: \d+\] *$", re.M)
_HANDOVER = re.compile(r"^(\S[^\n]{0,79}?) \(to [^\n()]{1,80}\): *$", re.M)
_RULE = re.compile(r"^-{80} *$", re.M)
_TOOL_TALK = re.compile(r"^\*{5} (?:Suggested|Response from calling) .*", re.M | re.S)
_TIME = r"(?:[\[(][\d:./, -]{4,25}(?: ?[APap][Mm])?[\])] ?)?"
_LABEL = re.compile(
    rf"{_TIME}(\*\*)?([^\W\d_][\w.'’ -]{{0,39}}?) ?{_TIME}"
    r"(?:\*\*)?(?::(?:\*\*)?(?:\s+|$)|：(?:\*\*)?)"
)
_WORDS_OF_A_NAME = 4
# Headings inside a message, which only look like speakers.
_HEADINGS = re.compile(
    r"(?:note|notes|example|warning|summary|conclusion|pros?|cons?|title|date|ps|p\.s\.|tl;dr"
    r"|(?:step|option|phase|part) \w+|first|second|third|finally|however|update|edit|source)",
    re.I,
)


def console_messages(text: str) -> list[Message]:
    """None, unless it is a console log."""
    return [message for message in (*_banners(text), *_handovers(text)) if message.text]


def _banners(text: str) -> Iterator[Message]:
    _, *parts = _BANNER.split(text)
    for at in range(0, len(parts), 4):
        kind, source, name, body = parts[at : at + 4]
        author, body = source or name, _USAGE.sub("", body).strip()
        is_statistics = name == "Summary" and body.startswith("Number of messages")
        if not ((kind or "").endswith("Event") or is_statistics or _TOOL_CALL.match(body)):
            yield Message.of(author, role_called(author), body)


def _handovers(text: str) -> Iterator[Message]:
    for block in _RULE.split(text) if _RULE.search(text) else ():
        if found := _HANDOVER.search(block):
            body = _TOOL_TALK.sub("", block[found.end() :])
            yield Message.of(found[1], role_called(found[1]), body)


def labelled_messages(text: str, names: Sequence[str] = ()) -> list[Message]:
    """A line with no label goes on the message before. With `names`, only those are labels."""
    lines, labels, is_code = text.split("\n"), {}, False
    for number, line in enumerate(lines):
        is_code ^= line.startswith("```")
        if not is_code and (found := _LABEL.match(line)):
            labels[number] = found
    speakers = set(names) or _speakers([found[2] for found in labels.values()])
    said: list[tuple[str, list[str]]] = []
    for number, line in enumerate(lines):
        if (found := labels.get(number)) and found[2] in speakers:
            said.append((found[2], [line[found.end() :]]))
        elif said:
            said[-1][1].append(line)
    messages = [Message.of(name, role_called(name), "\n".join(body)) for name, body in said]
    return [message for message in messages if message.text]


def _speakers(labels: Sequence[str]) -> set[str]:
    """A phrase before a colon, such as "Here is the plan", is told from a name by its capitals."""
    return {
        label
        for label, count in Counter(labels).items()
        if len(words := label.split()) <= _WORDS_OF_A_NAME and not _HEADINGS.fullmatch(label)
        if len(words) == 1 or not words[-1][0].islower() or (count > 2 and len(words) == 2)
    }
