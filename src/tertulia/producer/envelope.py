"""How many sentences each bubble gets: a band that slides with the user and wobbles."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from tertulia.room.staging import Size, Slot
from tertulia.text.length import word_count

BUBBLE_CAP = 7
TURN_CAP = 10

# Size -> (floor, ceiling). Two sentences are the least that hold a claim and its reason.
_BANDS: dict[Size, tuple[int, int]] = {"L": (2, 5), "M": (2, 3), "S": (1, 2)}
# The user's length in words -> how far the ceiling slides.
_LENGTHS = (4, 30, 90)
_SLIDES = (-1, 0, 1, 2)
_JITTER: dict[Size, tuple[int, ...]] = {"L": (-1, 0, 0, 1), "M": (0, 0, 1), "S": (0,)}


def band(size: Size, message: str, rng: Random) -> tuple[int, int]:
    floor, ceiling = _BANDS[size]
    slide = _SLIDES[bisect(_LENGTHS, word_count(message))] if message else 0
    if size == "S":
        return floor, ceiling + min(slide, 0)
    floor += slide > 0 and size == "L"
    return floor, max(floor, min(BUBBLE_CAP, ceiling + slide + rng.choice(_JITTER[size])))


def capped(slot: Slot, ceiling: int | None) -> Slot:
    if ceiling is None or slot.ceiling is None or slot.ceiling <= ceiling:
        return slot
    return replace(slot, floor=min(slot.floor, ceiling), ceiling=ceiling)


def within_turn_cap(slots: Sequence[Slot], cap: int = TURN_CAP) -> tuple[Slot, ...]:
    """Take sentences away, from the lead last, until the turn fits or all are at their floor."""
    fitted = list(slots)
    while sum(slot.ceiling or 0 for slot in fitted) > cap:
        spare = [i for i, slot in enumerate(fitted) if (slot.ceiling or 0) > slot.floor]
        if not spare:
            break
        i = max(spare, key=lambda i: (fitted[i].role != "lead", fitted[i].ceiling or 0, i))
        fitted[i] = capped(fitted[i], (fitted[i].ceiling or 0) - 1)
    return tuple(fitted)
