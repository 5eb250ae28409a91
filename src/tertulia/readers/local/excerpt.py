"""The parts of a message that are read. An ask comes at one end, so the middle can go."""

import re
from dataclasses import dataclass

from tertulia.text.language import Language, language_of
from tertulia.text.sentences import has_words

_END_CHARACTERS = 2000
# Rougher than `text.sentences`, but quick on any paste, and it also cuts after "Fix this:".
_BREAK = re.compile(r"(?<=[.!?:…])\s+|(?<=[。！？：])|\n")


@dataclass(frozen=True)
class Excerpt:
    sentences: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> "Excerpt":
        text = text.strip()
        if len(text) > 2 * _END_CHARACTERS:
            text = f"{text[:_END_CHARACTERS]}\n{text[-_END_CHARACTERS:]}"
        sentences: list[str] = []
        for piece in filter(None, map(str.strip, _BREAK.split(text))):
            if sentences and not has_words(piece):
                sentences[-1] += piece
            else:
                sentences.append(piece)
        return cls(tuple(sentences or [""]))

    @property
    def is_english(self) -> bool:
        """False too for an English paste with an ask in Chinese."""
        ends = self.sentences[0], self.sentences[-1]
        return language_of(" ".join(self.sentences)) in (Language.ENGLISH, None) and all(
            language_of(sentence) is not Language.CHINESE for sentence in ends
        )
