"""From a file's text to its messages."""

import json
import re
from collections.abc import Iterator

from tertulia.errors import InputError
from tertulia.exchange.tables import has_columns, read_table
from tertulia.exchange.transcripts.logs import console_messages, labelled_messages
from tertulia.exchange.transcripts.message import Message, role_called
from tertulia.exchange.transcripts.records import AUTHOR_FIELDS, TEXT_FIELDS, messages_in
from tertulia.text.encoding import printable

_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{\[\]"])')
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_COLUMNS = dict.fromkeys((*AUTHOR_FIELDS, "who", "user", "character"), "author")
_COLUMNS |= dict.fromkeys((*TEXT_FIELDS, "body", "line", "dialogue"), "text")
_LINES_OF_A_TITLE = 10


def read_transcript(text: str, source: str) -> list[Message]:
    if not text.strip():
        raise InputError(f"{source} is empty. Give a transcript with at least one message.")
    if (start := _start_of_json(text)) is not None:
        messages = [each for value in _values(text, start, source) for each in messages_in(*value)]
    else:
        plain = printable(text)
        messages = console_messages(plain) or _rows(plain, source) or labelled_messages(plain)
    if not messages:
        raise InputError(
            f"No messages were found in {source}. It should be JSON or JSON Lines, a table with "
            "the columns author and text, a console log, or lines such as “Ann: Hello”."
        )
    return messages


def _start_of_json(text: str) -> int | None:
    """A title may stand before it, but a message that quotes JSON is not a title."""
    at = 0
    for line in text.split("\n", _LINES_OF_A_TITLE)[:_LINES_OF_A_TITLE]:
        if _JSON.match(text, at):
            return at
        if re.search(r"[:：,;\t]|-{10}", line):
            break
        at += len(line) + 1
    return None


def _values(text: str, at: int, source: str) -> Iterator[tuple[object, str]]:
    decoder, line, counted = json.JSONDecoder(strict=False), 1, 0
    while (gap := _BETWEEN_VALUES.match(text, at)) and gap.end() < len(text):
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        try:
            value, at = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            is_one_a_line = line > 1 or not isinstance(error, json.JSONDecodeError)
            where = line if is_one_a_line else getattr(error, "lineno", line)
            raise InputError(
                f"{source}, line {where}: this is not valid JSON. Mend it, or export it again."
            ) from None
        is_whole_file = line == 1 and text.find("\n", counted, at) >= 0
        yield value, source if is_whole_file else f"{source}, line {line}"


def _rows(text: str, source: str) -> list[Message]:
    required = next(
        (
            each
            for each in (("author", "text"), ("role", "text"))
            if has_columns(text, each, _COLUMNS)
        ),
        None,
    )
    messages = []
    for row in read_table(text, source, required, _COLUMNS) if required else ():
        author, role = row.cells.get("author", ""), row.cells.get("role", "")
        if not row.cells["text"] or role.casefold() == "system":
            continue
        if not author and not role:
            raise InputError(f"{source}, row {row.number}: it has no author. Fill it in.")
        messages.append(Message.of(author, role_called(role or author), row.cells["text"]))
    return messages
