"""Limits, set well above real use. Input past one is refused before any work is done."""

import math

from tertulia.errors import InputError
from tertulia.text.printable import printable

PERSONAS = 32
MESSAGE_CHARACTERS = 200_000
BRIEF_CHARACTERS = 20_000
NAME_CHARACTERS = 80
CARD_CHARACTERS = 1_000
PROFILE_CHARACTERS = 50_000
FILES = 50
EXAMPLES = 12
GUESTS = 50
GUEST_ONWARD_TURNS = 2
GUEST_MESSAGE_CHARACTERS = 20_000
ONWARD_TURNS = 10
MEETING_TURNS = 1_000
PUNCH_TRIES = 8
LEAST_HISTORY_TOKENS = 200
# Of files and earlier messages together, in one prompt. It keeps a turn cheap in a vast window.
MATERIAL_TOKENS = 50_000


def checked_text(text: str, what: str, limit: int) -> str:
    if len(text) > limit:
        raise InputError(
            f"{what} has {len(text):,} characters, and the limit is {limit:,}. Shorten it."
        )
    text = printable(text).strip()
    if not text.strip("\u200b\u200c\u200d\u2060 \n"):
        raise InputError(f"{what} is empty. Write something there.")
    return text


def checked_name(name: str, what: str) -> str:
    return " ".join(checked_text(name, what, NAME_CHARACTERS).split())


def checked_budget(dollars: float | None) -> float | None:
    if dollars is not None and not 0 <= dollars < math.inf:
        raise InputError("The budget must be an amount in US dollars, zero or more.")
    return dollars
