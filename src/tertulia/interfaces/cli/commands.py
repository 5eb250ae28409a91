"""The slash commands of `tertulia chat`."""

import os
import re
import shlex
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from pathlib import Path

from tertulia.errors import InputError
from tertulia.interfaces.cli.session import Session
from tertulia.room.card import Presence
from tertulia.room.events import Rating
from tertulia.room.reports import staging_summary
from tertulia.room.staging import DIALS
from tertulia.room.toolset import for_whom

QUIT = "/quit"
_ONWARD_TURNS = 2
_COMMAND = re.compile(r"(/[a-z]+)(?:\s+(.*))?", re.S | re.I)


@dataclass(frozen=True)
class Command:
    argument: str
    help: str
    run: Callable[[Session, str], Awaitable[None]]


async def run_line(session: Session, line: str) -> None:
    """Runs a command, or sends anything else, such as "/etc/hosts is wrong", as a message."""
    found = _COMMAND.fullmatch(line.strip())
    name = found[1].lower() if found else ""
    command, near = COMMANDS.get(name), get_close_matches(name, COMMANDS, 1, cutoff=0.75)
    if found and command:
        if command.argument and not command.argument.endswith("]") and not found[2]:
            raise InputError(f"Write {found[1]} {command.argument}.")
        await command.run(session, found[2] or "")
    elif found and (near or not found[2]):
        hint = f"Did you mean {near[0]}?" if near else "/help lists them."
        raise InputError(f"There is no command {name}. {hint}")
    else:
        await session.say(line)


async def show_cast(session: Session, _: str = "") -> None:
    state = session.room.state
    for persona in state.cast.personas:
        card = persona.card
        presence = state.presence.get(card.id, Presence.ACTIVE)
        marks = [persona.model, presence if presence != Presence.ACTIVE else None]
        about = f"  {card.lane}" + "".join(f" [{mark}]" for mark in marks if mark)
        session.screen.note(session.screen.name(card.id, card.name).append(about, "not bold dim"))
    names = state.public_view().names
    listed = {(file.document.group or name, file.owner): None for name, file in state.files.items()}
    for name, reader in listed:
        owner = f" (for {names.get(reader, 'nobody')})" if reader else ""
        session.screen.note(f"File: {name}{owner}")


async def _call(session: Session, names: str) -> None:
    await session.play(
        session.room.call_on(re.split(r"\s*[,，]\s*|\s+(?=@)", names), session.screen)
    )


async def _retry(session: Session, _: str) -> None:
    await session.play(session.room.retry(session.screen))


async def _set_presence(presence: Presence, result: str, session: Session, name: str) -> None:
    card = await session.room.set_presence(name, presence)
    session.screen.note(f"{card.name} {result}.")


async def _rename(session: Session, name: str) -> None:
    session.author = await session.room.people.rename_human(session.author, name)
    session.screen.note(f"You are now {session.author}.")


async def _continue(session: Session, turns: str) -> None:
    await session.let_continue(int(turns) if turns.isdecimal() else 0 if turns else _ONWARD_TURNS)


async def _attach(session: Session, argument: str) -> None:
    attachments = session.room.attachments
    given = await attachments.read(paths_typed(argument), session.screen)
    names = await attachments.attach(given, session.screen)
    what = f"{len(names)} files are" if names[1:] else f"{names[0]} is"
    session.screen.note(f"{what} attached{f' for {given[0][1]} alone' if given[0][1] else ''}.")


def paths_typed(line: str) -> list[str]:
    """One path, even with spaces, or several as a terminal writes those dropped on it."""
    owner, rest = for_whom(line.strip())
    paths = [rest]
    if not Path(rest).expanduser().exists():
        with suppress(ValueError):
            paths = [each.strip("'\"") for each in shlex.split(rest, posix=os.name != "nt")]
    return [f"@{owner}={each}" if owner else each for each in paths]


async def _detach(session: Session, name: str) -> None:
    await session.room.attachments.detach(name)
    session.screen.note(f"{name} is detached, and its text is erased.")


async def _save(session: Session, folder: str) -> None:
    for path in session.room.save_artifacts(Path(folder)):
        session.screen.note(f"Saved {path}")


async def _join(session: Session, argument: str) -> None:
    name, joint, cast = argument.partition(" from ")
    if not joint:
        raise InputError("Write /join NAME from CAST.")
    card = await session.room.join(cast.strip(), name)
    session.screen.seat([card.id])
    session.screen.note(f"{card.name} has joined.")


async def _leave(session: Session, name: str) -> None:
    session.screen.note(f"{(await session.room.leave(name)).name} has left.")


async def _confer(session: Session, _: str) -> None:
    turns = session.room.state.turns
    notes = [note for turn in turns[-1:] for note in turn.notes if note.text]
    for note in notes:
        name = session.screen.name(note.persona, note.name)
        session.screen.note(name.append(f": {note.text}\n", "not bold default"))
    if not notes:
        session.screen.note((turns and turns[-1].confer) or "The last turn had no confer.")


async def _edit(session: Session, text: str) -> None:
    room = session.room
    if text:
        await session.play(room.edit(text, session.author, session.screen))
    elif session.has_keyboard and room.state.last_message:
        session.typed_ahead = f"/edit {room.state.last_message.text}"
    else:
        raise InputError("Write /edit and then the new text of your last message.")


async def _undo(session: Session, _: str) -> None:
    await session.room.undo(session.author)
    session.screen.note("Your last message and its answers are taken back.")


async def _instructions(session: Session, _: str) -> None:
    standing = session.room.state.standing or ()
    rows = [f"{number}. {each.text}" for number, each in enumerate(standing, 1)]
    hint = "/drop NUMBER ends one." if rows else "There is no standing instruction."
    session.screen.note("\n".join([*rows, hint]))


async def _drop(session: Session, number: str) -> None:
    standing = dict(enumerate(session.room.state.standing or (), 1))
    if not (found := standing.get(int(number[:9]) if number.isdecimal() else 0)):
        raise InputError(f"No instruction has the number {number}. /instructions lists them.")
    await session.room.remove_instruction(found.id)
    session.screen.note(f"This no longer holds: {found.text}")


async def _set_dial(dial: str, session: Session, level: str) -> None:
    await session.room.change(**{dial: level})
    session.screen.note(f"{dial.title()} is now {level}.")


async def _why(session: Session, _: str) -> None:
    view = session.room.state.public_view()
    summary = view.previous and staging_summary(view.previous, view.names)
    session.screen.note(summary or "There has been no turn yet.")


async def _sent(session: Session, name: str) -> None:
    request = session.room.last_sent(name)
    sent = request and f"[system]\n{request.system}\n\n[user]\n{request.user}"
    session.screen.note(sent or "That persona has not been called since this chat was opened.")


async def _cost(session: Session, _: str) -> None:
    spent = session.room.state.spending
    cost = "price unknown" if spent.cost is None else f"${spent.cost:.4f}"
    session.screen.note(
        f"{spent.calls:,} calls, {spent.input_tokens:,} tokens in, {spent.output_tokens:,} out, "
        f"{cost}{' (in part estimated)' if spent.estimated else ''}."
    )
    if uses := [f"{calls} ({use.replace('_', ' ')})" for use, calls in spent.overhead.items()]:
        session.screen.note(f"Calls besides the replies: {', '.join(uses)}.")


async def _rate(rating: Rating, session: Session, _: str) -> None:
    room = session.room
    if not room.state.closed:
        raise InputError("There has been no turn to rate yet.")
    await room.rate(room.people.human(session.author)[0], max(room.state.closed), rating)
    session.screen.note("Noted.")


async def _help(session: Session, _: str) -> None:
    rows = [
        ("@NAME", "Ask one persona, or several; @all asks everyone"),
        ("go on", "Have a trimmed reply continued"),
        *((f"{name} {command.argument}", command.help) for name, command in COMMANDS.items()),
        ("Alt-Enter", "Start a new line"),
        ("Ctrl-C", "Stop the turn"),
        (f"{QUIT}, Ctrl-D", "Leave; the room is kept"),
    ]
    session.screen.note("\n".join(f"{keys:<23}{meaning}" for keys, meaning in rows))


COMMANDS = {
    "/call": Command("NAME", "Hear from a persona now", _call),
    "/mute": Command(
        "NAME", "Silence a persona", partial(_set_presence, Presence.MUTED, "is muted")
    ),
    "/quiet": Command(
        "NAME",
        "Have a persona answer only when asked",
        partial(_set_presence, Presence.QUIET, "will answer only when asked"),
    ),
    "/unmute": Command("NAME", "Undo either", partial(_set_presence, Presence.ACTIVE, "is back")),
    "/retry": Command("", "Run the last turn again", _retry),
    "/edit": Command("[TEXT]", "Change your last message, and have it answered anew", _edit),
    "/undo": Command("", "Take back your last message and its answers", _undo),
    "/instructions": Command("", "Show your standing instructions", _instructions),
    "/drop": Command("NUMBER", "End one of them", _drop),
    "/anyway": Command("", "Answer a message that was held as an aside", _retry),
    **{
        f"/{dial}": Command("0-4|auto", "Set that dial", partial(_set_dial, dial)) for dial in DIALS
    },
    "/continue": Command("[TURNS]", "Let the personas answer each other", _continue),
    "/attach": Command("[@NAME=]FILE", "Attach a file, for all or for one persona", _attach),
    "/detach": Command("FILE", "Stop sending a file", _detach),
    "/save": Command("[FOLDER]", "Save what the panel has written", _save),
    "/join": Command("NAME from CAST", "Seat a persona of another cast", _join),
    "/leave": Command("NAME", "Have a persona leave", _leave),
    "/confer": Command("", "Show the notes behind the last answer", _confer),
    "/cast": Command("", "Show who is here, and the files", show_cast),
    "/why": Command("", "Explain the last turn's staging", _why),
    "/sent": Command("NAME", "Show the last prompt that a persona was sent", _sent),
    "/helped": Command("", "Say that the last turn helped", partial(_rate, "helped")),
    "/unhelpful": Command("", "Say that it did not", partial(_rate, "down")),
    "/cost": Command("", "Show what the room has used", _cost),
    "/name": Command("NEW", "Change your name", _rename),
    "/help": Command("", "Show this list", _help),
}
