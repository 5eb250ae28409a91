"""The commands that run turns: `ask`, `chat` and `stage`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from tertulia.errors import InputError
from tertulia.files import read_text
from tertulia.interfaces.cli.first_run import offer_models
from tertulia.interfaces.cli.flags import (
    NO_ROOM_FLAGS,
    Json,
    Repeated,
    RoomFlags,
    StagingFlags,
    open_home,
)
from tertulia.interfaces.cli.streams import given_text, print_json, read_all

if TYPE_CHECKING:
    from tertulia.interfaces.cli.session import Session

_NO_STAGING_FLAGS = StagingFlags()


async def ask(
    text: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    call_on: Repeated = (),
    retry: Annotated[bool, Parameter(alias="--anyway")] = False,
    json: Json = False,
    flags: RoomFlags = NO_ROOM_FLAGS,
) -> int:
    """Ask the panel one thing.

    Parameters
    ----------
    text
        Your message, or - to read it from stdin. @Name asks one persona.
    call_on
        Instead of a message: hear from this persona of --room.
    retry
        Instead of a message: answer the last one of --room again, or even though it was held.
    """
    from tertulia.engine.people import checked_author
    from tertulia.engine.room import checked_message
    from tertulia.interfaces.cli.session import Session

    text = text and given_text(text)
    if (text is not None) + bool(call_on) + retry != 1:
        raise InputError("Give one of these: a message in quotes, --call-on NAME or --retry.")
    if text is None and flags.room is None:
        raise InputError("--call-on and --retry continue a room. Name it with --room.")
    message = text is not None and checked_message(text)
    checked_author(flags.author)
    async with open_home() as home:
        if flags.room and not message:
            await home.open(flags.room)
        await offer_models(home, flags, json=json)
        session = Session(room := await flags.enter(home), flags.author, json=json)
        if message:
            turn = await session.say(message)
        elif call_on:
            turn = await session.play(room.call_on(call_on, session.screen))
        else:
            turn = await session.play(room.retry(session.screen))
        if turn.status == "failed":
            _hint(session, "To try again: tertulia ask --retry")
        elif flags.room is None and not json:
            _hint(session, "To go on: tertulia chat")
        return int(session.has_failed)


async def chat(*, json: Json = False, flags: RoomFlags = NO_ROOM_FLAGS) -> int:
    """Talk with the panel. Piped input is one message a line."""
    from tertulia.engine.people import checked_author
    from tertulia.interfaces.cli.conversation import converse
    from tertulia.interfaces.cli.session import Session

    checked_author(flags.author)
    async with open_home() as home:
        await offer_models(home, flags, json=json)
        async with flags.entered(home) as room:
            status = await converse(session := Session(room, flags.author, json=json))
            if not json and (flags.room or room.state.turns):
                _hint(session, "To come back: tertulia chat")
            return status


async def stage(
    cases: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    json: Json = False,
    flags: StagingFlags = _NO_STAGING_FLAGS,
) -> None:
    """Show how each case's last message would be staged. No voice is generated.

    Parameters
    ----------
    cases
        A JSON Lines file with one case a line, or - for stdin.
    """
    from tertulia.interfaces.cli.screen import Screen
    from tertulia.room.reports import staging_report, staging_summary

    text = read_all() if str(cases) == "-" else read_text(cases)
    async with open_home() as home:
        screen = Screen()
        async for staging, names in home.stage(text, str(cases), screen, **flags.settings()):
            screen.settle()
            if json:
                print_json(staging_report(staging, names))
            else:
                print(staging_summary(staging, names))


def _hint(session: "Session", command: str) -> None:
    session.screen.note(f"{command} --room {shlex.quote(session.room.name)}")
