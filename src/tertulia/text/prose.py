"""The parts of a message that its writer says, as against those that they quote or paste."""

import re
from functools import lru_cache

from tertulia.text.names import fold

_QUOTED = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*`|^>[^\n]*|\"[^\"\n]*\"|“[^”\n]*”|「[^」\n]*」", re.S | re.M
)
# Around a long paste, the writer's own words come first or last.
_END = 400


def own_text(text: str) -> str:
    if len(text) > 2 * _END:
        text = f"{text[:_END]}\n{text[-_END:]}"
    return _QUOTED.sub(" ", text)


@lru_cache(maxsize=64)
def own_words(text: str) -> str:
    """Folded for matching."""
    return fold(own_text(text)).strip()


def abridged(message: str) -> str:
    text = " ".join(message.split())
    return text if len(text) < 240 else f"{text[:80]} … {text[-140:]}"
