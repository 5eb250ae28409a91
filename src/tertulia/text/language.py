"""Which language a message is in, as far as prompts and warnings need to know."""

import re
from enum import StrEnum
from functools import lru_cache

from tertulia.text.length import words


class Language(StrEnum):
    ENGLISH = "en"
    CHINESE = "zh"
    OTHER = "other"


_NOT_PROSE = re.compile(r"```.*?(?:```|$)|`[^`\n]*`|https?://\S+|[@＠](?:[!-~]+|\S{1,3})", re.S)
_HAN = re.compile("[\u3400-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")
_LATIN = re.compile("[a-z\u00e0-\u024f\u1e00-\u1eff]")
_SAMPLE = 2000

_ENGLISH = re.compile(
    "the|a|an|i|we|you|it|is|are|was|be|to|of|and|or|in|on|for|with|my|our|this|that|what|how|why"
    "|should|can|do|does|not|about|have|will|would|thanks|please|yes"
)
# Common words of Spanish, French, German, Portuguese, Italian, Dutch and Indonesian.
_NOT_ENGLISH = re.compile(
    "el|la|los|las|que|qué|de|y|es|un|una|por|para|cómo|mi|debo|debería|hola|gracias"
    "|le|les|des|du|je|est|et|ou|une|pas|nous|vous|mon|dois|faut|bonjour|merci"
    "|der|das|ich|ist|und|oder|nicht|ein|eine|wir|wie|soll|mein|danke"
    "|não|uma|eu|devo|você|meu|il|che|di|è|non|sono|het|een|ik|niet|moet|saya|yang|atau|apa"
)


def language_of(text: str) -> Language | None:
    """None when the text gives no sign, as with "ok" or a bare name."""
    return _language_of(text[:_SAMPLE])


@lru_cache(maxsize=256)
def _language_of(text: str) -> Language | None:
    found = [word for word in words(_NOT_PROSE.sub(" ", text)) if word.isalpha()]
    english = sum(1 for word in found if _ENGLISH.fullmatch(word))
    latin = sum(1 for word in found if _LATIN.match(word))
    other_script = len(found) - latin
    if other_script > max(english * 3, latin / 2):
        han = sum(1 for word in found if _HAN.match(word))
        is_chinese = han > other_script / 2 and not any(map(_KANA.match, found))
        return Language.CHINESE if is_chinese else Language.OTHER
    accented = sum(1 for word in found if _LATIN.match(word) and not word.isascii())
    foreign = sum(1 for word in found if _NOT_ENGLISH.fullmatch(word)) + text.count("¿")
    if foreign + accented / 2 > max(english, 1):
        return Language.OTHER
    return Language.ENGLISH if english else None
