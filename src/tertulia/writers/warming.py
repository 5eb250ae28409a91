"""Has a model read, ahead of time, the part of a room's next prompt that is already known."""

import copy
from collections.abc import Sequence
from contextlib import aclosing

from tertulia.models.base import Model, ProgressSink, Traits
from tertulia.recall.finder import Finder
from tertulia.room.evidence import Document
from tertulia.room.staging import Staging
from tertulia.room.state import RoomState
from tertulia.room.turn import Turn
from tertulia.room.view import Line
from tertulia.writers.briefing import Briefer, Cue
from tertulia.writers.evidence import Evidence, Quoted


async def read_ahead(room: RoomState, model: Model, traits: Traits, finder: Finder) -> None:
    # A prompt is made for a turn, so the copy has one that answers nothing yet.
    ahead = copy.copy(room)
    ahead.lines = list(room.lines)
    ahead.turns = [Turn(room.seq + 1, "off", 0, Staging((), ""), (), ())]
    briefer = Briefer(_StandingEvidence(finder))
    briefing = await briefer.brief(ahead, Cue("", (), reply_tokens=1), traits, 0, lambda _: None)
    async with aclosing(model.stream(briefing.request)) as chunks:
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
    ) -> Quoted:
        quoted = await super().files(room, documents, tokens, edition, progress)
        return quoted if quoted.is_whole else Quoted("")

    async def facts(self, room: RoomState, progress: ProgressSink) -> list[str]:
        return []

    async def recalled(
        self, room: RoomState, folded: Sequence[Line], tokens: int, progress: ProgressSink
    ) -> list[Line]:
        return []
