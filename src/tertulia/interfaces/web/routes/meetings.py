"""Meetings. To pause one, stop its turn; to steer it, send a message."""

from fastapi import APIRouter

from tertulia.formats.meeting import convening as meetings
from tertulia.interfaces.web.access import OwnedHome, OwnedRoom
from tertulia.interfaces.web.bodies import Body, Named

router = APIRouter(prefix="/api/rooms/{room}/meeting", tags=["meetings"])


class NewMeeting(Body):
    topic: str
    turns: int = meetings.DEFAULT_TURNS


class Sitting(Body):
    turns: int | None = None


@router.post("", status_code=201)
async def convene_meeting(live_home: OwnedHome, live: OwnedRoom, new: NewMeeting) -> Named:
    """Start a meeting. An empty room becomes it; a room with messages is copied, and unchanged."""
    return Named.of(await live_home.convene(live, new.topic, new.turns))


@router.get("/estimate")
async def estimate_meeting(
    live_home: OwnedHome, live: OwnedRoom, turns: int = meetings.DEFAULT_TURNS
) -> meetings.Estimate:
    return meetings.estimate(live.room, meetings.checked_turns(turns), live_home.home.models)


@router.post("/sittings", status_code=204)
async def resume_meeting(live: OwnedRoom, sitting: Sitting) -> None:
    """Resume a meeting. With `turns`, it may take that many from here, even if it had ended."""
    async with live.acting:
        await meetings.resume(live.room, sitting.turns)
        live.run()
