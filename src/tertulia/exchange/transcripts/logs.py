"""AutoGen's two console logs."""

import re
from collections.abc import Iterator

from tertulia.exchange.transcripts.message import Message, role_called

_BANNER = re.compile(r"^-{10} (?:(\w+) \((.+)\)|(.+?)) -{10} *$", re.M)
_TOOL_CALL = re.compile(r"\[Function(?:Call|ExecutionResult)\(")
_USAGE = re.compile(r"^\[Prompt tokens: \d+, Completion tokens: \d+\] *$", re.M)
_HANDOVER = re.compile(r"^(\S[^\n]{0,79}?) \(to [^\n()]{1,80}\): *$", re.M)
_RULE = re.compile(r"^-{80} *$", re.M)
_TOOL_TALK = re.compile(r"^\*{5} (?:Suggested|Response from calling) .*", re.M | re.S)


def console_messages(text: str) -> list[Message]:
    """The messages of an AutoGen console log. The list is empty for any other text."""
    return [message for message in (*_banners(text), *_handovers(text)) if message.text]


def _banners(text: str) -> Iterator[Message]:
    before, *parts = _BANNER.split(text)
    # Banners in the midst of other talk are part of a message, such as forwarded e-mails.
    if before.strip() and (len(parts) == 4 or not (any(parts[::4]) or "user" in parts[2::4])):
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
