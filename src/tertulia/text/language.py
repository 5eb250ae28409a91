"""Which language a message is in."""

import re
from enum import StrEnum
from functools import lru_cache

import pycld2

from tertulia.text.length import words


class Language(StrEnum):
    ENGLISH = "en"
    CHINESE = "zh"
    SPANISH = "es"
    FRENCH = "fr"
    GERMAN = "de"
    PORTUGUESE = "pt"
    JAPANESE = "ja"
    KOREAN = "ko"
    OTHER = "other"


_NOT_PROSE = re.compile(r"```.*?(?:```|$)|`[^`\n]*`|https?://\S+|[@＠](?:[!-~]+|\S{1,3})", re.S)
# The detector is unsure of a few characters in these scripts, where the script itself tells.
_SCRIPTS = {
    Language.JAPANESE: re.compile("[\u3040-\u30ff]"),
    Language.KOREAN: re.compile("[가-힣]"),
    Language.CHINESE: re.compile("[\u3400-\u9fff]"),
}
_SAMPLE = 2000
# With fewer words it is too often wrong: when it is sure, and when it is not.
_FEWEST_WORDS, _FEWEST_WORDS_TO_GUESS = 3, 4
_WORDS_OF_A_SENTENCE = 7


def language_of(text: str) -> Language | None:
    """None when the text is too short or too mixed to tell, as with "ok" or a bare name."""
    return _language_of(text[:_SAMPLE])


@lru_cache(maxsize=256)
def _language_of(text: str) -> Language | None:
    prose = " ".join(filter(str.isprintable, _NOT_PROSE.sub(" ", text).split()))
    found = [word for word in words(prose) if word.isalpha()]
    scripts = [key for word in found for key, script in _SCRIPTS.items() if script.match(word)]
    if len(scripts) > len(found) * 0.6 or (len(scripts) >= 8 and len(scripts) > len(found) / 3):
        return next(key for key in _SCRIPTS if key in scripts)
    is_reliable, _, ((_, code, _, _), *_) = pycld2.detect(prose, isPlainText=True)
    if not is_reliable and len(found) >= _FEWEST_WORDS_TO_GUESS:
        # It leans to English, yet is nearly always sure of a whole sentence that really is.
        hint = "es,fr,de,pt" if len(found) >= _WORDS_OF_A_SENTENCE else ""
        guess = pycld2.detect(prose, True, hintLanguageHTTPHeaders=hint, bestEffort=True)[2][0][1]
        is_doubtful = guess == "en" and not hint
        return next((each for each in Language if each == guess and not is_doubtful), None)
    if not is_reliable or (len(found) < _FEWEST_WORDS and prose.isascii() and code != "en"):
        return None
    return next((each for each in Language if each == code.partition("-")[0]), Language.OTHER)
