"""Names with spaces, accents or no spaces: how they are compared, shortened and matched."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

from tertulia.text.length import UNSPACED

TITLES = "dr|mr|mrs|ms|mx|prof|sir|the"

_TITLE = re.compile(rf"^(?:{TITLES})\.? ", re.I)
# Korean is spaced, but joins particles to a name.
_SPACED_LETTER = rf"[^\W_{UNSPACED}가-힣]"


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
    ordered = sorted(names, key=lambda name: (-len(name), name))
    # A boundary is slow to compile, so neighbours that need the same ones share them.
    runs = groupby(ordered, lambda name: (_needs_boundary(name[0]), _needs_boundary(name[-1])))
    patterns = [
        f"(?<!{_SPACED_LETTER})" * before
        + "(?:{})".format("|".join(map(re.escape, run)).replace("'", "['’]"))
        + f"(?!{_SPACED_LETTER})" * after
        for (before, after), run in runs
    ]
    return f"(?:{'|'.join(patterns) or '(?!)'})"


def _needs_boundary(character: str) -> bool:
    return bool(re.match(_SPACED_LETTER, character))
