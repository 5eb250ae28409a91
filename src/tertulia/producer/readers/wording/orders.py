"""Finds orders in a message by their phrases."""

import re
from functools import lru_cache
from typing import Any

from tertulia.languages import order_phrases
from tertulia.room.reading import Orders
from tertulia.room.view import PublicView
from tertulia.text.length import word_count
from tertulia.text.names import any_name, fold
from tertulia.text.prose import own_words

# In a longer message, "it's too long" is about something else.
_REMARK_WORDS = 8


def given_in(view: PublicView, text: str) -> Orders:
    return _given(without_names(view, own_words(text)))


def without_names(view: PublicView, said: str) -> str:
    """Each persona's name becomes a comma, as it ends a clause. `said` is folded."""
    present = [name for seat in view.seats if (name := fold(seat.card.name)) in said]
    return re.sub(f"@?{any_name(present)}", ",", said) if present else said


@lru_cache(maxsize=256)
def _given(said: str) -> Orders:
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
    elif count := re.search(order_phrases.SENTENCES_ELSEWHERE, said):
        number = next(filter(None, count.groups()))
        found["sentences"] = order_phrases.NUMBERS_ELSEWHERE.get(number) or max(1, int(number))
    if "comfort" in found:
        found["challenge"] = 0 if found["comfort"] else 4
    return Orders(**found)


@lru_cache
def at_clause(english: str, chinese: str) -> re.Pattern[str]:
    """An order opens a clause, so "my boss told me to be brief" gives none."""
    clause = r"(?:^|[.!?,;\n—。]|(?<=[一-鿿]) ) ?"
    return re.compile(
        f"{clause}(?:{order_phrases.POLITE}(?:{english})|{order_phrases.POLITE_ZH}(?:{chinese}))"
    )
