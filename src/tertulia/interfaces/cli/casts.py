"""The commands that list, print and draft casts."""

from pathlib import Path
from shlex import quote
from typing import Annotated, Literal

from cyclopts import App, Parameter

from tertulia.errors import InputError
from tertulia.interfaces.cli.flags import Json, open_home
from tertulia.interfaces.cli.streams import print_file, print_json

app = App(name="cast", help="List, print and draft casts, and trade character cards.")


@app.default
@app.command(name="list")
async def list_casts() -> None:
    """List the built-in casts, and those saved in the web app."""
    async with open_home() as home:
        for name in home.saved_casts.names():
            print(name)
            try:
                for persona in home.saved_casts.load(name).personas:
                    print(f"  {persona.card.name}: {persona.card.lane}")
            except InputError as error:
                print(f"  It cannot be read. {error}")


@app.command
async def show(name: str, /) -> None:
    """Print a cast's file, to start your own from."""
    from tertulia.engine.settings import check_providers
    from tertulia.exchange.casts.built_in import cast_source
    from tertulia.exchange.casts.reader import read_cast

    async with open_home() as home:
        text, source = cast_source(home.saved_casts.locate(name))
        check_providers(read_cast(text, source, home.models.check), None, home.models)
        print_file(text)


@app.command
async def draft(
    description: str, /, *, size: int = 4, fiction: bool = False, model: str | None = None
) -> None:
    """Print a draft cast for the room that you describe, to save and edit.

    Parameters
    ----------
    size
        How many personas.
    fiction
        Characters in a scene, not advisers.
    model
        PROVIDER:NAME.
    """
    from tertulia.interfaces.cli.screen import Screen

    async with open_home() as home:
        screen = Screen()
        try:
            toml = await home.draft_cast(description, size, model, screen, fiction=fiction)
        finally:
            screen.settle()
    print_file(toml)


@app.command(name="import")
async def import_cards(*files: Path, name: str | None = None, json: Json = False) -> None:
    """Make a cast from character cards: JSON, PNG or CHARX.

    Parameters
    ----------
    name
        The cast to make, or to add them to.
    """
    from dataclasses import asdict

    from tertulia.files import read_bytes
    from tertulia.interfaces.cli.screen import Screen

    if not files:
        raise InputError("Give at least one card file.")
    async with open_home() as home:
        imported = home.original_cards.import_files(
            [(str(path), read_bytes(path)) for path in files], name
        )
        place = home.saved_casts.locate(imported.cast)
    screen = Screen()
    if json:
        print_json(asdict(imported))
    else:
        print_file("".join(f"{each['name']}: {each['card']}\n" for each in imported.personas))
    for note in imported.notes:
        screen.note(note, "yellow")
    screen.note(f"Edit it in {place}. To talk: tertulia chat --cast {quote(imported.cast)}")


@app.command(name="export")
async def export_cards(
    cast: str,
    folder: Path,
    /,
    *,
    card_format: Annotated[Literal["png", "json", "charx"], Parameter(name="--format")] = "png",
) -> None:
    """Write each persona of a cast into a folder, as a character card."""
    from tertulia.files import write_new

    async with open_home() as home:
        for persona in home.read_cast(cast).personas:
            file = home.original_cards.card_file(persona, card_format)
            print(write_new(folder, persona.card.name, card_format, file))
