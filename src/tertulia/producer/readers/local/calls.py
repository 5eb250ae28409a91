"""Tells a call on a persona by name from talk about them."""

import re
from collections.abc import Sequence

from tertulia.producer.readers.local.features import FeaturesOf
from tertulia.producer.readers.local.heads import Scorer
from tertulia.room.card import Card
from tertulia.text.names import any_name

# The names in the examples: the persona in question, and any other.
_THEM, _ANOTHER = "Alex", "Kim"
_LONGEST = 200


class CallFinder:
    def __init__(self, scorer: Scorer, features: FeaturesOf) -> None:
        self._scorer, self._features = scorer, features

    def find(self, sentences: Sequence[str], cards: Sequence[Card]) -> tuple[str, ...]:
        """Ids. A call is the whole of a short message, or the first or last sentence of any."""
        whole = " ".join(sentences)
        parts = [whole] if len(whole) <= _LONGEST else [sentences[0], sentences[-1]]
        names = re.compile(any_name(card.name for card in cards), re.I)
        return tuple(
            card.id
            for card in cards
            if any(self._calls(part, card.name.casefold(), names) for part in parts)
        )

    def _calls(self, text: str, name: str, names: re.Pattern[str]) -> bool:
        if len(text) > _LONGEST or name not in map(str.casefold, names.findall(text)):
            return False
        marked = names.sub(lambda it: _THEM if it[0].casefold() == name else _ANOTHER, text)
        return bool(self._scorer.scores(self._features(marked))[0] > 0)
