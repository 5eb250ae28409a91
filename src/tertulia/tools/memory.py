"""Notes in the order in which they were made."""

from collections.abc import Iterable

from tertulia.material.recall.index import Index
from tertulia.text.terms import terms


class Memory:
    def __init__(self, notes: Iterable[str] = ()) -> None:
        self.notes = list(notes)

    def newest(self, most: int) -> list[str]:
        return self.notes[max(0, len(self.notes) - most) :]

    def matching(self, query: str, most: int) -> list[str]:
        return [self.notes[at] for at in sorted(self._ranked(query)[:most])]

    def hybrid(self, query: str, most: int) -> list[str]:
        """Picks two thirds of the notes by shared words, and the rest from the newest."""
        chosen = [*self._ranked(query)[: most - most // 3], *reversed(range(len(self.notes)))]
        return [self.notes[at] for at in sorted([*dict.fromkeys(chosen)][:most])]

    def _ranked(self, query: str) -> list[int]:
        scores = Index(self.notes).scores(dict.fromkeys(terms(query), 1.0))
        return sorted(scores, key=lambda at: (-scores[at], -at))
