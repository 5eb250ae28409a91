"""Which format a room is in."""

from tertulia.formats import panel
from tertulia.formats.meeting import agenda
from tertulia.formats.steps import Step
from tertulia.room.state import RoomState


def next_step(room: RoomState) -> Step:
    return agenda.next_step(room, room.meeting) if room.meeting else panel.next_step(room)
