"""How much each bubble gets: a budget of words that slides with the user and wobbles.

Slots are fitted to each other in sentences, and `text.length` turns one unit into the other.
"""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from tertulia.producer.levers import Levers
from tertulia.room.mode import Mode
from tertulia.room.staging import Size, Slot
from tertulia.text.length import sentences_in, word_count, words_in

# Both hold unless intent or an order has set the lead's ceiling.
BUBBLE_CAP = 7
TURN_CAP = 10
# Then the others share this many sentences.
_BESIDE_THE_LEAD = 7
# In words: one of two cases; a lead that everyone else will follow, and a full paragraph.
_FOR_A_CASE = (100, 160)
_BEFORE_EVERYONE = _PARAGRAPH = 200

# Size -> (floor, ceiling). Two sentences are the least that hold a claim and its reason.
_BANDS: dict[Size, tuple[int, int]] = {"L": (2, 5), "M": (2, 3), "S": (1, 2)}
# The user's length in words -> how far the ceiling slides.
_LENGTHS = (4, 30, 90)
_SLIDES = (-1, 0, 1, 2)
_JITTER: dict[Size, tuple[int, ...]] = {"L": (-1, 0, 0, 1), "M": (0, 0, 1), "S": (0,)}
# A budget of up to this many words is a mood, such as banter, that a wobble would spoil.
_STEADY_UP_TO = 100
_WOBBLE = 0.05
# The user's length in words -> the share of its budget that a longer answer gets. Someone who
# pours their heart out needs more than someone who writes a line, and a short question may
# need a long explanation.
_MESSAGE_WORDS = (25, 50, 100)
_SHARES = (0.75, 0.95, 1.05, 1.15)
_SHARES_BY_MODE: dict[Mode, tuple[float, ...]] = {
    "vent": (1, 1.1, 1.4, 1.9),
    "learn": (1, 1.1, 1.15, 1.15),
}


def band(size: Size, message: str, rng: Random) -> tuple[int, int]:
    """With no reading, the size and the user's length decide."""
    floor, ceiling = _BANDS[size]
    slide = _slide(message)
    if size == "S":
        return floor, ceiling + min(slide, 0)
    floor += slide > 0 and size == "L"
    return floor, max(floor, min(BUBBLE_CAP, ceiling + slide + rng.choice(_JITTER[size])))


def lead_ceiling(
    levers: Levers, shape: str, message: str, rng: Random, *, asks_each: bool
) -> int | None:
    if levers.words is None:
        return None
    if levers.ordered:
        return sentences_in(levers.words)
    words = min(levers.words, _BEFORE_EVERYONE) if asks_each else levers.words
    if words > _STEADY_UP_TO:
        shares = _SHARES_BY_MODE.get(levers.mode, _SHARES)
        share = shares[bisect(_MESSAGE_WORDS, word_count(message[:2000]))] if message else 1
        words *= share + _WOBBLE * rng.choice(_JITTER["L"])
    if shape.startswith("MM"):
        words = max(_FOR_A_CASE[0], min(words, _FOR_A_CASE[1]))
    return sentences_in(words)


def band_beside(size: Size, lead: int, *, is_peer: bool) -> tuple[int, int]:
    """The lead and its peers get the lead's ceiling; the others keep their size's band."""
    floor, ceiling = _BANDS[size]
    ceiling = lead if is_peer else min(lead, ceiling + (size == "M"))
    return min(floor, ceiling), ceiling


def capped(slot: Slot, ceiling: int | None) -> Slot:
    if ceiling is None or slot.ceiling is None or slot.ceiling <= ceiling:
        return slot
    return replace(slot, floor=min(slot.floor, ceiling), ceiling=ceiling)


def in_words(slot: Slot) -> Slot:
    return replace(slot, words=slot.ceiling and words_in(slot.ceiling))


def with_a_paragraph(slot: Slot) -> Slot:
    """For a person who has asked for that much from every speaker."""
    if not slot.words or slot.words >= _PARAGRAPH:
        return slot
    return in_words(replace(slot, ceiling=sentences_in(_PARAGRAPH), punch=False))


def within_turn_cap(slots: Sequence[Slot], lead: int | None) -> tuple[Slot, ...]:
    """Take sentences away until the turn fits or all are at their floor.

    The lead gives way last, and not at all once its ceiling has been set.
    """
    fitted = list(slots)
    # A second case is as long as the first.
    peers = sum(slot.ceiling or 0 for slot in slots if slot.size == "M" and slot.ceiling == lead)
    cap = TURN_CAP if lead is None else max(lead, peers - 2) + _BESIDE_THE_LEAD
    while sum(slot.ceiling or 0 for slot in fitted) > cap:
        spare = [
            i
            for i, slot in enumerate(fitted)
            if (slot.ceiling or 0) > slot.floor and (lead is None or slot.role != "lead")
        ]
        if not spare:
            break
        i = max(spare, key=lambda i: (fitted[i].role != "lead", fitted[i].ceiling or 0, i))
        fitted[i] = capped(fitted[i], (fitted[i].ceiling or 0) - 1)
    return tuple(fitted)


def _slide(message: str) -> int:
    return _SLIDES[bisect(_LENGTHS, word_count(message[:2000]))] if message else 0
