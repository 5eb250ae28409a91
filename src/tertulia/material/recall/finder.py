"""The search of attachments. Making one is cheap: encoders load when needed."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from tertulia.material.recall.meaning import Loader, Meaning, encoder_for, shared_encoder
from tertulia.material.recall.passages import Passages
from tertulia.material.recall.query import Query
from tertulia.material.recall.ranking import best, blend
from tertulia.models.base import ProgressSink
from tertulia.models.encoder.loading import load_encoder
from tertulia.room.documents import Document, Passage
from tertulia.text.terms import topics

# In passages. A small document is embedded if a question needs it, and a vast one only in part.
_SMALL = 200
_MOST_DIGESTED = 3_000
_MOST_EMBEDDED_FOR_A_QUESTION = 800
_SHORT_LIST = 48
_ROOMS_KEPT = 32
_TERMS_OF_A_SOURCE = 3


class Finder:
    def __init__(self, load: Loader = load_encoder) -> None:
        self.meaning = Meaning(load)
        self._passages_of = lru_cache(maxsize=_ROOMS_KEPT)(Passages)

    async def digest(self, document: Document, progress: ProgressSink) -> Document:
        texts = [passage.text for passage in document.passages]
        if not _SMALL < len(texts) <= _MOST_DIGESTED:
            return document
        digest = await self.meaning.digest(encoder_for(texts), texts, progress)
        return replace(document, digest=digest)

    async def find(
        self,
        question: str,
        earlier: str,
        documents: Sequence[Document],
        tokens: int,
        progress: ProgressSink,
    ) -> list[tuple[Document, Passage]]:
        """The best passages in document order, within `tokens` for their text and place."""
        passages = await asyncio.to_thread(self._passages_of, tuple(documents))
        whole = set(passages.whole(tokens))
        topic = question
        for document in documents:
            topic = topic.replace(document.name, "the file")
        query = Query.of(topic, earlier)
        scores: dict[int, float] = {}
        if len(whole) < len(passages.all) and tokens > 0 and not query.is_general:
            wording = passages.index.scores(query.weights)
            meaning: dict[int, float] = {}
            unread = [at for at, (file, _) in enumerate(passages.all) if not file.digest]
            is_vast = len(unread) > _MOST_EMBEDDED_FOR_A_QUESTION
            listed = set(best(wording, _SHORT_LIST)) if is_vast else None
            for document, positions in zip(documents, passages.ranges, strict=True):
                if positions and positions[0] not in whole:
                    meaning |= await self._nearness(query, document, positions, listed, progress)
            scores = blend(wording, meaning)
        return [passages.all[position] for position in passages.choose(question, scores, tokens)]

    async def source_of(self, text: str, documents: Sequence[Document], usual: str = "") -> str:
        """The file and place that this text names, or else the `usual`, or else speaks of."""
        passages = await asyncio.to_thread(self._passages_of, tuple(documents))
        if named := passages.cited_in(text, usual) or usual:
            return named
        for position in best(passages.index.scores(Query.of(text).weights), 1):
            document, passage = passages.all[position]
            if len(topics(text) & topics(passage.text)) >= _TERMS_OF_A_SOURCE:
                return f"{document.name}, {passage.place}"
        return ""

    async def _nearness(
        self,
        query: Query,
        document: Document,
        positions: range,
        listed: set[int] | None,
        progress: ProgressSink,
    ) -> dict[int, float]:
        texts = {at: passage.text for at, passage in zip(positions, document.passages, strict=True)}
        repo = shared_encoder(query.text, [*texts.values()])
        digest = document.digest if document.digest.startswith(f"{repo} ") else ""
        if not digest and listed is not None:
            texts = {at: text for at, text in texts.items() if at in listed}
        if not texts:
            return {}
        found = await self.meaning.nearness(repo, query.text, [*texts.values()], progress, digest)
        return dict(zip(texts, found, strict=False))
