"""The people in a room: who goes by which name, and which guests are still invited."""

import secrets
from collections.abc import Collection

from tertulia.engine.loop import RoomLoop
from tertulia.errors import InputError
from tertulia.room import events, limits
from tertulia.room.cast import human_id
from tertulia.text.names import fold

DEFAULT_AUTHOR = "User"


def checked_author(name: str | None) -> str:
    return limits.checked_name(DEFAULT_AUTHOR if name is None else name, "Your name")


class People:
    def __init__(self, loop: RoomLoop) -> None:
        self._loop = loop

    @property
    def owner(self) -> tuple[str, str]:
        """The id and name of the first person here who is not a guest."""
        return next(iter(self._hosts.items()), None) or self.human(None)

    async def rename_human(self, author: str | None, new_name: str) -> str:
        await self._loop.append()
        return await self.name_human(self.human(author)[0], new_name)

    async def name_human(self, human: str, new_name: str, *, guest: bool = False) -> str:
        """Names a person. A host who takes a name from an imported transcript becomes them."""
        other, name, state = *self.human(new_name), self._loop.state
        if other in state.absent - state.guests and human not in state.guests:
            leaving = [events.HumanLeft(human)] if human in state.humans and human != other else []
            await self._loop.append(*leaving, events.HumanNamed(other, name))
        elif other != human and other in state.humans:
            who = "Someone who has left was" if other in state.absent else "Someone here is already"
            raise InputError(f"{who} called {name}. Choose another name.")
        else:
            await self._loop.append(events.HumanNamed(human, name, guest))
        return name

    async def seat_guest(self, name: str) -> str:
        """Adds a guest and returns their id. Someone who has left gets their old id back."""
        human, name = self.human(name)
        if human in self._loop.state.guests - self._loop.state.absent:
            raise InputError(
                f"Someone here is already called {name}. If that is you, choose “Use another "
                "device” where you first joined, or ask the room's owner for your own link."
            )
        if human in self._loop.state.absent:
            await self._loop.append(events.HumanNamed(human, name, guest=True))
        else:
            await self.name_human(human := f"g{secrets.token_hex(5)}", name, guest=True)
        return human

    async def keep_guests(self, invited: Collection[str]) -> None:
        """Logs that every guest who is not `invited` has left."""
        gone = self._loop.state.guests - self._loop.state.absent - set(invited)
        if gone:
            await self._loop.append(*map(events.HumanLeft, sorted(gone)))

    @property
    def _hosts(self) -> dict[str, str]:
        state = self._loop.state
        return {human: name for human, name in state.people.items() if human not in state.guests}

    def human(self, author: str | None) -> tuple[str, str]:
        """The id and name of the person with this name, or by default of the only host."""
        humans = self._loop.state.humans
        if author is None and len(self._hosts) == 1:
            return next(iter(self._hosts.items()))
        name = checked_author(author)
        cards = [persona.card for persona in self._loop.state.cast.personas]
        taken = {fold(handle) for card in cards for handle in (card.name, *card.aliases)}
        while fold(name) in taken:
            name += " (guest)"
        # Nobody is taken for a person in an imported transcript until they give that name.
        away = {fold(humans[key]) for key in self._loop.state.absent & humans.keys()}
        while author is None and fold(name) in away:
            name += " (you)"
        for human, known in humans.items():
            if fold(known) == fold(name):
                return human, known
        human = name
        while (human := human_id(human)) in humans:
            pass
        return human, name
