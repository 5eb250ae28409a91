"""Prompt tokens that the embedded model must read anew for a reply, besides new transcript text.

    .venv/bin/python -m benchmarks.uncached_prompt

It goes through every persona of the English built-in casts. The counts are llama.cpp's own. The
SmolLM2 models share a tokenizer and a prompt edition, so the smallest gives the same counts.
"""

import asyncio
import sys
import tempfile
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from statistics import mean

from benchmarks.conversations import CONVERSATIONS
from tertulia.engine.home import Home
from tertulia.models.base import Usage


class Recorded:
    """Passes calls on to a model, and keeps each request with its usage."""

    def __init__(self, model):
        self._model, self.calls = model, []

    def __getattr__(self, name):
        return getattr(self._model, name)

    async def stream(self, request):
        self.calls.append([request, None])
        async with aclosing(self._model.stream(request)) as chunks:
            async for chunk in chunks:
                if isinstance(chunk, Usage):
                    self.calls[-1][1] = chunk
                yield chunk


async def size_of(model, request):
    async with aclosing(model.stream(request)) as chunks:
        return await anext(chunk.input_tokens async for chunk in chunks if isinstance(chunk, Usage))


async def main(spec="local:smollm2-135m"):
    first, later = [], []
    with tempfile.TemporaryDirectory() as folder:
        async with Home(Path(folder)) as home:
            model = home.models.get(spec)
            home.models.add(recorded := Recorded(model))
            for cast, messages in CONVERSATIONS:
                recorded.calls.clear()
                room = await home.enter(None, cast, model=spec, seed=0)
                for message in messages:
                    await room.send(message)
                before = None
                for request, usage in recorded.calls:
                    known = before.shared if before else ()
                    # The same prompt without its new messages shows how many tokens they take.
                    old = tuple(block for block in request.shared if block in known)
                    new_text = usage.input_tokens - await size_of(
                        model, replace(request, shared=old)
                    )
                    uncached = usage.input_tokens - usage.cached_tokens - new_text
                    (later if before else first).append(uncached)
                    before = request
    print(f"A room's first reply, at most: {max(first)}")
    print(f"The other {len(later)} replies: mean {mean(later):.0f}, at most {max(later)}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
