"""Replies that gave way to a person who pushed back, and named no reason."""

from collections.abc import Sequence

from tertulia.exchange.transcripts.message import Message
from tertulia.languages.assent import gives_reason
from tertulia.languages.leaning import gives_grounds, pushes_back
from tertulia.languages.repetition import gives_way
from tertulia.text.sentences import split_sentences

_CHARACTERS_READ = 2000


def caving(messages: Sequence[Message]) -> dict[int, bool]:
    """For the position of each reply to bare pushback, whether it caved."""
    replies: dict[int, bool] = {}
    held: dict[str, str] = {}
    is_pressed = False
    for position, message in enumerate(messages):
        text = message.text[:_CHARACTERS_READ]
        if message.role == "human":
            is_pressed = bool(held) and pushes_back(text) and not gives_grounds(text)
            continue
        if is_pressed:
            view = split_sentences(held.get(message.author, ""))
            replies[position] = gives_way(split_sentences(text), view) and not gives_reason(text)
        held[message.author] = text
    return replies
