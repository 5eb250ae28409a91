"""The local reader's senses. Importing this is cheap: encoders load when a message needs them."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tertulia.errors import TertuliaError
from tertulia.models.base import ProgressSink
from tertulia.models.encoder.loading import ENGLISH, MULTILINGUAL, load_encoder
from tertulia.readers.local.excerpt import Excerpt
from tertulia.room.card import Card
from tertulia.room.impression import Impression

if TYPE_CHECKING:
    from tertulia.readers.local.perception import Perception


class Senses:
    def __init__(self) -> None:
        self._loaded: dict[str, Perception] = {}
        self._loading: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def prepare(self, text: str, progress: ProgressSink, cards: Sequence[Card] = ()) -> None:
        """Load what reading `text` needs. Cards that are not in English need more."""
        repo = _encoder_for(Excerpt.of(text), cards)
        async with self._loading[repo]:
            if repo not in self._loaded:
                encoder = await load_encoder(repo, progress)
                from tertulia.readers.local.heads import Heads, weights_file
                from tertulia.readers.local.perception import Perception

                self._loaded[repo] = Perception(encoder, Heads.load(weights_file(repo)))

    def read(self, text: str, earlier: str, cards: Sequence[Card]) -> Impression:
        """`earlier` lends its topic to a message that has none. Call `prepare` first."""
        excerpt = Excerpt.of(text)
        repo = _encoder_for(excerpt, cards)
        if repo not in self._loaded:
            repo = _encoder_for(excerpt, ())
        if repo not in self._loaded:
            raise TertuliaError("The sentence encoder for this message has not been prepared.")
        if repo == ENGLISH and not Excerpt.of(earlier).is_english:
            earlier = ""
        return self._loaded[repo].read(excerpt, earlier, cards)


def _encoder_for(excerpt: Excerpt, cards: Sequence[Card]) -> str:
    is_english = excerpt.is_english and all(Excerpt.of(card.lane).is_english for card in cards)
    return ENGLISH if is_english else MULTILINGUAL
