"""The loop of `tertulia chat`, for a keyboard and for a pipe."""

import signal
import sys

from tertulia.errors import InputError, TertuliaError
from tertulia.interfaces.cli.commands import QUIT, run_line, show_cast
from tertulia.interfaces.cli.session import Session
from tertulia.interfaces.cli.streams import read_lines

_LINES_RECALLED = 6


async def converse(session: Session) -> int:
    if sys.stdin.isatty() and sys.stdout.isatty() and not session.json:
        return await _from_keyboard(session)
    return await _from_pipe(session)


async def _from_pipe(session: Session) -> int:
    # asyncio's own handler would leave Ctrl-C waiting behind the blocking read.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    had_bad_input = False
    for line in filter(str.strip, read_lines()):
        if line.strip() == QUIT:
            break
        try:
            await run_line(session, line)
        except InputError as error:
            session.screen.note(str(error), "red")
            had_bad_input = True
    return 2 if had_bad_input else int(session.has_failed)


async def _from_keyboard(session: Session) -> int:
    from tertulia.interfaces.cli.keyboard import line_editor

    # Taking a message back gives the room a new state, so none is kept here.
    room, session.has_keyboard = session.room, True
    editor = line_editor(lambda: [persona.card for persona in room.state.cast.personas])
    await _welcome(session)
    while True:
        try:
            start, session.typed_ahead = session.typed_ahead, ""
            line = await editor.prompt_async(default=start)
        except KeyboardInterrupt:
            session.screen.note(f"Ctrl-D or {QUIT} leaves.")
            continue
        except EOFError:
            return 0
        if line.strip() == QUIT:
            return 0
        if not line.strip():
            continue
        print()
        before = room.state.seq
        try:
            await run_line(session, line)
        except TertuliaError as error:
            session.screen.note(str(error), "red")
        for turn in (turn for turn in room.state.turns[-1:] if turn.answers > before):
            if turn.failures:
                session.screen.note("/retry tries again.")
            elif turn.artifacts:
                session.screen.note("Ask for changes, or /save it.")


async def _welcome(session: Session) -> None:
    state, screen = session.room.state, session.screen
    screen.note(f"Room {session.room.name}, on {state.settings.model}. /help lists the commands.")
    if state.settings.is_embedded:
        screen.note("The embedded model is small. `tertulia models` shows how to use a better one.")
    screen.note("")
    await show_cast(session)
    screen.note("")
    for line in state.lines[-_LINES_RECALLED:]:
        screen.bubble(line.author, line.name, line.text, trimmed=line.trimmed)
    if state.owes_turn or (state.turns and state.turns[-1].status in (None, "failed")):
        screen.note("The last message has had no full answer. /retry asks again.", "yellow")
