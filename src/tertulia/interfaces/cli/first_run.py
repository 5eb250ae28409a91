"""Offers the models that a person already has, when they have chosen none."""

import sys
from typing import TYPE_CHECKING

from tertulia.errors import TertuliaError
from tertulia.interfaces.cli.flags import RoomFlags

if TYPE_CHECKING:
    from tertulia.engine.home import Home


async def offer_models(home: "Home", flags: RoomFlags, *, json: bool) -> None:
    """Asks only at a keyboard, for a new room, and if anything is found. The answer is saved."""
    has_keyboard = all(each.isatty() for each in (sys.stdin, sys.stdout, sys.stderr))
    if json or not has_keyboard or flags.model or home.models.fixed or home.models.config.default:
        return
    if flags.room and await home.store.find(flags.room):
        return
    from tertulia.interfaces.cli.screen import Screen
    from tertulia.models.discovery import discover
    from tertulia.models.registry import embedded_default

    offers, screen = await discover(home.models), Screen()
    while offers:
        lines = [
            f"{each.model}, with {each.key_variable}: paid, and {each.title} is sent the talk"
            if each.key_variable
            else f"{each.model}, in {each.title} on this computer"
            for each in offers
        ]
        lines.append(f"{embedded_default()}, the embedded model: small, and downloaded once")
        print("Which model should the personas use? `tertulia models use` changes it later.")
        print(*(f"  {number}  {line}" for number, line in enumerate(lines, 1)), sep="\n")
        # A stray Enter must not spend money.
        at = await _pressed(len(lines), takes_enter=not offers[0].key_variable)
        if at == len(offers):
            home.models.set_default(embedded_default())
            return
        chosen = offers.pop(at)
        try:
            await home.models.choose(chosen.model, None, chosen.url, screen)
        except TertuliaError as error:
            if not offers:
                raise
            screen.note(str(error), "red")
        else:
            screen.note(f"New rooms will use {chosen.model}.")
            return
        finally:
            screen.settle()


async def _pressed(choices: int, *, takes_enter: bool) -> int:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

    keys = KeyBindings()
    meanings = {str(at + 1): at for at in range(choices)} | ({"\r": 0} if takes_enter else {})

    @keys.add("enter")
    @keys.add("<any>")
    def press(event: KeyPressEvent) -> None:
        if event.data in meanings:
            event.app.exit(result=meanings[event.data])

    question = f"Press 1 to {choices}{', or Enter for 1' * takes_enter}: "
    return await PromptSession[int](question, key_bindings=keys).prompt_async()
