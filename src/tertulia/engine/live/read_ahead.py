"""Has the embedded model read the known start of a room's next prompt while someone types."""

import asyncio
import copy
from collections.abc import Iterator, Sequence
from contextlib import aclosing, contextmanager, suppress

from tertulia.errors import TertuliaError
from tertulia.material.recall.finder import Finder
from tertulia.models.base import Model, ProgressSink, Traits
from tertulia.models.registry import Registry, is_embedded, is_on_disk
from tertulia.replies.evidence import Evidence, Quoted
from tertulia.replies.prompt import Cue, PromptBuilder
from tertulia.room.documents import Document
from tertulia.room.staging import Staging
from tertulia.room.state import RoomState
from tertulia.room.turn import Turn
from tertulia.room.view import Line


class ReadAhead:
    """Warms the model's cache. One serves every room, as the model holds one prompt at a time."""

    def __init__(self, models: Registry, finder: Finder) -> None:
        self._models, self._finder = models, finder
        self._real_work = 0
        self._read: tuple[str, int] | None = None
        self._reading: asyncio.Task[None] | None = None
        self._loading: asyncio.Task[Traits | None] | None = None

    def warm(self, room_id: str, room: RoomState) -> None:
        is_busy = self._real_work or (self._reading and not self._reading.done())
        if is_busy or self._read == (room_id, room.seq) or not is_on_disk(room.settings.model):
            return
        self._read = room_id, room.seq
        self._reading = asyncio.create_task(self._read_ahead(room))

    def connect(self) -> None:
        """Loads the default hosted model's slow imports early. Nothing is sent to it."""
        with suppress(TertuliaError):
            if not is_embedded(spec := self._models.default):
                self._loading = asyncio.create_task(_load(self._models.get(spec)))

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._real_work += 1
        self._read = None
        if self._reading:
            self._reading.cancel()
        try:
            yield
        finally:
            self._real_work -= 1

    async def close(self) -> None:
        if tasks := [task for task in (self._reading, self._loading) if task]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _read_ahead(self, room: RoomState) -> None:
        # A real turn will meet the same error, and report it.
        with suppress(TertuliaError):
            model = self._models.get(room.settings.model)
            if self._loading:
                await asyncio.shield(self._loading)
            # Shielded: the turn that cancels this needs the model loaded too.
            self._loading = asyncio.create_task(_load(model))
            if traits := await asyncio.shield(self._loading):
                await read_ahead(room, model, traits, self._finder)


async def _load(model: Model) -> Traits | None:
    with suppress(TertuliaError):
        return await model.prepare(lambda _: None)
    return None


async def read_ahead(room: RoomState, model: Model, traits: Traits, finder: Finder) -> None:
    # A prompt is made for a turn, so the copy has one that answers nothing yet.
    ahead = copy.copy(room)
    ahead.lines = list(room.lines)
    ahead.turns = [Turn(room.seq + 1, "off", 0, Staging((), ""), (), ())]
    prompt_builder = PromptBuilder(_StandingEvidence(finder))
    prompt = await prompt_builder.build(
        ahead, Cue("", (), reply_tokens=1), traits, 0, lambda _: None
    )
    async with aclosing(model.stream(prompt.request)) as chunks:
        async for _ in chunks:
            pass


class _StandingEvidence(Evidence):
    """Leaves out what is fetched for a question, as the question is not known yet."""

    async def files(
        self,
        room: RoomState,
        documents: Sequence[Document],
        tokens: int,
        edition: str,
        progress: ProgressSink,
        subject: str = "",
        *,
        traits: Traits,
    ) -> Quoted:
        quoted = await super().files(room, documents, tokens, edition, progress, traits=traits)
        return Quoted(quoted.standing)

    async def facts(self, room: RoomState, progress: ProgressSink) -> list[str]:
        return []

    async def recalled(
        self, room: RoomState, folded: Sequence[Line], tokens: int, progress: ProgressSink
    ) -> list[Line]:
        return []
