"""The `local` reader: an encoder and small fitted heads, with no model call."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from tertulia.errors import TertuliaError
from tertulia.models.caller import Caller
from tertulia.producer.belief import as_asked, carried, has_no_topic, without_mode
from tertulia.producer.care import with_care
from tertulia.producer.cues import read_cues, with_follow_up
from tertulia.producer.gate.aside import aside_to
from tertulia.readers.doubt import is_unsure
from tertulia.readers.local.senses import Senses
from tertulia.room.reading import Reading
from tertulia.room.view import PublicView
from tertulia.text.language import Language

_MESSAGES_REMEMBERED = 2
_MESSAGES_SEARCHED = 6
_CONTEXT_CHARACTERS = 600
_MOSTLY = 0.9
_CARE = "How do I cope with stress, painful emotions and my mental health?"
_CARE_IN_CHINESE = "我该怎么面对压力、痛苦的情绪和心理问题？"


class LocalReader:
    name = "local"

    def __init__(self, senses: Senses) -> None:
        self._senses = senses
        # Each message is read again as the past of the next.
        self._impression_of = lru_cache(maxsize=256)(senses.read)

    async def prepare(self, view: PublicView, caller: Caller) -> float:
        for _, text in _texts(view):
            await self._senses.prepare(text, caller.show, [seat.card for seat in view.seats])
        return 5.0

    async def read(self, view: PublicView, caller: Caller) -> Reading:
        reading = with_follow_up(view, read_cues(view, aside_to))
        return await asyncio.to_thread(self._judge, view, reading)

    def _judge(self, view: PublicView, reading: Reading) -> Reading:
        cards = tuple(seat.card for seat in view.seats)
        belief, earlier = None, ""
        for age, text in _texts(view):
            seen = self._impression_of(text, "" if age else earlier[-_CONTEXT_CHARACTERS:], cards)
            seen = (
                without_mode(seen)
                if has_no_topic(view, text)
                else as_asked(seen, text, is_first=not earlier)
            )
            if seen.distress:
                reading = replace(reading, distress_age=age)
            belief, earlier = carried(belief, seen), f"{earlier}\n{text}"
        reading = with_care(view, replace(reading, impression=belief))
        if belief and (reading.distress or belief.modes["vent"] > _MOSTLY):
            # The lane that matters now is care, whatever the message was about.
            care = _CARE if view.language is Language.ENGLISH else _CARE_IN_CHINESE
            with suppress(TertuliaError):
                belief = replace(belief, relevance=self._impression_of(care, "", cards).relevance)
        reading = replace(reading, impression=belief)
        return replace(reading, is_unsure=is_unsure(view, reading))


def _texts(view: PublicView) -> list[tuple[int, str]]:
    """The speaker's last messages that had a topic, then this turn's, each with its age."""
    recent = enumerate(reversed(view.earlier[-_MESSAGES_SEARCHED:]), 1)
    earlier = [(age, line.text) for age, line in recent if not has_no_topic(view, line.text)]
    return earlier[:_MESSAGES_REMEMBERED][::-1] + ([(0, view.text)] if view.messages else [])
