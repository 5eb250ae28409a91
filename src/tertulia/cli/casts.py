"""The commands that list, print and draft casts."""

from cyclopts import App

from tertulia.cli.flags import open_home
from tertulia.cli.streams import print_file

app = App(name="cast", help="List, print and draft casts.")


@app.default
@app.command(name="list")
async def list_casts() -> None:
    """List the built-in casts, and those saved in the web app."""
    async with open_home() as home:
        for name in home.casts.names():
            print(name)
            for persona in home.casts.load(name).personas:
                print(f"  {persona.card.name}: {persona.card.lane}")


@app.command
async def show(name: str, /) -> None:
    """Print a cast's file, to start your own from."""
    from tertulia.casts.shelf import cast_source

    async with open_home() as home:
        print_file(cast_source(home.casts.locate(name))[0])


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
    from tertulia.cli.screen import Screen

    async with open_home() as home:
        screen = Screen()
        try:
            toml = await home.draft_cast(description, size, model, screen, fiction=fiction)
        finally:
            screen.settle()
    print_file(toml)
