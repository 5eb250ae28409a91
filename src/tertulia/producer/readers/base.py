"""What a reader is, and the simplest one."""

from typing import Protocol

from tertulia.models.caller import Caller
from tertulia.producer.cues import read_cues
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
        return 5.0

    async def read(self, view: PublicView, caller: Caller) -> Reading:
        return read_cues(view)
