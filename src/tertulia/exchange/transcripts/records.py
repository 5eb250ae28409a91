"""Transcripts in JSON: ours, OpenAI's, SillyTavern's, AutoGen's and llm-council's."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from tertulia.errors import InputError
from tertulia.exchange.transcripts.message import Message, Role, is_machinery, role_called

AUTHOR_FIELDS = ("author", "name", "speaker", "source", "sender", "from", "agent")
TEXT_FIELDS = ("text", "content", "mes", "message", "value", "utterance")
_LISTS = ("messages", "chat_history", "message_thread", "transcript", "conversations", "history")
_FAILURE = "Error: Unable to generate"
_DEEPEST = 8


def messages_in(value: object, place: str, depth: int = 0) -> Iterator[Message]:
    """Yields the messages in a JSON value. `place` names the value in an error."""
    if isinstance(value, list) and depth < _DEEPEST:
        # With one nameless assistant, a named user is a person, and not an agent of a group.
        records = [each for each in value if isinstance(each, dict)]
        is_chat = any(each.get("role") == "assistant" and not each.get("name") for each in records)
        for number, each in enumerate(value, 1):
            if is_chat and isinstance(each, dict) and each.get("role") == "user":
                each = each | {"is_user": True}
            yield from messages_in(each, f"{place}, message {number}", depth + 1)
        return
    if not isinstance(value, dict) or depth >= _DEEPEST:
        raise InputError(f'{place} is not a message. Write {{"author": …, "text": …}}.')
    fields = {key.strip().casefold(): each for key, each in value.items()}
    if isinstance(agents := fields.get("agent_states"), dict):
        yield from messages_in(_thread_of_the_manager(agents, place), place, depth + 1)
    elif held := [fields[key] for key in _LISTS if isinstance(fields.get(key), list)]:
        yield from messages_in(held[0], place, depth + 1)
    elif "stage1" in fields:
        yield from _council(fields)
    elif message := _message(fields, place):
        yield message


def _thread_of_the_manager(agents: Mapping[str, Any], place: str) -> object:
    """The team's one message thread. Each agent's own copy would only repeat it."""
    for state in agents.values():
        if isinstance(state, dict) and "message_thread" in state:
            return state["message_thread"]
    raise InputError(f"{place} is an AutoGen state with no message thread. Save the whole team.")


def _council(fields: Mapping[str, Any]) -> Iterator[Message]:
    for stage, key in (("stage1", "response"), ("stage2", "ranking"), ("stage3", "response")):
        given = fields.get(stage)
        for each in given if isinstance(given, list) else [given]:
            # A failed call is stored as an answer like any other.
            if isinstance(each, dict) and (
                each.get("model") == "error" or str(each.get(key)).startswith(_FAILURE)
            ):
                continue
            if isinstance(each, dict) and (text := _words(each.get(key))):
                yield Message.of(str(each.get("model") or ""), "persona", text)


def _message(fields: Mapping[str, Any], place: str) -> Message | None:
    kind, role = (str(fields.get(key) or "").strip() for key in ("type", "role"))
    is_header = "mes" not in fields and bool(fields.keys() & {"user_name", "chat_metadata"})
    is_event = kind.endswith(("Event", "ExecutionResultMessage", "SystemMessage"))
    # SillyTavern marks a hidden message as the system's.
    if (
        is_header
        or is_event
        or is_machinery(role or str(fields.get("from")))
        or fields.get("is_system")
    ):
        return None
    key = next((key for key in TEXT_FIELDS if key in fields), None)
    author = next((str(fields[k]) for k in AUTHOR_FIELDS if fields.get(k) not in (None, "")), "")
    if key is None and not fields.keys() & {"tool_calls", "function_call"}:
        raise InputError(f"{place} has no “text”. Give each message an author and a text.")
    if not (author or role or "is_user" in fields):
        raise InputError(f"{place} has no “author”. Give each message an author and a text.")
    text = _words(fields.get(key or ""))
    return Message.of(author, _role(fields, author, role, key), text) if text.strip() else None


def _role(fields: Mapping[str, Any], author: str, role: str, text_field: str | None) -> Role:
    if "is_user" in fields:
        return "human" if str(fields["is_user"]).lower() == "true" else "persona"
    # In an AutoGen group every other agent has the role "user", so there the name decides.
    is_in_a_group = author and text_field == "content" and role.casefold() == "user"
    if role and not is_in_a_group and "proxy" not in author.lower():
        return role_called(role)
    return "persona" if fields.keys() >= {"author", "text"} else role_called(author)


def _words(content: object) -> str:
    """The text of a message's content, without images and tool calls."""
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        return "\n".join(part for part in parts if isinstance(part, str))
    if isinstance(content, str) or content is None:
        return content or ""
    return json.dumps(content, ensure_ascii=False)
