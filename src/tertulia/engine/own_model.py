"""Lets a user's Python function act as a model."""

import asyncio
import inspect
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass

from tertulia.models.base import Chunk, Fault, Finish, ModelError, ProgressSink, Traits, Usage
from tertulia.models.request import Request


@dataclass(frozen=True)
class OwnModel:
    """A function that acts as a model. A room names it as `own:NAME`."""

    name: str
    # Takes a system message and a user message, and returns the reply whole or in pieces.
    reply: Callable[[str, str], str | Awaitable[str] | AsyncIterator[str]]
    # In tokens.
    window: int = 32_000


class OwnModelAdapter:
    def __init__(self, model: OwnModel) -> None:
        self.spec, self._model = f"own:{model.name}", model

    async def prepare(self, progress: ProgressSink) -> Traits:
        return Traits(self._model.window, tool_style="tag", sees_pictures=False)

    async def stream(self, request: Request) -> AsyncGenerator[Chunk, None]:
        try:
            # In a thread, so that a function which blocks holds up no other room.
            given = await asyncio.to_thread(self._model.reply, request.system, request.user)
            if isinstance(given, AsyncGenerator):
                async with aclosing(given):
                    async for piece in given:
                        yield _text(piece)
            elif isinstance(given, AsyncIterator):
                async for piece in given:
                    yield _text(piece)
            else:
                yield _text(await given if inspect.isawaitable(given) else given)
        except Exception as error:
            cause = f"{self.spec} failed ({type(error).__name__}: {error})."
            raise ModelError(Fault.UNAVAILABLE, cause) from error
        yield Finish()

    def output_cap(self, request: Request) -> int:
        return request.reply_tokens

    def cost(self, usage: Usage) -> float | None:
        return None

    async def close(self) -> None:
        """Does nothing: the function's owner closes whatever it uses."""


def _text(piece: object) -> str:
    if not isinstance(piece, str):
        raise TypeError(f"it gave {type(piece).__name__}, not text")
    return piece
