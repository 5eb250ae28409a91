"""Which format has the room's next step."""

from tertulia.formats import panel
from tertulia.formats.council import protocol
from tertulia.formats.meeting import agenda
from tertulia.formats.steps import Step
from tertulia.room.state import RoomState


def next_step(room: RoomState) -> Step:
    if council := room.sitting:
        return protocol.next_step(room, council)
    return agenda.next_step(room, room.meeting) if room.meeting else panel.next_step(room)
