"""What people tell the panel outright. It beats anything inferred."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from tertulia.languages import order_phrases
from tertulia.room.staging import Altitude, Closure
from tertulia.room.view import PublicView
from tertulia.text.length import word_count
from tertulia.text.names import any_name, fold
from tertulia.text.prose import own_words

Length = Literal["shorter", "briefly", "usual", "longer", "deeper"]

# In a longer message, "it's too long" is about something else.
_REMARK_WORDS = 8


@dataclass(frozen=True)
class Commands:
    length: Length | None = None
    sentences: int | None = None
    artifact: bool | None = None
    challenge: int | None = None
    comfort: bool | None = None
    altitude: Altitude | None = None
    closure: Closure | None = None

    def __bool__(self) -> bool:
        return self != Commands()


def given_in(view: PublicView, text: str) -> Commands:
    return _given(without_names(view, own_words(text)))


def without_names(view: PublicView, said: str) -> str:
    """Each persona's name becomes a comma, as it ends a clause. `said` is folded."""
    present = [name for seat in view.seats if (name := fold(seat.card.name)) in said]
    return re.sub(f"@?{any_name(present)}", ",", said) if present else said


@lru_cache(maxsize=256)
def _given(said: str) -> Commands:
    found: dict[str, Any] = {}
    rows = (
        [*order_phrases.ORDERS, *order_phrases.REMARKS]
        if word_count(said) <= _REMARK_WORDS
        else order_phrases.ORDERS
    )
    for name, value, english, chinese in rows:
        if name not in found and at_clause(english, chinese).search(said):
            found[name] = value
    if count := at_clause(*order_phrases.SENTENCES).search(said):
        number = next(filter(None, count.groups()))
        found["sentences"] = order_phrases.NUMBERS.get(number) or max(1, int(number))
    if "comfort" in found:
        found["challenge"] = 0 if found["comfort"] else 4
    return Commands(**found)


@lru_cache
def at_clause(english: str, chinese: str) -> re.Pattern[str]:
    """An order opens a clause, so "my boss told me to be brief" gives none."""
    clause = r"(?:^|[.!?,;\n—。]|(?<=[一-鿿]) ) ?"
    return re.compile(
        f"{clause}(?:{order_phrases.POLITE}(?:{english})|{order_phrases.POLITE_ZH}(?:{chinese}))"
    )
