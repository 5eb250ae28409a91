"""The commands that look after rooms."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter

from tertulia.errors import InputError
from tertulia.interfaces.cli.flags import (
    NO_TRANSCRIPT_FLAGS,
    Json,
    Switch,
    TranscriptFlags,
    open_home,
)
from tertulia.interfaces.cli.streams import is_confirmed, print_file, print_json, read_talk

app = App(name="rooms", help="List, rename and delete rooms.")


@app.default
@app.command(name="list")
async def list_rooms(*, json: Json = False) -> None:
    """List the rooms, latest first."""
    async with open_home() as home:
        rooms = await home.rooms()
    rows = [(room, datetime.fromtimestamp(room.updated).astimezone()) for room in rooms]
    if json:
        print_json(
            [
                {"name": room.name, "messages": room.messages, "updated": updated.isoformat()}
                for room, updated in rows
            ]
        )
        return
    for room, updated in rows:
        noun = "message " if room.messages == 1 else "messages"
        print(f"{updated:%Y-%m-%d %H:%M}  {room.messages:>5} {noun}  {room.name}")
    if not rooms:
        print("There are no rooms yet. `tertulia chat` opens one.")


@app.command
async def rename(room: str, new_name: str, /, *, json: Json = False) -> None:
    """Give a room a new name."""
    async with open_home() as home:
        new_name = await home.rename(room, new_name)
    if json:
        print_json({"room": new_name})
    else:
        print(f"Renamed to {new_name}.")


@app.command
async def delete(*rooms: str, yes: Switch = False, json: Json = False) -> None:
    """Erase rooms for good, with what was remembered from them. None of their text stays.

    Parameters
    ----------
    yes
        Do not ask first. Only a terminal is asked.
    """
    from tertulia.evaluation.lab.commands import labs_linked_to

    if not rooms:
        raise InputError("Name the room to delete. `tertulia rooms` lists them.")
    async with open_home() as home:
        for lab in await labs_linked_to(home, [await home.id_of(name) for name in rooms]):
            print(f"The lab “{lab}” will lose its link to a council.", file=sys.stderr)
        if not (yes or is_confirmed(f"Erase “{'”, “'.join(rooms)}” for good?")):
            raise InputError("Nothing was erased.")
        await home.erase(*rooms)
    if json:
        print_json({"deleted": rooms})
    else:
        print(f"Erased {len(rooms)} room{'s' * (len(rooms) > 1)}.")


@app.command
async def move() -> None:
    """Copy this home's rooms into the empty PostgreSQL database at TERTULIA_DATABASE_URL."""
    from tertulia.engine.transfers import move_to_postgres

    async with open_home() as home:
        print(f"Copied {await move_to_postgres(home)} rooms. The SQLite file is kept, unchanged.")


async def export(
    room: str,
    /,
    *,
    export_format: Annotated[
        Literal["jsonl", "md", "html", "archive"], Parameter(name="--format")
    ] = "jsonl",
    json: Annotated[bool, Parameter(show=False)] = False,
) -> None:
    """Print a room's transcript.

    Parameters
    ----------
    export_format
        JSON Lines, Markdown, a page that needs no other file, or all of the room for `import`.
    """
    from tertulia.engine.transfers import archive_of
    from tertulia.interfaces.cli.screen import Screen

    async with open_home() as home:
        found = await home.open(room)
        if export_format == "archive":
            text = await archive_of(home, found)
        else:
            text = found.export("jsonl" if json else export_format)
    for warning in found.warnings:
        Screen().note(warning, "yellow")
    print_file(text)


async def import_room(
    file: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    room: str | None = None,
    cast: str | None = None,
    model: str | None = None,
    transcript: TranscriptFlags = NO_TRANSCRIPT_FLAGS,
    json: Json = False,
) -> None:
    """Make a room from an archive, or from another tool's transcript; - is stdin.

    Parameters
    ----------
    room
        Its name; by default, the file's.
    cast
        Who goes on with a transcript; by default, its own speakers.
    model
        PROVIDER:NAME, for every voice.
    """
    from dataclasses import asdict
    from shlex import quote

    from tertulia.engine import transfers
    from tertulia.interfaces.cli.screen import Screen

    text, source = read_talk(str(file)), "stdin" if str(file) == "-" else str(file)
    async with open_home() as home:
        arrival = await transfers.import_room(
            home, text, source, room, cast, model, transcript.choices
        )
        command = "meet --turns N" if (await home.open(arrival.room)).state.meeting else "chat"
    screen = Screen()
    if json:
        print_json(asdict(arrival))
    for note in arrival.notes:
        screen.note(note, "yellow")
    how = f"tertulia {command} --room {quote(arrival.room)}"
    if arrival.people:
        screen.note(f"Its people are {', '.join(arrival.people)}. If you are one, add --as NAME.")
    screen.note(f"Imported {arrival.messages} messages. To go on: {how}")


async def artifacts(
    room: str, /, *, save: Path | None = None, all_versions: bool = False, json: Json = False
) -> None:
    """List what the panel has written in a room, or save it.

    Parameters
    ----------
    save
        A folder to save the files in.
    all_versions
        Earlier versions too.
    """
    from tertulia.room.reports import artifact_report

    async with open_home() as home:
        found = await home.open(room)
    if save:
        paths = [str(path) for path in found.save_artifacts(save, every_version=all_versions)]
        print_json(paths) if json else print("\n".join(paths))
        return
    kept = found.state.artifacts.values()
    written = [each for versions in kept for each in versions[0 if all_versions else -1 :]]
    if json:
        print_json([artifact_report(each) for each in written])
    for each in () if json else written:
        print(f"{each.number}  version {each.version}  {each.title}")
