"""WhatsApp's exported chats, from Android and iOS. Everyone in them is a person."""

import re

from tertulia.exchange.sheets import quoted
from tertulia.exchange.transcripts.message import Message, Transcript

_MARK = "\u200e"
_STAMP = r"\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4}\.?,?\s[^\d\n\]]{0,8}\d\d?[:.]\d\d(?:[:.]\d\d)?"
_START = re.compile(
    rf"^([\u200e\u200f]?)(?:\[{_STAMP}[^\d\n\]]{{0,8}}\]|{_STAMP}[^\d\n-]{{0,8}}\s[-–])\s", re.M
)
# Programs stamp their logs in this way, and their speakers are not people.
_LOG = re.compile(r"\[\d{4}-\d\d-\d\d ")
_SAID = re.compile(r'([^:\n"“]{1,80}):(?:[ \xa0]|$)(.*)', re.S | re.M)
_ENCRYPTED = re.compile(r"Messages and calls are end-to-end encrypted")
_AROUND_A_NAME = re.compile(r"[\u200e\u200f\u202a-\u202e]|^~\s")


def whatsapp_transcript(text: str) -> Transcript | None:
    before, *parts = _START.split(text)
    if not parts or ":" in before or (_LOG.search(text) and _MARK not in text):
        return None
    messages, notices = [], []
    for mark, entry in zip(parts[::2], parts[1::2], strict=True):
        said = _SAID.match(entry)
        # On iOS a notice has a name too. Its text is marked, and an attachment's whole line is.
        if not said or _ENCRYPTED.match(said[2]) or (said[2].startswith(_MARK) and not mark):
            notices.append(entry)
        elif words := said[2].replace(_MARK, "").strip():
            messages.append(Message.of(_AROUND_A_NAME.sub("", said[1]), "human", words))
    if not messages or any(each.author.casefold() in ("user", "assistant") for each in messages):
        return None
    first = messages[0]
    messages[0] = Message.of(first.author, "human", before + first.text)
    notes = [
        f"Left out {len(notices)} of WhatsApp's own notices, such as {quoted(each, 60)}"
        for each in notices[:1]
    ]
    return Transcript(messages, notes=notes)
