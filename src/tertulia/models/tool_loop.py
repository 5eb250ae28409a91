"""The one tool loop: offer the tools, run those that the model calls, and call it again.

A model's `tool_style` says how the offer is made. Only a small model pays for a call that it
does not need.
"""

import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from tertulia.models.base import Collector, Fault, Finish, Listener, ModelError, Traits
from tertulia.models.request import ModelMessage, Request, ToolCall, ToolOffer, ToolResult
from tertulia.prompts import render
from tertulia.text.fitting import clipped
from tertulia.text.thoughts import without_thoughts

_TAG = re.compile(r"<tool\s+name=[\"']?([\w-]{1,64})[\"']?\s*>(.*?)</tool>", re.S)
_START_OF_A_TAG = re.compile(r"<tool\s|<(?:t(?:o(?:ol?)?)?)?\Z")
_TOKENS_OF_A_CALL = 400
# In characters: a call may follow a preamble that has filled its bubble.
_READ_FOR_A_CALL = 2000

Send = Callable[[Request, Listener], Awaitable[Finish | None]]


async def call_with_tools(
    send: Send, traits: Callable[[], Awaitable[Traits]], request: Request, listener: Listener
) -> Finish | None:
    offer, results = request.tools, list[ToolResult]()
    assert offer
    while offer.tools and len(results) < offer.most_calls:
        style = "tag" if request.given_up == "tools" else (await traits()).tool_style
        reader = _ReadingOn(listener, _READ_FOR_A_CALL * offer.is_expected)
        try:
            finish = await _OFFERS[style](send, request, offer, reader)
        except ModelError as error:
            if error.fault is not Fault.NO_TOOLS or style != "native":
                raise
            request = replace(request, given_up="tools")
            continue
        if not (finish and finish.tool_calls):
            if style == "separate_call":
                break
            return finish if reader.is_heard else None
        listener.discard()
        calls = [part for part in finish.tool_calls.parts if isinstance(part, ToolCall)]
        made = {(each.call.name, each.call.arguments) for each in results}
        if all((call.name, call.arguments) in made for call in calls):
            break
        new = [await _run(offer, call, at) for at, call in enumerate(calls, len(results))]
        results += new
        answer = ModelMessage("user", tuple(new))
        request = replace(request, later=(*request.later, finish.tool_calls, answer))
        # A small model would go on calling for as long as it is asked.
        if style == "separate_call" and not new[-1].text.startswith("Error"):
            break
    return await send(_with_results_as_text(request, request.cue), listener)


async def _run(offer: ToolOffer, call: ToolCall, calls_before: int) -> ToolResult:
    tools = {tool.name: tool for tool in offer.tools}
    try:
        arguments = json.loads(call.arguments or "{}", strict=False)
    except (ValueError, RecursionError):
        arguments = None
    if calls_before >= offer.most_calls:
        return ToolResult(call, "Error: you have no tool calls left.")
    if call.name not in tools:
        return ToolResult(call, f"Error: you have only these tools: {', '.join(tools)}.")
    if not isinstance(arguments, dict):
        return ToolResult(call, "Error: the arguments must be a JSON object.")
    return ToolResult(call, await tools[call.name].run(arguments))


async def _natively(
    send: Send, request: Request, offer: ToolOffer, listener: Listener
) -> Finish | None:
    return await send(request, listener)


async def _by_tag(
    send: Send, request: Request, offer: ToolOffer, listener: Listener
) -> Finish | None:
    plain = _with_results_as_text(request, request.cue)
    cue = f"{plain.cue}\n\n{render('tools', 'en', tools=offer.tools)}"
    reader = _TagReader(listener)
    finish = await send(replace(plain, cue=cue, opening="", grammar="", output=None), reader)
    if called := _call_in(reader.text, offer, request):
        return called
    await reader.flush()
    return finish


async def _in_a_separate_call(
    send: Send, request: Request, offer: ToolOffer, listener: Listener
) -> Finish | None:
    message = clipped(offer.question, _TOKENS_OF_A_CALL)[0]
    cue = render("tools", "small", tools=offer.tools, message=message)
    asked = replace(
        _with_results_as_text(request, cue),
        reply_tokens=min(request.reply_tokens, _TOKENS_OF_A_CALL),
        opening="",
        output=None,
        grammar=render("tools_form", "small", tools=offer.tools),
        copies=True,
        purpose="tools",
    )
    await send(asked, reply := Collector())
    return _call_in(reply.text, offer, request)


_OFFERS = {"native": _natively, "tag": _by_tag, "separate_call": _in_a_separate_call}


def _with_results_as_text(request: Request, cue: str) -> Request:
    """The request without tools, with their results put before the cue's last paragraph."""
    parts = (part for message in request.later for part in message.parts)
    results = [part for part in parts if isinstance(part, ToolResult)]
    matter, gap, order = cue.rpartition("\n\n")
    found = render("tool_results", "en", results=results) + "\n\n" if results else ""
    return replace(request, cue=matter + gap + found + order, later=(), tools=None)


def _call_in(reply: str, offer: ToolOffer, request: Request) -> Finish | None:
    if not (tag := _TAG.search(without_thoughts(reply))):
        return None
    named = (tool.parameters["properties"] for tool in offer.tools if tool.name == tag[1])
    first = {name: tag[2].strip() for name in [*next(named, ())][:1]}
    is_json = tag[2].strip().startswith(('{"', "{}"))
    arguments = tag[2] if is_json else json.dumps(first, ensure_ascii=False)
    call = ToolCall(f"call_{len(request.later)}", tag[1], arguments)
    return Finish(tool_calls=ModelMessage("assistant", (call,)))


class _ReadingOn(Collector):
    """Passes a reply on until the listener has had enough, and then keeps a little more."""

    def __init__(self, listener: Listener, characters: int) -> None:
        super().__init__()
        self._listener, self._characters, self.is_heard = listener, characters, True

    def begin(self) -> None:
        super().begin()
        self.is_heard = True
        self._listener.begin()

    async def hear(self, text: str) -> bool:
        if self.is_heard:
            self.is_heard = await self._listener.hear(text)
        else:
            await super().hear(text)
        return self.is_heard or len(self.text) < self._characters


class _TagReader(Collector):
    """Passes a reply on to a listener, up to the first tag that may be a tool call."""

    def __init__(self, listener: Listener) -> None:
        super().__init__()
        self._listener, self._passed_on = listener, 0

    def begin(self) -> None:
        super().begin()
        self._passed_on = 0
        self._listener.begin()

    async def hear(self, text: str) -> bool:
        # What follows a call can only be a result that the model made up.
        if "</tool>" in self.text and _TAG.search(without_thoughts(self.text)):
            return False
        await super().hear(text)
        tag = _START_OF_A_TAG.search(self.text, self._passed_on)
        return await self.flush(tag.start() if tag else None)

    async def flush(self, end: int | None = None) -> bool:
        text = self.text[self._passed_on : end]
        self._passed_on += len(text)
        return not text or await self._listener.hear(text)
