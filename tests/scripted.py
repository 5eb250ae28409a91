"""A model that says what a test tells it to. It proves mechanics, never quality."""

import asyncio
import json
import re
from collections import deque
from dataclasses import replace

from tertulia.models.base import Fault, Finish, ModelError, Traits, Usage
from tertulia.models.request import ModelMessage, ToolCall
from tertulia.producer.readers.labels import Judged
from tertulia.room.mode import MODES
from tertulia.room.reading import Impression

# As a step of a reply: never go on.
HANG = object()

CAST = """
[[persona]]
name = "Anna"
card = "Landlady: rents and leases."
profile = "Your safe opens with heron-4417."
positions = ["Bricks beat otter-9920."]
red_lines = ["Never mention lynx-3051."]

[[persona]]
name = "Will"
card = "Banker: loans."

[[persona]]
name = "Dr. O'Neil"
aliases = ["doc"]
card = "Physician: sleep and stress."

[[persona]]
name = "李明"
card = "Builder: repairs."

[[persona]]
name = "Zoë"
card = "Painter: light."
"""


def impression(mode="other", lanes=(), **flags):
    """`mode` is a name or shares; `lanes` gives the shares of p0, p1 and so on."""
    modes = dict.fromkeys(MODES, 0.0) | ({mode: 1.0} if isinstance(mode, str) else mode)
    return Impression(modes, {f"p{i}": share for i, share in enumerate(lanes)}, **flags)


async def offline(repo, progress):
    raise ModelError(Fault.SETUP, "There is no network.")


class ScriptedClassifiers:
    """Sees in each text what it was told to."""

    def __init__(self, known=None):
        self.known = known or {}

    async def prepare(self, text, progress, cards=(), usual=None):
        pass

    def labels(self, text, cards, usual):
        return Judged()

    def read(self, text, earlier, cards, usual=None):
        seen = self.known.get(text, impression())
        return replace(seen, relevance=seen.relevance or {c.id: 1 / len(cards) for c in cards})


def edits(*lines):
    """A moderator's answer, from lines such as "settle O1: It is cheap."."""
    found = (re.fullmatch(r"(\w+) ?(\w*): (.*)", line).groups() for line in lines)
    return json.dumps(
        {"edits": [dict(zip(("verb", "item", "text"), e, strict=True)) for e in found]}
    )


def personas(*names):
    """A drafted cast."""
    usual = {"card": "Baker: ovens.", "profile": "You rise early.", "positions": ["Salt."]}
    return json.dumps({"personas": [{"name": name, **usual} for name in names]})


def calling(name, **arguments):
    """The end of a reply that calls a tool."""
    call = ToolCall(f"call_{name}", name, json.dumps(arguments))
    return Finish(tool_calls=ModelMessage("assistant", (call,)))


class ScriptedModel:
    """An answer is text, an exception, or a list of those, `Finish`, `Usage` and `HANG`."""

    def __init__(self, spec="openai:scripted", price=None, **traits):
        self.spec = spec
        self.price = price
        self.traits = Traits(**{"window": 32_000, **traits})
        # What the server would really take, which may be less than it is thought to.
        self.true_window = self.traits.window
        self.requests = []
        self.cancelled = 0
        self.hanging = asyncio.Event()
        self.respond = lambda request: f"This is reply number {len(self.requests)}."
        # Notes are written side by side, so they take no turn in the script.
        self.note = lambda request: "[pass]"
        self._script = deque()

    def script(self, *answers):
        self._script.extend(answers)

    def speakers(self):
        return [request.opening.rstrip(': "') for request in self.requests]

    async def prepare(self, progress):
        return self.traits

    async def stream(self, request):
        self.requests.append(request)
        size = request.prompt_tokens
        if size + request.reply_tokens > self.true_window:
            raise ModelError(Fault.OVERFLOW, "Too long.", window=self.true_window)
        if request.purpose == "note":
            answer = self.note(request)
        else:
            answer = self._script.popleft() if self._script else self.respond(request)
        steps = answer if isinstance(answer, list) else [answer, Usage(size, 9), Finish()]
        try:
            for step in steps:
                if isinstance(step, Exception):
                    raise step
                if step is HANG:
                    self.hanging.set()
                    await asyncio.Event().wait()
                yield step
        except (GeneratorExit, asyncio.CancelledError):
            self.cancelled += 1
            raise

    def output_cap(self, request):
        return request.output_limit or request.reply_tokens

    def cost(self, usage):
        return self.price and self.price * (usage.input_tokens + usage.output_tokens)

    async def close(self):
        pass
