"""The `local` reader: an encoder and small fitted heads, and when their reading is doubtful."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from tertulia.errors import TertuliaError
from tertulia.models.caller import Caller
from tertulia.producer.gate.aside import aside_to
from tertulia.producer.levers import was_serious
from tertulia.producer.readers.labels import Judged
from tertulia.producer.readers.local.belief import as_asked, carried, has_no_topic, without_mode
from tertulia.producer.readers.local.classifiers import Classifiers
from tertulia.producer.readers.wording.cues import (
    read_cues,
    with_care,
    with_follow_up,
)
from tertulia.producer.readers.wording.instructions import may_instruct
from tertulia.producer.readers.wording.signs import completed
from tertulia.room.mode import Mode
from tertulia.room.reading import Reading
from tertulia.room.view import PublicView
from tertulia.text.language import Language, language_of

_MESSAGES_REMEMBERED = 2
_MESSAGES_SEARCHED = 6
_CONTEXT_CHARACTERS = 600
_MOSTLY = 0.9
_CARE = "How do I cope with stress, painful emotions and my mental health?"
_CARE_IN_CHINESE = "我该怎么面对压力、痛苦的情绪和心理问题？"
# To take one mode for another of the same group costs little: one voice still answers in full.
_ALIKE: tuple[tuple[Mode, ...], ...] = (
    ("decide", "learn", "other", "build"),
    ("vent",),
    ("explore",),
    ("spar",),
    ("banter", "other"),
)
# It takes more to be sure that someone who is hurting wants anything but to be heard.
_SURE, _SURE_WHEN_TENDER = 0.6, 0.8


class LocalReader:
    name = "local"

    def __init__(self, classifiers: Classifiers) -> None:
        self._classifiers = classifiers
        # Each message is read again as the past of the next.
        self._impression_of = lru_cache(maxsize=256)(classifiers.read)
        self._labels_of = lru_cache(maxsize=256)(classifiers.labels)

    async def prepare(self, view: PublicView, caller: Caller) -> float:
        cards = [seat.card for seat in view.seats]
        for _, text in _texts(view):
            await self._classifiers.prepare(text, caller.show, cards, view.language)
        # A busy machine must not cost anyone the check for danger.
        return 20.0

    async def read(self, view: PublicView, caller: Caller) -> Reading:
        reading = with_follow_up(view, read_cues(view, aside_to))
        return await asyncio.to_thread(self._judge, view, reading)

    def _judge(self, view: PublicView, reading: Reading) -> Reading:
        cards = tuple(seat.card for seat in view.seats)
        belief, earlier, judged = None, "", Judged()
        for age, text in _texts(view):
            context = "" if age else earlier[-_CONTEXT_CHARACTERS:]
            seen = self._impression_of(text, context, cards, view.language)
            judged = self._labels_of(text, cards, view.language)
            if not any(line.role == "persona" for line in view.before):
                judged = judged.before_any_reply()
            if has_no_topic(view, text) or judged.is_bare:
                seen = without_mode(seen)
            else:
                seen = as_asked(seen, text, is_first=not earlier)
            # In a story, violence and injuries are the story's.
            if seen.emergency and view.is_fiction:
                seen = replace(seen, distress=False, emergency=False)
            if seen.distress:
                reading = replace(reading, distress_age=age)
            belief, earlier = carried(belief, seen), f"{earlier}\n{text}"
        reading = with_care(view, replace(reading, impression=belief))
        is_medical = belief and belief.emergency
        if belief and (reading.distress or belief.modes["vent"] > _MOSTLY) and not is_medical:
            # The lane that matters now is care, whatever the message was about.
            care = _CARE if view.language is Language.ENGLISH else _CARE_IN_CHINESE
            with suppress(TertuliaError):
                belief = replace(belief, relevance=self._impression_of(care, "", cards).relevance)
        judged = judged if view.messages else Judged()
        reading = completed(view, replace(reading, impression=belief), judged)
        return replace(reading, is_unsure=is_unsure(view, reading))


def _texts(view: PublicView) -> list[tuple[int, str]]:
    """The speaker's last messages that had a topic, then this turn's, each with its age."""
    recent = enumerate(reversed(view.earlier[-_MESSAGES_SEARCHED:]), 1)
    earlier = [(age, line.text) for age, line in recent if not has_no_topic(view, line.text)]
    return earlier[:_MESSAGES_REMEMBERED][::-1] + ([(0, view.text)] if view.messages else [])


def is_unsure(view: PublicView, reading: Reading) -> bool:
    if not (seen := reading.impression) or not view.messages or reading.aside or reading.go_on:
        return False
    signs, is_new_alarm = reading.signs, reading.distress and view.distress_age is None
    # The heads were fitted on eight languages.
    is_unknown = language_of(view.text) is Language.OTHER
    if is_new_alarm or seen.is_near_danger or is_unknown or may_instruct(view):
        return True
    is_settled = reading.distress or reading.addressed or view.is_fiction or signs.condenses
    # The document's author will read the message, and knows best whether it asks for a change.
    is_about_a_document = signs.revises or any(each.is_fresh for each in view.written)
    if is_settled or is_about_a_document or not signs.has_topic or has_no_topic(view, view.text):
        return False
    likeliest = max(seen.modes, key=seen.modes.__getitem__)
    if likeliest == "explore" and not signs.asks_for_ideas:
        return True
    # A serious talk seldom turns into another kind, and it costs much to be wrong that it has.
    if was_serious(view) and likeliest not in _ALIKE[0]:
        return True
    least = _SURE_WHEN_TENDER if seen.tender else _SURE
    groups = (*_ALIKE, ("spar", "decide")) if seen.review else _ALIKE
    return max(sum(seen.modes[mode] for mode in group) for group in groups) < least
