"""ChatGPT's and Claude's data exports, which hold many conversations."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tertulia.errors import InputError
from tertulia.exchange.json_files import as_list, as_object
from tertulia.exchange.sheets import quoted
from tertulia.exchange.transcripts.message import Message, Transcript
from tertulia.text.names import fold

Record = dict[str, Any]

_LISTED = 30
# ChatGPT's citations, which only its own page can draw.
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201")
_NOT_KEPT = "Its pictures and files are not imported. Attach those that matter."


def conversations_in(values: Sequence[object]) -> list[Record]:
    records = (each for value in values for each in (value if isinstance(value, list) else [value]))
    return [
        each
        for each in map(as_object, records)
        if isinstance(each.get("mapping"), dict) or isinstance(each.get("chat_messages"), list)
    ]


def chosen_transcript(records: Sequence[Record], source: str, wanted: str | None) -> Transcript:
    """The conversation with this number, id or title, or with these words in its title."""
    every = dict(enumerate(records, 1))
    key = fold(wanted or "").strip()
    found = (
        [n for n, each in every.items() if key in (str(n), each.get("id"), each.get("uuid"))]
        or [n for n, each in every.items() if key and key == fold(_title(each))]
        or [n for n, each in every.items() if key in fold(_title(each))]
    )
    if len(found) == 1:
        return _transcript(every[found[0]])
    count = f"{len(found) or 'no'} conversation{'s' * bool(found)}"
    listed = [f"{n}. {quoted(_title(every[n]), 70)}" for n in (found or [*every])[:_LISTED]]
    more = len(found or every) - len(listed)
    raise InputError(
        f"{source} has {count}{f' with “{wanted}” in the title' * bool(key)}. Choose one with "
        "--conversation, by its number or by words of its title.\n"
        + "\n".join(listed + [f"… and {more:,} more"] * bool(more))
    )


def _title(record: Record) -> str:
    return str(record.get("title") or record.get("name") or "Untitled")


def _transcript(record: Record) -> Transcript:
    is_chatgpt = isinstance(record.get("mapping"), dict)
    said = [*(_chatgpt(record) if is_chatgpt else _claude(record))]
    name = "ChatGPT" if is_chatgpt else "Claude"
    messages = [
        Message.of("User", "human", text) if is_human else Message.of(name, "persona", text)
        for is_human, text, _ in said
        if text.strip()
    ]
    return Transcript(messages, _title(record), [_NOT_KEPT] * any(each[2] for each in said))


def _chatgpt(record: Record) -> Iterator[tuple[bool, str, bool]]:
    """Whether the person wrote each message, its text, and whether it had files."""
    for node in _branch(record["mapping"], record.get("current_node"), "parent"):
        message = as_object(node.get("message"))
        role, content = (
            as_object(message.get("author")).get("role"),
            as_object(message.get("content")),
        )
        about = as_object(message.get("metadata"))
        is_shown = not about.get("is_visually_hidden_from_conversation")
        if role in ("user", "assistant") and is_shown and message.get("recipient") in (None, "all"):
            parts = [as_object(each).get("text", each) for each in as_list(content.get("parts"))]
            parts += [content.get("text")] * (content.get("content_type") == "code")
            texts = [_CITATION.sub("", each) for each in parts if isinstance(each, str)]
            has_files = len(texts) < len(parts) or bool(about.get("attachments"))
            yield role == "user", "\n".join(texts), has_files


def _claude(record: Record) -> Iterator[tuple[bool, str, bool]]:
    messages = [*map(as_object, record["chat_messages"])]
    nodes = {str(each.get("uuid")): each for each in messages}
    if any(str(each.get("parent_message_uuid")) in nodes for each in messages if "uuid" in each):
        messages = _branch(nodes, record.get("current_leaf_message_uuid"), "parent_message_uuid")
    for message in messages:
        # The message's own text also holds the thinking, and stand-ins for tool calls.
        blocks = [*map(as_object, as_list(message.get("content")))]
        texts = [each.get("text") for each in blocks if each.get("type") == "text"]
        text = "\n\n".join(str(each) for each in texts or [message.get("text")] if each)
        has_files = bool(message.get("attachments") or message.get("files"))
        yield message.get("sender") == "human", text, has_files


def _branch(nodes: Mapping[str, Any], last: object, parent: str) -> list[Record]:
    """The messages that lead to the last one, without those that were edited or regenerated."""
    left = dict(nodes)
    at = last if str(last) in left else next(reversed(left), None)
    path = []
    while node := as_object(left.pop(str(at), None)):
        path.append(node)
        at = node.get(parent)
    return path[::-1]
