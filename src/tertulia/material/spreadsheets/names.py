"""Names of tables and columns that SQL takes without quotes."""

import unicodedata
from collections.abc import Iterable
from functools import cache


def sql_name(text: str, prefix: str) -> str:
    """`prefix` goes before a name that would start with a digit."""
    text = unicodedata.normalize("NFKC", text[:200]).lower().replace("%", " pct ")
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()
    name = "_".join(words)[:60]
    if name[:1].isdigit():
        return f"{prefix}_{name}"
    return f"{name}_" if name in _keywords() else name


def numbered(names: Iterable[str]) -> list[str]:
    """The names, with a number added to each that came before."""
    names = list(names)
    given = set(names)
    taken: dict[str, None] = {}
    for name in names:
        new, count = name, 1
        while new in taken or (count > 1 and new in given):
            count += 1
            new = f"{name}_{count}"
        taken[new] = None
    return list(taken)


@cache
def _keywords() -> frozenset[str]:
    import duckdb

    with duckdb.connect(config={"threads": 1}) as database:
        words = database.sql(
            "SELECT keyword_name FROM duckdb_keywords() "
            "WHERE keyword_category IN ('reserved', 'type_function')"
        )
        return frozenset(word for (word,) in words.fetchall())
