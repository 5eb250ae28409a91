"""A pair's replies as whoever judges them sees them, be that a model or a person."""

import re
from collections.abc import Sequence

from tertulia.engine.learning.arms import Arm
from tertulia.exchange.transcripts.message import Message
from tertulia.text.names import any_name, short_forms


def blinded(arms: Sequence[Arm], replies: list[Message]) -> list[Message]:
    """Against a plain assistant a name tells the arm, so speakers are numbered as they speak."""
    if not any("assistant" in arm for arm in arms):
        return replies
    authors = dict.fromkeys(each.author for each in replies)
    labels = {name: f"#{number}" for number, name in enumerate(authors, 1)}
    called = {form: labels[name] for name in labels for form in short_forms(name)} | labels

    def unnamed(reply: Message) -> str:
        others = any_name(form for form in called if called[form] != labels[reply.author])
        return re.sub(others, lambda found: called.get(found[0], found[0]), reply.text)

    return [Message(labels[each.author], unnamed(each)) for each in replies]
