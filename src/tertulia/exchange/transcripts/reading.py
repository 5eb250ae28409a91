"""Reads a transcript's messages from text in any supported format."""

from tertulia.errors import InputError
from tertulia.exchange.json_files import json_values
from tertulia.exchange.transcripts.logs import console_messages, labelled_messages
from tertulia.exchange.transcripts.message import Message, is_machinery, role_called
from tertulia.exchange.transcripts.records import AUTHOR_FIELDS, TEXT_FIELDS, messages_in
from tertulia.material.tables import has_columns, read_table
from tertulia.text.printable import printable

_COLUMNS = dict.fromkeys((*AUTHOR_FIELDS, "who", "user", "character"), "author")
_COLUMNS |= dict.fromkeys((*TEXT_FIELDS, "body", "line", "dialogue"), "text")


def read_transcript(text: str, source: str) -> list[Message]:
    if not text.strip():
        raise InputError(f"{source} is empty. Give a transcript with at least one message.")
    if (values := json_values(text, source)) is not None:
        messages = [each for value in values for each in messages_in(*value)]
    else:
        plain = printable(text)
        messages = console_messages(plain) or _rows(plain, source) or labelled_messages(plain)
    if not messages and (values := json_values(text, source, past_any_title=True)):
        messages = [each for value in values for each in messages_in(*value)]
    if not messages:
        raise InputError(
            f"No messages were found in {source}. It should be JSON or JSON Lines, a table with "
            "the columns author and text, a console log, or lines such as “Ann: Hello”. Of "
            "Tertulia's own exports, an archive and JSON Lines come back; Markdown and HTML do not."
        )
    return messages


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
        if not row.cells["text"] or is_machinery(role or author):
            continue
        if not author and not role:
            raise InputError(f"{source}, row {row.number}: it has no author. Fill it in.")
        messages.append(Message.of(author, role_called(role or author), row.cells["text"]))
    return messages
