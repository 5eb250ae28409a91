"""Keeps what a model made of a system prompt on disk, so that a restart need not read it again."""

import hashlib
import os
from contextlib import aclosing, suppress
from pathlib import Path

from tertulia.models.embedded.cache import cache_folder
from tertulia.models.embedded.server import LlamaServer, ServerError

# Each takes about 15 MB.
_MOST_KEPT = 6


def prefix_folder() -> str:
    """As the server takes it. Empty if the cache cannot be written to."""
    with suppress(OSError):
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        return f"{_folder()}{os.sep}"
    return ""


async def load_prefix(server: LlamaServer, model: str, tokens: list[int]) -> None:
    """Leaves the server holding these tokens: from disk, or else read and then saved."""
    name = hashlib.sha256(f"{model} {tokens}".encode()).hexdigest()[:24]
    with suppress(ServerError):
        await server.restore(name)
        return
    with suppress(ServerError, OSError):
        async with aclosing(server.complete({"prompt": tokens, "n_predict": 0})) as events:
            async for _ in events:
                pass
        await server.save(name)
        for stale in sorted(_folder().iterdir(), key=os.path.getmtime)[:-_MOST_KEPT]:
            stale.unlink()


def _folder() -> Path:
    return cache_folder() / "prefixes"
