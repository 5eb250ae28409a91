"""Messages gathered within a budget, with no fact parted from its corrections."""

from collections.abc import Collection
from dataclasses import replace

from tertulia.languages.statements import sentences, statement_in
from tertulia.material.recall.corrections import CorrectionIndex
from tertulia.room.view import Line
from tertulia.text.fitting import clipped
from tertulia.text.length import estimate_tokens
from tertulia.text.terms import terms

_LINE_TOKENS = 120
_SHORT_LINE_TOKENS = 50


class Selection:
    """Collects messages, cutting long ones to the `wanted` terms, or with none to their gist."""

    def __init__(
        self, corrections: CorrectionIndex, tokens: int, wanted: Collection[str] = ()
    ) -> None:
        self._corrections, self._wanted = corrections, wanted
        self.space = tokens
        self.chosen: dict[int, Line] = {}

    @property
    def lines(self) -> list[Line]:
        return [self.chosen[position] for position in sorted(self.chosen)]

    def offer(self, position: int) -> None:
        thread, context = self._corrections.thread(position)
        statement = self._corrections.statements.get(position)
        if statement and statement.points_back:
            # Alone, "make that 1,200" says nothing.
            thread += [at for meant in context[:1] for at in self._corrections.thread(meant)[0]]
        if self._take(thread):
            for meant in context:
                self._take(self._corrections.thread(meant)[0])

    def _take(self, positions: list[int]) -> bool:
        for most in (_LINE_TOKENS, _SHORT_LINE_TOKENS):
            lines = {at: self._shortened(at, most) for at in positions if at not in self.chosen}
            cost = sum(estimate_tokens(f"{line.name}: {line.text}\n\n") for line in lines.values())
            if cost <= self.space:
                self.chosen |= lines
                self.space -= cost
                return True
        return False

    def _shortened(self, position: int, most: int) -> Line:
        line, statement = (
            self._corrections.lines[position],
            self._corrections.statements.get(position),
        )
        gist = statement.gist if statement else ""
        text = line.text if self._wanted else gist
        if estimate_tokens(text) > most:
            # A clipped correction could lose the very thing that it says.
            is_correction = statement is not None and statement.updates
            text = self._extract(sentences(text), gist, most, gist_first=is_correction)
        return replace(line, text=text)

    def _extract(self, said: list[str], gist: str, most: int, *, gist_first: bool) -> str:
        def worth(index: int) -> tuple[float, ...]:
            hits = sum(term in self._wanted for term in set(terms(said[index])))
            stated = said[index] in gist and statement_in(said[index])
            weight = stated.weight if stated else 0
            return gist_first and bool(stated and stated.retracts), hits, weight

        first, *rest = sorted(range(len(said)), key=worth, reverse=True)
        kept = {first: clipped(said[first], _LINE_TOKENS)[0]}
        most -= estimate_tokens(kept[first])
        # A sentence's successor often completes it.
        for index in sorted(rest[:20], key=lambda index: index != first + 1):
            if (cost := estimate_tokens(f"… {said[index]}")) <= most:
                kept[index] = said[index]
                most -= cost
        return " ".join(
            f"… {kept[i]}" if i and i - 1 not in kept else kept[i] for i in sorted(kept)
        )
