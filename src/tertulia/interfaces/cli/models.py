"""The commands that choose and check models."""

import os
from typing import TYPE_CHECKING

from cyclopts import App

from tertulia.interfaces.cli.flags import Json, Switch, open_home
from tertulia.interfaces.cli.streams import print_json

if TYPE_CHECKING:
    from tertulia.engine.home import Home

app = App(name="models", help="Choose and check models.")


@app.default
@app.command(name="list")
async def list_models(*, json: Json = False) -> None:
    """Show the default model and the choices. It uses no network."""
    async with open_home() as home:
        default, choices, path = home.models.default, home.models.choices(), home.models.path
    if json:
        print_json({"default": default, "choices": choices, "file": str(path)})
        return
    origin = " (from TERTULIA_MODEL)" if os.environ.get("TERTULIA_MODEL") else ""
    print(f"New rooms use {default}{origin}.\n")
    for spec, status in choices.items():
        print(f"  {spec:<24}{status}")
    print(f"\nChoose with `tertulia models use PROVIDER:NAME`. Choices are kept in {path}.")


@app.command
async def use(model: str, /, *, no_check: bool = False, json: Json = False) -> None:
    """Check a model, and make it the default for new rooms.

    Parameters
    ----------
    model
        PROVIDER:NAME.
    no_check
        Choose it without a test call.
    """
    from tertulia.models.registry import is_embedded

    async with open_home() as home:
        report = {} if no_check else await _check(home, model, json)
        home.models.set_default(model)
        chosen, effective = home.models.config.default, home.models.default
    if json:
        print_json({"default": chosen, **report})
    elif chosen == effective:
        print(f"New rooms will use {chosen}.")
        if not is_embedded(effective):
            print("A quick hosted model can read the room too: add --producer-model PROVIDER:NAME.")
    else:
        print(f"Saved, but new rooms will use {effective} while TERTULIA_MODEL is set.")


@app.command
async def check(model: str | None = None, /, *, json: Json = False) -> None:
    """Make one tiny call to a model, or to the default."""
    async with open_home() as home:
        report = await _check(home, model or home.models.default, json)
    if json:
        print_json(report)


@app.command
async def allow(provider: str, /) -> None:
    """Let a cast or an archive that names this provider's models send the talk there."""
    async with open_home() as home:
        home.models.allow(provider)
    print(f"A cast or an archive may now name models of {provider}.")


@app.command(name="set")
async def set_options(
    model: str,
    /,
    *,
    window: int | None = None,
    input_price: float | None = None,
    output_price: float | None = None,
    temperature: float | None = None,
    fold_system: Switch = None,
) -> None:
    """Tell Tertulia what it cannot find out about a model.

    Parameters
    ----------
    window
        Its context window, in tokens.
    input_price
        US dollars for a million input tokens.
    output_price
        US dollars for a million output tokens.
    temperature
        Hosted models are sent none unless you set one.
    fold_system
        Send the system text in the user message.
    """
    async with open_home() as home:
        home.models.set_options(
            model,
            window=window,
            input_price=input_price,
            output_price=output_price,
            temperature=temperature,
            fold_system=fold_system,
        )
        print(f"Saved in {home.models.path}.")


@app.command
async def add(name: str, url: str, /, *, key_variable: str | None = None) -> None:
    """Add a server that speaks Chat Completions, so that NAME:MODEL reaches it.

    Parameters
    ----------
    url
        Such as http://localhost:1234/v1.
    key_variable
        The environment variable that holds its key, if it needs one.
    """
    from tertulia.models.config import Server

    async with open_home() as home:
        home.models.add_server(name, Server(url, key_variable))
    print(f"Added. Try `tertulia models use {name}:MODEL`.")


async def _check(home: "Home", spec: str, json: bool) -> dict[str, object]:
    from tertulia.interfaces.cli.screen import Screen
    from tertulia.models.base import Usage
    from tertulia.models.caller import Caller
    from tertulia.models.probe import probe

    model, screen = home.models.get(spec), Screen()
    try:
        traits = await probe(model, Caller.unlogged(screen))
    finally:
        screen.settle()
    is_priced = model.cost(Usage(1, 1)) is not None
    if not json:
        price = "" if is_priced else " Its price is unknown."
        print(f"{model.spec} answers. Prompts will fit {traits.window:,} tokens.{price}")
    return {"model": model.spec, "window": traits.window, "priced": is_priced}
