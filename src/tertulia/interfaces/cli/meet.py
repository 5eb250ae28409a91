"""The `meet` command."""

import shlex
from typing import Annotated

from cyclopts import Parameter

from tertulia.errors import InputError
from tertulia.interfaces.cli.flags import NO_ROOM_FLAGS, Json, RoomFlags, open_home
from tertulia.interfaces.cli.streams import given_text, print_json


async def meet(
    topic: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    turns: int | None = None,
    estimate: bool = False,
    json: Json = False,
    flags: RoomFlags = NO_ROOM_FLAGS,
) -> int:
    """Have the cast work a topic into a document. Ctrl-C pauses it.

    Parameters
    ----------
    topic
        The question, or - for stdin. In a meeting's --room it steers; leave it out to resume.
    turns
        The most expert turns to take from here; 30 for a new meeting.
    estimate
        Only say what it could cost.
    """
    from dataclasses import asdict

    from tertulia.engine.people import checked_author
    from tertulia.formats.meeting import convening as meetings
    from tertulia.interfaces.cli.screen import Screen, worded_cost
    from tertulia.interfaces.cli.session import stopped_by_ctrl_c

    if topic is None and flags.room is None:
        raise InputError("Give a topic in quotes, or the --room of a meeting to resume.")
    if topic is not None:
        topic = meetings.checked_topic(given_text(topic))
    most = meetings.DEFAULT_TURNS if turns is None else meetings.checked_turns(turns)
    checked_author(flags.author)
    async with open_home() as home:
        if flags.room and topic is None:
            meetings.meeting_of(await home.open(flags.room))
        async with flags.entered(home, on_trial=estimate) as room:
            screen = Screen([each.card.id for each in room.state.cast.personas], aside=True)
            if (held := room.state.meeting) and turns is None:
                most = held.turn_limit - held.turns_used
            outlook = meetings.estimate(room, most, home.models)
            cost = worded_cost(outlook.cost)
            screen.note(f"Up to {outlook.turns} turns and about {outlook.calls} calls, for {cost}.")
            if estimate:
                if json:
                    print_json(asdict(outlook))
                return 0
            await meetings.take_up(room, topic, turns, flags.author)
            with stopped_by_ctrl_c(room):
                await meetings.sit(room, screen)
            screen.settle()
            report = meetings.report(room)
            print_json(report) if json else print(report["document"])
            if why := room.state.turns[-1].why:
                screen.note(why, "yellow")
            screen.note(f"To go on: tertulia meet --room {shlex.quote(room.name)} --turns N")
            lacks_document = bool(meetings.meeting_of(room).failed_report)
            return int(lacks_document or report["ended"] in ("failed", "stopped"))
