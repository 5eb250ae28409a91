"""Transcripts in text: AutoGen's two console logs, and plain `Name: text`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import regex

from tertulia.exchange.transcripts.message import Message, is_machinery, role_called

_BANNER = re.compile(r"^-{10} (?:(\w+) \((.+)\)|(.+?)) -{10} *$", re.M)
_TOOL_CALL = re.compile(r"\[Function(?:Call|ExecutionResult)\(")
_USAGE = re.compile(r"^\[Prompt tokens: \d+, Completion tokens: \d+\] *$", re.M)
_HANDOVER = re.compile(r"^(\S[^\n]{0,79}?) \(to [^\n()]{1,80}\): *$", re.M)
_RULE = re.compile(r"^-{80} *$", re.M)
_TOOL_TALK = re.compile(r"^\*{5} (?:Suggested|Response from calling) .*", re.M | re.S)
_TIME = r"(?:[\[(][\d:./, -]{4,25}(?: ?[APap][Mm])?[\])] ?)?"
# This library counts combining marks as part of a word.
_LABEL = regex.compile(
    rf"{_TIME}(\*\*)?([^\W\d_][\w.'’\p{{Zs}}-]{{0,39}}?) ?(?:\([^\W\d][^()]{{0,30}}\))? ?{_TIME}"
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
    """The messages of an AutoGen console log. The list is empty for any other text."""
    return [message for message in (*_banners(text), *_handovers(text)) if message.text]


def _banners(text: str) -> Iterator[Message]:
    before, *parts = _BANNER.split(text)
    # One banner in the midst of other talk is part of a message, such as a forwarded e-mail.
    if len(parts) == 4 and before.strip():
        return
    for at in range(0, len(parts), 4):
        kind, source, name, body = parts[at : at + 4]
        author, body = source or name, _USAGE.sub("", body).strip()
        is_statistics = name == "Summary" and body.startswith("Number of messages")
        if not ((kind or "").endswith("Event") or is_statistics or _TOOL_CALL.match(body)):
            yield Message.of(author, role_called(author), body)


def _handovers(text: str) -> Iterator[Message]:
    _, *parts = _HANDOVER.split(text) if _RULE.search(text) else [""]
    for author, rest in zip(parts[::2], parts[1::2], strict=True):
        # The last rule ends the message, and the tool's own remarks follow it.
        body = "---".join(_RULE.split(rest)[:-1] or [rest])
        yield Message.of(author, role_called(author), _TOOL_TALK.sub("", body))


def labelled_messages(text: str) -> list[Message]:
    """Parses `Name: text` lines. A line with no label continues the message before."""
    lines, labels, is_code = text.split("\n"), {}, False
    for number, line in enumerate(lines):
        is_code ^= line.startswith("```") and line.count("```") == 1
        if not is_code and (found := _LABEL.match(line)):
            labels[number] = found
    speakers = _speakers([found[2] for found in labels.values()])
    # Where speakers have words after their names, a label alone on its line is a heading.
    with_words = {found[2] for number, found in labels.items() if lines[number][found.end() :]}
    if len(speakers & with_words) > 1:
        speakers &= with_words
    said: list[tuple[str, list[str]]] = []
    for number, line in enumerate(lines):
        if (found := labels.get(number)) and found[2] in speakers:
            said.append((found[2], [line[found.end() :]]))
        elif said:
            said[-1][1].append(line)
    messages = [Message.of(name, role_called(name), "\n".join(body)) for name, body in said]
    return [message for message in messages if message.text and not is_machinery(message.author)]


def _speakers(labels: Sequence[str]) -> set[str]:
    """The labels that are names. Capitals tell them from phrases like "Here is the plan"."""
    return {
        label
        for label, count in Counter(labels).items()
        if len(words := label.split()) <= _WORDS_OF_A_NAME and not _HEADINGS.fullmatch(label)
        if len(words) == 1 or not words[-1][0].islower() or (count > 2 and len(words) == 2)
    }
