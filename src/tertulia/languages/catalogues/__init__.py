"""The words that people read, in one gettext catalogue for each language.

An entry's msgid is a key, and en.po holds the English. To add a language, copy en.po to a file
named for the language's code, such as it.po or pt-BR.po, and translate each msgstr.

The server writes its errors and notices in English. The `server.*` entries repeat their sentences,
so that a page can recognise and translate them: see the web app's kit/server-words.js.
"""

import gettext
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

ENGLISH = "en"

_FOLDER = files(__name__)


@dataclass(frozen=True)
class _Entry:
    forms: tuple[str, ...]
    # Which form a count takes. An entry that falls back to English keeps the English rule.
    form_for: Callable[[int], int]


@dataclass(frozen=True)
class Translator:
    language: str
    entries: dict[str, _Entry]

    def __call__(self, key: str, /, **values: object) -> str:
        """`count` chooses between an entry's plural forms."""
        entry, count = self.entries[key], values.get("count")
        form = entry.form_for(count) if entry.forms[1:] and isinstance(count, int) else 0
        return entry.forms[form].format(**values)

    def listed(self, names: Sequence[str]) -> str:
        first = self("list.comma").join(names[:-1])
        return self("list.and", first=first, last=names[-1]) if first else names[-1]

    def for_pages(self) -> dict[str, object]:
        """A page may not evaluate a plural rule, so it gets the form of each count below 200."""
        return {
            key: {"forms": entry.forms, "by_count": [*map(entry.form_for, range(200))]}
            if entry.forms[1:]
            else entry.forms[0]
            for key, entry in self.entries.items()
        }


@cache
def languages() -> list[str]:
    names = (each.name for each in _FOLDER.iterdir())
    return sorted(name.removesuffix(".po") for name in names if name.endswith(".po"))


def translator(language: str) -> Translator:
    """For "pt-BR": that catalogue if there is one, or else "pt", or else English."""
    known = {code.lower(): code for code in languages()}
    wanted = language.lower().replace("_", "-")
    return _read(known.get(wanted) or known.get(wanted.partition("-")[0]) or ENGLISH)


def server_english() -> dict[str, str]:
    """The English of the entries that a page matches against the server's messages."""
    entries = _read(ENGLISH).entries
    return {key: entry.forms[0] for key, entry in entries.items() if key.startswith("server.")}


@cache
def _read(language: str) -> Translator:
    # Imported here, as a command that translates nothing should not wait for it.
    from babel.messages.pofile import read_po

    with (_FOLDER / f"{language}.po").open("rb") as file:
        catalogue = read_po(file, locale=language.replace("-", "_"))
    form_for = gettext.c2py(catalogue.plural_expr)
    entries = {} if language == ENGLISH else dict(_read(ENGLISH).entries)
    for message in catalogue:
        key = message.id if isinstance(message.id, str) else message.id[0]
        text = message.string or ""
        forms = (text,) if isinstance(text, str) else tuple(text)
        if key and all(forms) and not message.fuzzy:
            entries[key] = _Entry(forms, form_for)
    return Translator(language, entries)
