"""Rulers that are fair to scripts written without spaces."""

import re
from collections.abc import Iterator
from functools import lru_cache

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_UNSPACED = re.compile(f"[{UNSPACED}]")
_WORDS = re.compile(rf"[{UNSPACED}]|(?:(?![{UNSPACED}])[^\W_])+")
_TOKENS = re.compile(r"[A-Za-z]{1,6}|[!-~\n]| {2,4}")

CHINESE_CHARACTERS_A_WORD = 1.6
# Script -> how many of its characters take about as long to read as an English word.
_CHARACTERS_IN_A_WORD = {
    re.compile("[\u3400-\u9fff\uf900-\ufaff]"): CHINESE_CHARACTERS_A_WORD,
    re.compile("[\u3040-\u30ff]"): 2.8,
    re.compile("[\u0e00-\u0eff]"): 4.5,
}
_LETTERS_IN_A_LONG_WORD = 8
_LETTERS_IN_A_CHARACTER = 3


def words(text: str) -> list[str]:
    """Words without case or punctuation; in an unspaced script, single characters."""
    return _WORDS.findall(text.casefold())


def each_word(text: str) -> Iterator[str]:
    return (found[0] for found in _WORDS.finditer(text.casefold()))


@lru_cache(maxsize=64)
def word_count(text: str) -> float:
    """About how many English words would say the same."""
    count: float = len(words(text))
    for script, characters in () if text.isascii() else _CHARACTERS_IN_A_WORD.items():
        count -= len(script.findall(text)) * (1 - 1 / characters)
    return count


def reading_time(text: str) -> float:
    """In English words. Long words and bare symbols take time too."""
    return max(word_count(text), len(text) / _LETTERS_IN_A_LONG_WORD)


def sentences_in(words: float) -> int:
    """The most sentences that a budget allows. In a long answer many of them are short."""
    return max(1, round(words / 25)) if words <= 100 else 4 + round((words - 100) / 10)


def words_in(sentences: int) -> int:
    """The inverse of `sentences_in`."""
    return min(25 * sentences, 60 + 10 * sentences)


def width(text: str) -> int:
    """About how many English letters would say the same."""
    return len(text) + (_LETTERS_IN_A_CHARACTER - 1) * len(_UNSPACED.findall(text))


def estimate_tokens(text: str) -> int:
    """A count for any tokenizer that errs on the high side."""
    other_bytes = len(text.encode()) - len(text.encode("ascii", "ignore"))
    return len(_TOKENS.findall(text)) + (other_bytes + 1) // 2
