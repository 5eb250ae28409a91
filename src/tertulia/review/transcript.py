"""Measures a transcript, with the sentence encoder if there is one."""

import asyncio
from collections.abc import Sequence

from tertulia.errors import InputError, TertuliaError
from tertulia.exchange.transcripts.message import Message
from tertulia.models.encoder.loading import ENGLISH, load_encoder
from tertulia.review.measures import Measures
from tertulia.room.signals import Notice, Viewer


async def measure_transcript(messages: Sequence[Message], show: Viewer) -> Measures:
    from tertulia.review.acts import WEIGHTS, ActHeads

    if not messages:
        raise InputError("Nothing has been said here yet, so there is nothing to review.")
    try:
        encoder = await load_encoder(ENGLISH, show)
    except (TertuliaError, OSError):
        encoder = None
        show(Notice("There is no sentence encoder, so moves are named by their wording alone."))
    heads = ActHeads.load(WEIGHTS)
    return await asyncio.to_thread(
        Measures, messages, lambda text, previous: heads.act(text, previous, encoder)
    )
