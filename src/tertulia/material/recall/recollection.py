"""What one room remembers of the messages that were folded out of its prompts."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import TypeVar

from tertulia.material.recall.meaning import Meaning, shared_encoder
from tertulia.material.recall.past import Past
from tertulia.material.recall.query import Query
from tertulia.models.base import ProgressSink
from tertulia.room.view import Line

Key = TypeVar("Key")

# Seats with different windows fold different amounts, and each amount has its own past.
_KEPT = 4


class Recollection:
    """Summarises and searches `folded`, the oldest lines of one room. Results are oldest first."""

    def __init__(self, meaning: Meaning) -> None:
        self._meaning = meaning
        self._pasts: list[Past] = []
        self._using = asyncio.Lock()
        self._summaries: dict[tuple[int, int], list[Line]] = {}
        self._recalled: dict[tuple[int, int, str], list[Line]] = {}

    async def summary(self, folded: Sequence[Line], tokens: int) -> list[Line]:
        if (key := (len(folded), tokens)) not in self._summaries:
            async with self._past(folded) as past:
                lines = await asyncio.to_thread(past.summariser.summary, tokens)
            _keep(self._summaries, key, lines)
        return self._summaries[key]

    async def bearing_on(
        self, question: str, folded: Sequence[Line], tokens: int, progress: ProgressSink
    ) -> list[Line]:
        """The folded messages that bear on a question, within `tokens` as `NAME: TEXT`."""
        if (key := (len(folded), tokens, question)) in self._recalled:
            return self._recalled[key]
        query = Query.of(question)
        if not folded or not query.weights or tokens <= 0:
            return []
        async with self._past(folded) as past:
            wording = await asyncio.to_thread(past.short_list, query)
            texts = [folded[position].text for position in wording]
            repo = shared_encoder(query.text, texts)
            cosines = await self._meaning.nearness(repo, query.text, texts, progress)
            meaning = dict(zip(wording, cosines, strict=False))
            lines = await asyncio.to_thread(past.choose, query, wording, meaning, tokens)
        _keep(self._recalled, key, lines)
        return lines

    @asynccontextmanager
    async def _past(self, folded: Sequence[Line]) -> AsyncIterator[Past]:
        """Lends out an index. It is unlisted meanwhile, as a cancelled call may still use it."""
        async with self._using:
            past = max((p for p in self._pasts if len(p) <= len(folded)), key=len, default=Past())
            self._pasts = [other for other in self._pasts if other is not past]
            if len(past) < len(folded):
                await asyncio.to_thread(past.catch_up, folded)
            yield past
            self._pasts = [past, *self._pasts][:_KEPT]


def _keep(latest: dict[Key, list[Line]], key: Key, lines: list[Line]) -> None:
    latest[key] = lines
    if len(latest) > _KEPT:
        del latest[next(iter(latest))]
