"""Reads a transcript's messages from text in any supported format."""

from collections import Counter
from dataclasses import dataclass, replace

from tertulia.errors import InputError
from tertulia.exchange.json_files import json_values
from tertulia.exchange.transcripts.histories import chosen_transcript, conversations_in
from tertulia.exchange.transcripts.labels import labelled_transcript
from tertulia.exchange.transcripts.logs import console_messages
from tertulia.exchange.transcripts.message import Message, Transcript, is_machinery, role_called
from tertulia.exchange.transcripts.records import AUTHOR_FIELDS, TEXT_FIELDS, messages_in
from tertulia.exchange.transcripts.whatsapp import whatsapp_transcript
from tertulia.material.tables import has_columns, read_table
from tertulia.text.names import fold
from tertulia.text.printable import printable

_COLUMNS = dict.fromkeys((*AUTHOR_FIELDS, "who", "user", "character"), "author")
_COLUMNS |= dict.fromkeys((*TEXT_FIELDS, "body", "line", "dialogue"), "text")
_SPEAKERS_SHOWN = 40


@dataclass(frozen=True)
class Choices:
    """What the person says about a file. Names are joined by commas."""

    conversation: str | None = None
    speakers: str | None = None
    people: str | None = None


NO_CHOICES = Choices()


def read_transcript(text: str, source: str) -> list[Message]:
    return transcript_in(text, source).messages


def transcript_in(text: str, source: str, choices: Choices = NO_CHOICES) -> Transcript:
    if not text.strip():
        raise InputError(f"{source} is empty. Give a transcript with at least one message.")
    found = _parsed(text, source, choices)
    if not found.messages and (values := json_values(text, source, past_any_title=True)):
        found = _from_json([*values], source, choices)
    if not found.messages:
        raise InputError(
            f"No messages were found in {source}. It should be JSON or JSON Lines, a table with "
            "the columns author and text, a console log, or lines such as “Ann: Hello”. Of "
            "Tertulia's own exports, an archive and JSON Lines come back; Markdown and HTML do not."
        )
    if choices.conversation and not found.title:
        raise InputError(f"{source} holds only one conversation. Leave out --conversation.")
    if people := _names(choices.people):
        found = replace(found, messages=_with_people(found.messages, people, source))
    return found


def speakers_note(found: Transcript) -> str:
    counts = Counter((each.author, each.role) for each in found.messages)
    shown = [
        f"{name} ({'a person, ' * (role == 'human')}{count:,})"
        for (name, role), count in counts.most_common(_SPEAKERS_SHOWN)
    ]
    remedy = " If that is wrong, name them with --speakers or --people, in a terminal."
    return f"Speakers and their messages: {', '.join(shown)}.{remedy * found.is_guessed}"


def _parsed(text: str, source: str, choices: Choices) -> Transcript:
    named = _names(choices.speakers)
    if not named and (values := json_values(text, source)) is not None:
        return _from_json([*values], source, choices)
    plain = printable(text)
    if not named and (chat := whatsapp_transcript(plain)):
        return chat
    if not named and (messages := console_messages(plain) or _rows(plain, source)):
        return Transcript(messages)
    return labelled_transcript(plain, source, named)


def _from_json(values: list[tuple[object, str]], source: str, choices: Choices) -> Transcript:
    if records := conversations_in([value for value, _ in values]):
        return chosen_transcript(records, source, choices.conversation)
    return Transcript([each for value in values for each in messages_in(*value)])


def _names(joined: str | None) -> list[str]:
    return [name for each in (joined or "").split(",") if (name := each.strip())]


def _with_people(messages: list[Message], people: list[str], source: str) -> list[Message]:
    authors, keys = {fold(each.author) for each in messages}, set(map(fold, people))
    if missing := [each for each in people if fold(each) not in authors]:
        raise InputError(f"Nobody in {source} is called “{missing[0]}”. Check the name.")
    return [replace(e, role="human" if fold(e.author) in keys else "persona") for e in messages]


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
