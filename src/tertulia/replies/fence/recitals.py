"""Sentences in which a model reads its instructions aloud."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice

from tertulia.text.length import each_word, word_count, words
from tertulia.text.sentences import split_sentences

# A recital starts as its source does, so any other sentence can be shown from its third word.
_OPENING = 2
_SHORTEST = 4
_LIKENESS = 0.75
# What a profile puts in quotes is meant to be said.
_CATCHPHRASE = re.compile(r'"[^"\n]*"|“[^”\n]*”')
_STAGE_NOTE = re.compile(r"[*_]*[(\[（【].{0,60}(?:sentences?|句话?)\W*[)\]）】]\W*", re.I)


class Recitals:
    def __init__(self, sources: Iterable[str]) -> None:
        self._by_opening: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
        for source in sources:
            for sentence in _sentences(source):
                self._by_opening.setdefault(sentence[:_OPENING], []).append(sentence)

    def include(self, sentence: str) -> bool:
        if _STAGE_NOTE.fullmatch(sentence):
            return True
        said = tuple(words(sentence))
        return any(
            SequenceMatcher(None, said, source).ratio() >= _LIKENESS
            for source in self._by_opening.get(said[:_OPENING], ())
        )

    def may_include(self, start: str) -> bool:
        """Whether a sentence with this start could still turn out to be a recital."""
        said = tuple(islice(each_word(start), _OPENING))
        is_bracketed = start.lstrip("*_").startswith(("(", "[", "（", "【"))
        return is_bracketed or len(said) < _OPENING or said in self._by_opening


def recites(text: str, source: str) -> bool:
    """Whether a whole answer, in prose or as a form, repeats a sentence of the source."""
    recitals = Recitals([source])
    return any(
        recitals.include(sentence) and not _STAGE_NOTE.fullmatch(sentence)
        for field in re.split(r'"|\\n', text)
        for sentence in split_sentences(field)
    )


@lru_cache(maxsize=256)
def _sentences(source: str) -> tuple[tuple[str, ...], ...]:
    return tuple(
        tuple(words(sentence))
        for sentence in split_sentences(_CATCHPHRASE.sub("\n", source))
        if word_count(sentence) >= _SHORTEST
    )
