"""Loads the classifiers for a language, and picks the part of a long message that they read."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from tertulia.errors import TertuliaError
from tertulia.models.base import ProgressSink
from tertulia.models.encoder.loading import ENGLISH, MULTILINGUAL, load_encoder
from tertulia.producer.readers.labels import Judged
from tertulia.room.card import Card
from tertulia.room.reading import Impression
from tertulia.text.language import Language, language_of
from tertulia.text.names import any_name
from tertulia.text.prose import own_text
from tertulia.text.sentences import has_words

if TYPE_CHECKING:
    from tertulia.producer.readers.local.perception import Perception
_EN = Language.ENGLISH
_END_CHARACTERS = 2000
# Rougher than `text.sentences`, but quick on any paste, and it also cuts after "Fix this:".
_BREAK = re.compile(r"(?<=[.!?:…])\s+|(?<=[。！？：])|\n")


def sentences_of(text: str) -> tuple[str, ...]:
    sentences: list[str] = []
    for piece in filter(None, map(str.strip, _BREAK.split(text))):
        if sentences and not has_words(piece):
            sentences[-1] += piece
        else:
            sentences.append(piece)
    return tuple(sentences or [""])


@dataclass(frozen=True)
class Excerpt:
    sentences: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> "Excerpt":
        text = text.strip()
        if len(text) > 2 * _END_CHARACTERS:
            text = f"{text[:_END_CHARACTERS]}\n{text[-_END_CHARACTERS:]}"
        return cls(sentences_of(text))

    def is_english(self, usual: Language = _EN) -> bool:
        """False too for an English paste with a request in another language.

        A text that is too short to tell is in the `usual` language.
        """
        ends = self.sentences[0], self.sentences[-1]
        return (language_of(" ".join(self.sentences)) or usual) is Language.ENGLISH and all(
            language_of(sentence) in (Language.ENGLISH, Language.OTHER, None) for sentence in ends
        )


class Classifiers:
    def __init__(self) -> None:
        self._loaded: dict[str, Perception] = {}
        self._loading: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def prepare(
        self, text: str, progress: ProgressSink, cards: Sequence[Card] = (), usual: Language = _EN
    ) -> None:
        """Load what reading `text` needs. Cards that are not in English need more."""
        repo = _encoder_for(Excerpt.of(text), cards, usual)
        async with self._loading[repo]:
            if repo not in self._loaded:
                encoder = await load_encoder(repo, progress)
                from tertulia.producer.readers.local.perception import Perception

                self._loaded[repo] = Perception(encoder, repo)

    def read(
        self, text: str, earlier: str, cards: Sequence[Card], usual: Language = _EN
    ) -> Impression:
        """`earlier` lends its topic to a message that has none. Call `prepare` first."""
        repo = self._loaded_for(excerpt := Excerpt.of(text), cards, usual)
        if repo == ENGLISH and not Excerpt.of(earlier).is_english():
            earlier = ""
        return self._loaded[repo].read(text, excerpt, earlier, cards)

    def labels(self, text: str, cards: Sequence[Card], usual: Language = _EN) -> Judged:
        """A message's orders, looked for without the personas' names, and whom it calls on."""
        perception = self._loaded[self._loaded_for(Excerpt.of(text), cards, usual)]
        names, own = any_name(card.name for card in cards), own_text(text)
        bare = re.sub(rf"@?{names}[,:、，：]?", "", own, flags=re.I).strip(" ,")
        judged = perception.orders.find(Excerpt.of(bare).sentences)
        return replace(judged, called=perception.calls.find(Excerpt.of(own).sentences, cards))

    def _loaded_for(self, excerpt: Excerpt, cards: Sequence[Card], usual: Language) -> str:
        for repo in (_encoder_for(excerpt, cards, usual), _encoder_for(excerpt, (), usual)):
            if repo in self._loaded:
                return repo
        raise TertuliaError("The sentence encoder for this message has not been prepared.")


def _encoder_for(excerpt: Excerpt, cards: Sequence[Card], usual: Language) -> str:
    are_cards_english = all(Excerpt.of(card.lane).is_english() for card in cards)
    return ENGLISH if excerpt.is_english(usual) and are_cards_english else MULTILINGUAL
