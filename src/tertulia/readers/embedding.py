"""The `local` reader: an encoder and small fitted heads, with no model call."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from tertulia.errors import TertuliaError
from tertulia.models.caller import Caller
from tertulia.producer.belief import carried
from tertulia.producer.cues import read_cues, with_follow_up
from tertulia.producer.gate.aside import aside_to
from tertulia.readers.local.senses import Senses
from tertulia.room.card import Card
from tertulia.room.impression import Impression
from tertulia.room.reading import Reading
from tertulia.room.view import PublicView
from tertulia.text.language import Language

_MESSAGES_REMEMBERED = 2
_CONTEXT_CHARACTERS = 600
_CARE = "How do I cope with stress, painful emotions and my mental health?"
_CARE_IN_CHINESE = "我该怎么面对压力、痛苦的情绪和心理问题？"


class LocalReader:
    name = "local"

    def __init__(self, senses: Senses) -> None:
        self._senses = senses
        # Each message is read again as the past of the next.
        self._impression_of = lru_cache(maxsize=256)(senses.read)

    async def prepare(self, view: PublicView, caller: Caller) -> float:
        for text in _texts(view):
            await self._senses.prepare(text, caller.show, [seat.card for seat in view.seats])
        return 5.0

    async def read(self, view: PublicView, caller: Caller) -> Reading:
        reading = with_follow_up(view, read_cues(view, aside_to))
        cards = tuple(seat.card for seat in view.seats)
        impression = await asyncio.to_thread(self._believe, _texts(view), cards)
        if impression and impression.distress:
            # The lane that matters now is care, whatever the message was about.
            care = _CARE if view.language is Language.ENGLISH else _CARE_IN_CHINESE
            with suppress(TertuliaError):
                relevance = self._impression_of(care, "", cards).relevance
                impression = replace(impression, relevance=relevance)
        return replace(
            reading, impression=impression, distress=bool(impression and impression.distress)
        )

    def _believe(self, texts: list[str], cards: tuple[Card, ...]) -> Impression | None:
        belief = None
        for index, text in enumerate(texts):
            earlier = (
                "\n".join(texts[:index])[-_CONTEXT_CHARACTERS:] if index == len(texts) - 1 else ""
            )
            belief = carried(belief, self._impression_of(text, earlier, cards))
        return belief


def _texts(view: PublicView) -> list[str]:
    """The speaker's last few messages, ending with this turn's."""
    earlier = [line.text for line in view.earlier[-_MESSAGES_REMEMBERED:]]
    return [*earlier, view.text] if view.messages else earlier
