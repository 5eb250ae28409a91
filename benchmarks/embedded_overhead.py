"""Whole turns on the embedded model, against the same prompts sent straight to its llama.cpp.

.venv/bin/python -m benchmarks.embedded_overhead [--model MODEL]
"""

import asyncio
import tempfile
from contextlib import aclosing
from pathlib import Path
from time import monotonic

from benchmarks import runs
from benchmarks.conversations import CONVERSATIONS
from tertulia.engine.home import Home


async def main(options, folder):
    async with Home(folder) as home:
        cast, (opening, *messages) = CONVERSATIONS[0]
        room = await home.enter("r", cast, model=options.model, seed=1)
        server, _ = await home.models.get(options.model)._load(lambda _: None)
        complete, sent = server.complete, []

        async def recorded(body):
            sent.append(again := body | {"n_predict": 1})
            async with aclosing(complete(body)) as events:
                async for event in events:
                    # The fence stops a reply early, so the bare run writes only as much.
                    again["n_predict"] = max(1, event.get("tokens_predicted", 0))
                    yield event

        async def bare(bodies):
            for body in bodies:
                await server._ask("/completion", body)

        server.complete = recorded
        await room.send(opening)
        warming, began = len(sent), monotonic()
        for message in messages:
            await room.send(message)
        ours = monotonic() - began
        await bare(sent[:warming])
        began = monotonic()
        await bare(sent[warming:])
        floor = monotonic() - began
        print(f"{len(messages)} turns: {ours:.1f} s, and {floor:.1f} s bare: {ours / floor:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(runs.parser(__doc__).parse_args(), Path(scratch)))
