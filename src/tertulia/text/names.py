"""Names with spaces, accents or no spaces: how they are compared, shortened and matched."""

import re
import unicodedata
from collections.abc import Iterable

from tertulia.text.length import UNSPACED

TITLES = "dr|mr|mrs|ms|mx|prof|sir|the"

_TITLE = re.compile(rf"^(?:{TITLES})\.? ", re.I)
_SPACED_LETTER = rf"[^\W_{UNSPACED}]"


def fold(text: str) -> str:
    """The form in which names are compared."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return re.sub(r"[^\S\n]+", " ", text)


def without_accents(text: str) -> str:
    decomposed = unicodedata.normalize("NFD", text)
    return re.sub("[\u0300-\u036f\u200b-\u200f\u2060]", "", decomposed)


def short_forms(name: str) -> list[str]:
    """What people call someone with a longer name: "Lee" and "Ann" for "Dr. Ann Lee"."""
    bare = _TITLE.sub("", name)
    parts = [part for part in bare.split() if len(part) > 2 and part[0].isalpha()]
    return [form for form in dict.fromkeys([bare, *parts[:1], *parts[-1:]]) if form != name]


def any_name(names: Iterable[str]) -> str:
    """A pattern. Longest first, and as whole words unless the script has no such thing."""
    patterns = [
        (f"(?<!{_SPACED_LETTER})" if _needs_boundary(name[0]) else "")
        + re.escape(name).replace("'", "['’]")
        + (f"(?!{_SPACED_LETTER})" if _needs_boundary(name[-1]) else "")
        for name in sorted(names, key=lambda name: (-len(name), name))
    ]
    return f"(?:{'|'.join(patterns) or '(?!)'})"


def _needs_boundary(character: str) -> bool:
    # Korean is spaced, but joins particles to a name.
    return bool(re.match(_SPACED_LETTER, character)) and not "가" <= character <= "힣"
