"""The units on which texts are matched: stems, figures, and pairs of Chinese characters."""

import re
import unicodedata
from functools import lru_cache

from tertulia.text.length import UNSPACED
from tertulia.text.names import without_accents

# Korean is spaced, but joins particles to its words.
_PAIRED = f"{UNSPACED}가-힣"
_TERM = re.compile(
    rf"([{_PAIRED}]+)|(\d+(?:\.\d+|,\d{{3}})*|(?:[^\W\d_{_PAIRED}]|[\u0900-\u0963])+)"
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_HYPHENATED = re.compile(r"\b([a-z]{2,30})-\n([a-z]+)")
_CONTRACTION = re.compile(r"(?:n['’]t|['’](?:s|d|m|ll|re|ve))\b")
_EMPTY_WORD = re.compile(
    "a|about|again|all|also|am|an|and|any|are|as|at|be|because|been|being|but|by|ca|can|could|did"
    "|do|does|doing|for|from|get|got|had|has|have|he|her|here|hers|him|his|how|i|if|in|into|is|it"
    "|its|just|many|me|might|much|my|no|not|of|oh|ok|okay|on|or|our|ours|please|really|shall|she"
    "|should|so|some|than|thanks|that|the|their|them|then|there|these|they|this|those|to|too|us"
    "|very|was|we|were|what|when|where|which|who|whom|whose|why|will|with|wo|would|yes|you|your"
)
_EMPTY_CHINESE = re.compile(
    "[为為]什[么麼]|什[么麼]|怎[么麼][样樣]?|多少|如何|是否|可以|一下|[这這那哪][个個些里裡]?"
    "|[我你他她它咱][们們]?|[的了吗嗎呢吧啊呀是在和也都就很请請]"
)
_LONGEST_WORD, _LONGEST_CACHED = 40, 1000


def terms(text: str) -> list[str]:
    # A room's recent sentences are compared again and again.
    return list(_recent_terms(text)) if len(text) <= _LONGEST_CACHED else _terms(text)


def _terms(text: str) -> list[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", without_accents(text)).replace("\xad", "")
        text = _EMPTY_CHINESE.sub(" ", text)
    if "-\n" in text:
        # There is no telling "well-known" from "hyphen-ated", so both readings count.
        text = _HYPHENATED.sub(r"\1 \2 \1\2", text)
    found: list[str] = []
    for run, word in _TERM.findall(_CONTRACTION.sub("", _CAMEL_HUMP.sub(" ", text).casefold())):
        if run:
            found += [*run, *(run[i : i + 2] for i in range(len(run) - 1))]
        elif stem := _stem(word[:_LONGEST_WORD]):
            found.append(stem)
    return found


_recent_terms = lru_cache(maxsize=4096)(_terms)


def topics(text: str) -> frozenset[str]:
    """The terms that say what a text is about: no figures, and no lone characters."""
    return frozenset(term for term in terms(text) if len(term) > 1 and not term[0].isdigit())


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    if _EMPTY_WORD.fullmatch(word):
        return ""
    if not (word.isascii() and word.isalpha()):
        return word.replace(",", "")
    from snowballstemmer import stemmer  # type: ignore[import-untyped]

    # A stemmer holds its word, so threads cannot share one.
    return str(stemmer("english").stemWord(word))
