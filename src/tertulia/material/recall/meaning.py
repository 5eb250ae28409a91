"""Compares texts by meaning. Without an encoder it returns nothing, which is not an error."""

import asyncio
import re
import time
from base64 import b64decode, b64encode
from collections import OrderedDict, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING

from tertulia.errors import TertuliaError
from tertulia.models.base import ProgressSink
from tertulia.models.encoder.loading import ENGLISH, MULTILINGUAL
from tertulia.room.signals import Progress
from tertulia.text.language import Language, language_of

if TYPE_CHECKING:
    from tertulia.material.recall.vectors import Embedder

Loader = Callable[[str, ProgressSink], Awaitable["Embedder"]]

_VECTORS_KEPT = 20_000
_CHARACTERS_EMBEDDED = 1_500
_SECONDS_BEFORE_RETRY = 300
_TEXTS_SAMPLED = 15
# Work is handed to a thread in pieces, so that it can be stopped between them.
_BATCH = 16
_TEXTS_WORTH_A_NOTICE = 100
_RULE = re.compile(r"([^\w\s])\1{3,}")


def encoder_for(texts: Sequence[str]) -> str:
    sample = [language_of(text) for text in texts[:: len(texts) // _TEXTS_SAMPLED + 1]]
    foreign = sum(language not in (None, Language.ENGLISH) for language in sample)
    return MULTILINGUAL if foreign > len(sample) / 4 else ENGLISH


def shared_encoder(question: str, texts: Sequence[str]) -> str:
    return MULTILINGUAL if encoder_for([question]) == MULTILINGUAL else encoder_for(texts)


class Meaning:
    def __init__(self, load: Loader) -> None:
        self._load = load
        self._encoders: dict[str, Embedder] = {}
        self._loading: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._retry_at: dict[str, float] = {}
        self._vectors: OrderedDict[tuple[str, str], bytes] = OrderedDict()

    async def digest(self, repo: str, texts: Sequence[str], progress: ProgressSink) -> str:
        vectors = await self._embed(repo, texts, progress)
        return f"{repo} {b64encode(b''.join(vectors)).decode()}" if vectors else ""

    async def nearness(
        self,
        repo: str,
        question: str,
        texts: Sequence[str],
        progress: ProgressSink,
        digest: str = "",
    ) -> list[float]:
        """Each text's cosine with the question, if there is an encoder. `digest` has vectors."""
        asked = await self._embed(repo, [question], progress) if texts else []
        if not asked:
            return []
        from tertulia.material.recall.vectors import cosines

        vectors = _unpacked(digest, repo, len(texts), len(asked[0]))
        return cosines(asked[0], vectors or await self._embed(repo, texts, progress))

    async def _embed(self, repo: str, texts: Sequence[str], progress: ProgressSink) -> list[bytes]:
        if (encoder := await self._encoder(repo, progress)) is None:
            return []
        keys = [(repo, text[:_CHARACTERS_EMBEDDED]) for text in texts]
        known = {key: self._vectors[key] for key in keys if key in self._vectors}
        missing = [key for key in dict.fromkeys(keys) if key not in known]
        if len(missing) >= _TEXTS_WORTH_A_NOTICE:
            progress(Progress(f"Indexing {len(missing):,} passages"))
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            made = await asyncio.to_thread(_vectors_of, [text for _, text in batch], encoder)
            known.update(zip(batch, made, strict=True))
        for key, vector in known.items():
            self._vectors[key] = vector
            self._vectors.move_to_end(key)
        while len(self._vectors) > _VECTORS_KEPT:
            self._vectors.popitem(last=False)
        return [known[key] for key in keys]

    async def _encoder(self, repo: str, progress: ProgressSink) -> "Embedder | None":
        async with self._loading[repo]:
            if repo not in self._encoders and time.monotonic() >= self._retry_at.get(repo, 0):
                try:
                    self._encoders[repo] = await self._load(repo, progress)
                except (TertuliaError, OSError):
                    self._retry_at[repo] = time.monotonic() + _SECONDS_BEFORE_RETRY
                    progress(Progress("No sentence encoder, so searching by words alone"))
        return self._encoders.get(repo)


def _vectors_of(texts: list[str], encoder: "Embedder") -> list[bytes]:
    from tertulia.material.recall.vectors import vector_of

    # A ruled line would use up the encoder's window, at a token for each character.
    return [vector_of(_RULE.sub(" ", text), encoder) for text in texts]


def _unpacked(digest: str, repo: str, count: int, width: int) -> list[bytes]:
    """A digest's vectors, or none unless this encoder made it from this many texts."""
    maker, _, packed = digest.partition(" ")
    try:
        data = b64decode(packed) if maker == repo else b""
    except ValueError:
        return []
    is_whole = len(data) == count * width
    return [data[at : at + width] for at in range(0, len(data), width)] if is_whole else []
