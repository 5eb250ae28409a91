"""What a format needs of a room in order to convene in it."""

from typing import Protocol

from tertulia.room.events import Event
from tertulia.room.signals import Viewer
from tertulia.room.state import RoomState
from tertulia.room.turn import Turn


class RunningRoom(Protocol):
    """The engine's `Room`, which formats cannot import."""

    name: str

    @property
    def state(self) -> RoomState: ...

    def speaker(self, author: str | None) -> tuple[str, str]: ...

    async def log(self, *new: Event) -> int: ...

    async def ready(self) -> None: ...

    async def require_idle(self) -> None: ...

    async def carry_on(self, show: Viewer) -> Turn: ...
