"""The commands that look after rooms and casts."""

from datetime import datetime
from typing import Annotated, Literal

from cyclopts import App, Parameter

from tertulia.cli.flags import Json, open_home
from tertulia.cli.streams import print_file, print_json
from tertulia.errors import InputError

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
        print(f"{updated:%Y-%m-%d %H:%M}  {room.messages:>5} messages  {room.name}")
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
async def delete(*rooms: str, json: Json = False) -> None:
    """Erase rooms for good, leaving none of their text in the home."""
    if not rooms:
        raise InputError("Name the room to delete. `tertulia rooms` lists them.")
    async with open_home() as home:
        await home.erase(*rooms)
    if json:
        print_json({"deleted": rooms})
    else:
        print(f"Erased {len(rooms)} room{'s' * (len(rooms) > 1)}.")


async def export(
    room: str,
    /,
    *,
    export_format: Annotated[Literal["jsonl", "md"], Parameter(name="--format")] = "jsonl",
    json: Annotated[bool, Parameter(show=False)] = False,
) -> None:
    """Print a room's transcript.

    Parameters
    ----------
    export_format
        JSON Lines or Markdown.
    """
    from tertulia.cli.screen import Screen

    async with open_home() as home:
        found = await home.room(room)
    for warning in found.warnings:
        Screen().note(warning, "yellow")
    print_file(found.export("jsonl" if json else export_format))


def casts(name: str | None = None, /) -> None:
    """List the built-in casts, or print one to start your own from."""
    from tertulia.casts.shelf import built_in_casts, cast_source, load_cast

    if name:
        print_file(cast_source(name)[0])
        return
    for built_in in built_in_casts():
        print(built_in)
        for persona in load_cast(built_in).personas:
            print(f"  {persona.card.name}: {persona.card.lane}")
