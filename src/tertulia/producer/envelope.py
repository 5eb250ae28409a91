"""How many sentences each bubble gets: a band that slides with the user and wobbles."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from tertulia.producer.levers import Levers
from tertulia.room.staging import Size, Slot
from tertulia.text.length import word_count

# Both hold unless intent or an order has set the lead's ceiling.
BUBBLE_CAP = 7
TURN_CAP = 10
# Then the others share this many sentences.
_BESIDE_THE_LEAD = 7
_MOST_FOR_A_CASE = 6

# Size -> (floor, ceiling). Two sentences are the least that hold a claim and its reason.
_BANDS: dict[Size, tuple[int, int]] = {"L": (2, 5), "M": (2, 3), "S": (1, 2)}
# The user's length in words -> how far the ceiling slides.
_LENGTHS = (4, 30, 90)
_SLIDES = (-1, 0, 1, 2)
_JITTER: dict[Size, tuple[int, ...]] = {"L": (-1, 0, 0, 1), "M": (0, 0, 1), "S": (0,)}
# A ceiling below this is a mood, such as banter, that a wobble would spoil.
_WOBBLES_FROM = 4


def band(size: Size, message: str, rng: Random) -> tuple[int, int]:
    """With no reading, the size and the user's length decide."""
    floor, ceiling = _BANDS[size]
    slide = _slide(message)
    if size == "S":
        return floor, ceiling + min(slide, 0)
    floor += slide > 0 and size == "L"
    return floor, max(floor, min(BUBBLE_CAP, ceiling + slide + rng.choice(_JITTER[size])))


def lead_ceiling(levers: Levers, shape: str, message: str, rng: Random) -> int | None:
    if levers.ceiling is None:
        return None
    if levers.ordered:
        return round(levers.ceiling)
    ceiling = round(levers.ceiling)
    if shape.startswith("MM"):
        ceiling = max(_WOBBLES_FROM, min(ceiling, _MOST_FOR_A_CASE))
    if ceiling < _WOBBLES_FROM:
        return ceiling + (_slide(message) > 1)
    return ceiling + max(-1, min(1, _slide(message) + rng.choice(_JITTER["L"])))


def band_beside(size: Size, lead: int, *, is_peer: bool) -> tuple[int, int]:
    """The lead and its peers get the lead's ceiling; the others keep their size's band."""
    floor, ceiling = _BANDS[size]
    ceiling = lead if is_peer else min(lead, ceiling + (size == "M"))
    return min(max(floor, ceiling // 4), ceiling), ceiling


def capped(slot: Slot, ceiling: int | None) -> Slot:
    if ceiling is None or slot.ceiling is None or slot.ceiling <= ceiling:
        return slot
    return replace(slot, floor=min(slot.floor, ceiling), ceiling=ceiling)


def within_turn_cap(slots: Sequence[Slot], lead: int | None) -> tuple[Slot, ...]:
    """Take sentences away until the turn fits or all are at their floor.

    The lead gives way last, and not at all once its ceiling has been set.
    """
    fitted = list(slots)
    cap = TURN_CAP if lead is None else lead + _BESIDE_THE_LEAD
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
