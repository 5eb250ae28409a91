"""What a reader is, and the simplest one."""

from typing import Protocol

from tertulia.models.caller import Caller
from tertulia.producer.readers.wording.cues import read_cues
from tertulia.producer.readers.wording.signs import completed
from tertulia.room.reading import Reading
from tertulia.room.view import PublicView


class Reader(Protocol):
    @property
    def name(self) -> str: ...

    async def prepare(self, view: PublicView, caller: Caller) -> float:
        """Download and load, however long it takes. Gives the seconds that `read` may then take."""

    async def read(self, view: PublicView, caller: Caller) -> Reading: ...


class RulesReader:
    name = "rules"

    async def prepare(self, view: PublicView, caller: Caller) -> float:
        return 20.0

    async def read(self, view: PublicView, caller: Caller) -> Reading:
        return completed(view, read_cues(view))
