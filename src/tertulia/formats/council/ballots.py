"""Ballots from a spreadsheet: a row for each critic and proposal."""

import re
from collections.abc import Sequence

from tertulia.errors import InputError
from tertulia.formats.council.counting import Entrant, Mark, Poll
from tertulia.formats.council.criteria import HIGHEST, LOWEST, read_score
from tertulia.material.tables import Row, read_table
from tertulia.room.council_events import Rule
from tertulia.text.names import fold, without_accents

_ALIASES = dict.fromkeys(
    ("back", "backed", "backing", "backs proposal", "backed proposal", "vote", "supports"), "backs"
)
_YES = {"yes", "y", "true", "x", "1", "✓", "✔", "是"}
_NO = {"no", "n", "false", "0", "否"}
_BLANK = {"", "-", "–", "—", "na", "none"}
_PUNCTUATION = re.compile(r"(?<!\d)[^\w+#]|[^\w+#](?!\d)")
_MOST_CRITICS, _MOST_ROWS = 100, 5000


def read_ballots(text: str, source: str, rule: Rule) -> Poll:
    criteria = [each.name for each in rule.criteria]
    rows = read_table(text, source, ["critic", "proposal", "author", *criteria], _ALIASES)
    if len(rows) > _MOST_ROWS:
        raise InputError(f"{source} has {len(rows):,} rows, and the limit is {_MOST_ROWS:,}.")
    sheet = _Sheet(source)
    marks = [sheet.mark(row, criteria) for row in rows]
    entrants = [Entrant(label, author) for label, (author, _) in sheet.authors.items()]
    if all(mark.critic == sheet.authors[mark.proposal][0] for mark in marks):
        raise InputError(f"{source} has nothing to count. Add scores by others than the authors.")
    poll = Poll(entrants, marks, sheet.backing(rows, marks))
    if len(poll.critics) > _MOST_CRITICS:
        raise InputError(f"{source} has {len(poll.critics)} critics; the limit is {_MOST_CRITICS}.")
    return poll


def _key(name: str) -> str:
    """Case, accents, spaces and punctuation tell no two names apart, except between digits."""
    plain = without_accents(fold(name))
    return _PUNCTUATION.sub("", plain) or plain


class _Sheet:
    def __init__(self, source: str) -> None:
        self._source = source
        # Folded -> as first written. "gpt" must not get to score what "GPT" wrote.
        self._people: dict[str, str] = {}
        self._labels: dict[str, str] = {}
        # Label -> its author, and the row that first said so.
        self.authors: dict[str, tuple[str, int]] = {}
        self._scored: dict[tuple[str, str], int] = {}

    def mark(self, row: Row, criteria: Sequence[str]) -> Mark:
        critic, author = (self._name(row, key, self._people) for key in ("critic", "author"))
        label = self._name(row, "proposal", self._labels)
        known, first = self.authors.setdefault(label, (author, row.number))
        if known != author:
            raise self._fault(row, f"{label} is by {author} here, but by {known} in row {first}")
        if (first := self._scored.setdefault((critic, label), row.number)) != row.number:
            raise self._fault(row, f"it is a duplicate, as {critic} scored {label} in row {first}")
        scores = {}
        for name in criteria:
            if (score := read_score(cell := row.cells[name])) is None:
                given = f"“{cell[:20]}”" if cell else "empty"
                scale = f"a whole number from {LOWEST} to {HIGHEST}"
                raise self._fault(row, f"{name} is {given}, and must be {scale}")
            scores[name] = score
        return Mark(critic, label, scores)

    def backing(self, rows: Sequence[Row], marks: Sequence[Mark]) -> dict[str, str]:
        """Reads whom each critic backs. The column either names a proposal or ticks its row."""
        cells = [_key(row.cells.get("backs", "")) for row in rows]
        given = set(cells) - _BLANK
        is_ticked, is_named = given <= _YES | _NO, given <= self._labels.keys()
        backing: dict[str, str] = {}
        for row, mark, cell in zip(rows, marks, cells, strict=True):
            if cell in _BLANK or (is_ticked and not is_named and cell in _NO):
                continue
            label = mark.proposal if is_ticked and not is_named else self._labels.get(cell)
            if label is None:
                raise self._fault(row, f"backs is “{cell[:20]}”, which is no proposal's label")
            if is_ticked and len(given) == 1 and label != mark.proposal and "" in cells:
                raise self._fault(
                    row, f"backs is “{cell}”, a tick or a label; write yes for a tick"
                )
            if backing.setdefault(mark.critic, label) != label:
                raise self._fault(
                    row, f"{mark.critic} backs both {backing[mark.critic]} and {label}"
                )
        return backing

    def _name(self, row: Row, column: str, known: dict[str, str]) -> str:
        if not (name := " ".join(row.cells[column].split())):
            raise self._fault(row, f"{column} is empty")
        return known.setdefault(_key(name), name)

    def _fault(self, row: Row, what: str) -> InputError:
        return InputError(f"{self._source}, row {row.number}: {what}. Correct that row.")
