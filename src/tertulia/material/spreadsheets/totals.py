"""Tells the rows that add up other rows from the records, so that nothing is counted twice."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from tertulia.material.spreadsheets.notes import Notes, some
from tertulia.material.spreadsheets.numbers import marks_shown, read_number, read_numbers
from tertulia.material.spreadsheets.sheet import NOT_CALCULATED, Cell, Row, shown

_SUM = (
    r"(?:(?:grand|sub|sous)[- ]?)?tota(?:l|ls|le|les|li|al|ux|is)(?: g[eé]n[eé]ral| geral)?"
    r"|sum|summe|(?:gesamt|zwischen|end)(?:summe|ergebnis)|gesamt|insgesamt|suma|soma|somme|summa"
    r"|razem|итого|всего"
)
_CJK_SUM = "[合总總小共累][计計]|总和|합계|소계|총계"
_MEAN = r"average|avg|mean|median|durchschnitt|mittelwert|moyenne|promedio|平均值?"
TOTAL = re.compile(rf"(?i)\b(?:{_SUM})\b|{_CJK_SUM}|^(?:{_MEAN}):?$")
_ONLY_TOTAL = re.compile(rf"(?i)\W*(?:{_SUM}|{_CJK_SUM}|{_MEAN})(?: \(.*\))?\W*")
_LABEL_CHARACTERS = 60
# How many earlier totals and headings a sum may reach back to.
_STARTS = 40


def without_totals(rows: Sequence[Row], headings: set[int], notes: Notes) -> list[Row]:
    """`headings` has the numbers of the rows that hold nothing but a text."""
    records = [row for row in rows if row.number not in headings]
    if len(records) < 2:
        return list(rows)
    search = _Search(records)
    search.run()
    if totals := search.totals:
        # The last is most often the grand total, so it must not be cut from the list.
        notes.add(f"Rows of totals were left out: {_listed([totals[-1], *totals[:-1]], 20)}")
        under = [row for row in records[-5:] if row.number > totals[-1].number]
        if len(under) < min(5, len(records) - len(totals)):
            search.unsure += [row for row in under if row not in search.unsure]
    if search.unequal:
        notes.doubt(
            "Rows that were left out as totals are not the sum of the rows above them: "
            f"{_listed(search.unequal)}. Check them."
        )
    if search.guessed:
        notes.doubt(
            "Rows that equal the sum of the rows above them were left out as totals: "
            f"{_listed(search.guessed)}. Move any that is a record further up."
        )
    if search.unsure:
        notes.doubt(
            f"Rows that could be totals were kept as data: {_listed(search.unsure)}. "
            "Delete any that is a total."
        )
    numbers = {row.number for row in totals}
    return [row for row in rows if row.number not in numbers]


def _listed(rows: Sequence[Row], most: int = 5) -> str:
    return some([f"row {row.number}: {row.text}" for row in rows], most, "; ")


class _Search:
    """A word alone does not make a total: the row's sums or its empty cells must bear that out."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.totals: list[Row] = []
        self.unequal, self.guessed, self.unsure = list[Row](), list[Row](), list[Row]()
        self.columns = list(zip(*(row.cells for row in rows), strict=True))
        self.labels: dict[int, str] = {}
        self.figures = [at for at, cells in enumerate(self.columns) if _has_figures(cells)]
        for at, cells in enumerate(self.columns):
            words: Iterable[str] = (cell for cell in set(cells) if isinstance(cell, str))
            if self.figures and at > self.figures[-1] and self.figures[0] == 0:
                # A remark such as "total loss" labels nothing.
                words = filter(_ONLY_TOTAL.fullmatch, words)
            elif at in self.figures:
                words = (word for word in words if not word[-1:].isdigit())
            if found := {w for w in words if len(w) < _LABEL_CHARACTERS and TOTAL.search(w)}:
                self.labels |= {n: shown(cell) for n, cell in enumerate(cells) if cell in found}
        plain = [row for n, row in enumerate(rows[:-1][:300]) if n not in self.labels]
        # The columns of text that a record fills.
        self.usual = [
            at
            for at in range(len(self.columns))
            if at not in self.figures
            and sum(row.cells[at] != "" for row in plain) >= 0.6 * len(plain) > 0
        ]
        # Labels such as "Total Fitness", once a row has shown them to be names.
        self.names: set[str] = set()
        # Whether a row with no text has turned out to be a record.
        self.has_bare_records = False
        self.sums: dict[int, list[float]] = {}

    def run(self) -> None:
        last = len(self.rows) - 1
        unnamed = [n for n, cell in enumerate(self.columns[0]) if cell == "" and self._is_bare(n)]
        suspects = sorted({*self.labels, *unnamed, last})
        gaps = (n for n, (a, b) in enumerate(pairwise(self.rows), 1) if b.number > a.number + 1)
        breaks = sorted({*gaps, *suspects}, reverse=True)
        # Where a sum may start, each with how many totals lie above it and what they come to.
        taken = dict.fromkeys(self.figures, 0.0)
        starts = [(0, 0, dict(taken))]
        following = dict(pairwise([*sorted(self.labels), last + 1]))
        for n in suspects:
            is_record = self.has_bare_records and n not in self.labels and n != last
            if is_record or self.labels.get(n) in self.names:
                continue
            while breaks and breaks[-1] <= n:
                if (start := breaks.pop()) not in (n, starts[-1][0]):
                    starts.append((start, len(self.totals), dict(taken)))
            spans = [(s, n, len(self.totals) - k, t) for s, k, t in starts[:1] + starts[-_STARTS:]]
            if following.get(n, n) - n > 2:
                spans += [(n + 1, following[n], 0, taken), (n + 1, last + 1, 0, taken)]
            judge = self._is_labelled_total if n in self.labels else self._is_unlabelled_total
            if judge(n, *self._agreement(n, spans, taken)):
                self.totals.append(self.rows[n])
                for at in self.figures:
                    taken[at] += self._sum(at, n, n + 1)
                starts.append((n + 1, len(self.totals), dict(taken)))

    def _agreement(
        self, n: int, spans: list[tuple[int, int, int, dict[int, float]]], taken: dict[int, float]
    ) -> tuple[int, int]:
        """In how many columns a row is the sum of a run of records, and how long that run is."""
        best = (0, 0)
        if n not in self.labels and not self._could_be_sum(n):
            return best
        own = {at: value for at in self.figures if (value := self._sum(at, n, n + 1))}
        if n not in self.labels and not self._is_bare(n):
            # A figure that another row also has is no sign: the rest may be zeros.
            own = {a: v for a, v in own.items() if self.columns[a].count(self.columns[a][n]) == 1}
        for start, end, totals, before in spans:
            count = end - start - totals
            # Each figure may have been rounded for display.
            equal = sum(
                abs(self._sum(at, start, end) - taken[at] + before[at] - value)
                <= min(0.0051 * count**0.5 + 0.005, abs(value) / 1000)
                for at, value in own.items()
                if count > 0
            )
            if equal and equal * 2 >= len(own) - 1:
                best = max(best, (equal, count))
        return best

    def _is_unlabelled_total(self, n: int, equal: int, count: int) -> bool:
        row = self.rows[n]
        if count > 1 and self._is_bare(n) and not self.has_bare_records:
            if equal == 1 and count <= 5 and n < len(self.rows) - 1:
                self.guessed.append(row)
            return True
        if count > 5 or (count > 2 and (equal > 1 or self._has_gaps(n))):
            self.guessed.append(row)
            return True
        if count > 2 or (self._is_bare(n) and n == len(self.rows) - 1):
            self.unsure.append(row)
        self.has_bare_records = True
        return False

    def _is_labelled_total(self, n: int, equal: int, count: int) -> bool:
        row, label = self.rows[n], self.labels[n]
        is_plain, has_gaps = bool(_ONLY_TOTAL.fullmatch(label)), self._has_gaps(n)
        is_alone = all(row.cells[at] in ("", label) for at in self.usual)
        is_last = all(each in self.labels for each in range(n + 1, min(n + 5, len(self.rows))))
        names_group = n > 0 and any(
            (text := shown(self.rows[n - 1].cells[at])) and text != label and text in label
            for at in self.usual
        )
        # A row that is filled like a record needs a longer run to rule out chance.
        least = 1 if is_plain or has_gaps or names_group else 2 if is_alone else 6 // max(equal, 1)
        if equal and (count >= max(least, 1) or (is_alone and self.totals)):
            return True
        if NOT_CALCULATED in row.cells and (is_plain or is_alone):
            return True
        signs = (is_plain, has_gaps, is_alone and is_last)
        if sum(signs) > 1:
            is_mean = (self.totals or has_gaps) and re.fullmatch(_MEAN, label.lower().strip(":"))
            if not is_mean and any(map(read_number, row.cells)):
                self.unequal.append(row)
            return True
        if self.figures and (is_alone or has_gaps or count > 1 or (is_plain and is_last)):
            self.unsure.append(row)
        if not (is_plain or has_gaps):
            self.names.add(label)
        return False

    def _has_gaps(self, n: int) -> bool:
        return any(self.rows[n].cells[at] == "" for at in self.usual)

    def _is_bare(self, n: int) -> bool:
        return bool(self.usual) and all(self.rows[n].cells[at] == "" for at in self.usual)

    def _could_be_sum(self, n: int) -> bool:
        """Spares a long table the adding up, unless its last row stands out."""
        if n < 300 or self._has_gaps(n):
            return True
        sizes = ([_size(cell) for cell in self.columns[at][n - 50 : n + 1]] for at in self.figures)
        return any(each[-1] > 5 * max(each[:-1]) for each in sizes)

    def _sum(self, at: int, start: int, end: int) -> float:
        if at not in self.sums:
            numbers = read_numbers(self.columns[at])
            mark = "," if marks_shown(numbers.values()) == {","} else "."
            values = {cell: float(number.value(mark)) for cell, number in numbers.items()}
            self.sums[at] = [0.0, *accumulate(values.get(cell, 0.0) for cell in self.columns[at])]
        return self.sums[at][end] - self.sums[at][start]


def _has_figures(cells: Sequence[Cell]) -> bool:
    sample = [cell for cell in cells[:: len(cells) // 200 + 1] if cell != ""]
    return sum(bool(read_number(cell)) for cell in sample) * 2 >= max(len(sample), 1)


def _size(cell: Cell) -> float:
    return abs(float(number.value("."))) if (number := read_number(cell)) else 0
