"""One person in one room, in a terminal: runs a turn, and shows how it ended."""

import asyncio
import signal
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager

from tertulia.engine.room import Room
from tertulia.errors import InputError
from tertulia.interfaces.cli.screen import Screen
from tertulia.interfaces.cli.streams import print_json
from tertulia.room.limits import ONWARD_TURNS
from tertulia.room.turn import Turn


@contextmanager
def stopped_by_ctrl_c(room: Room) -> Iterator[None]:
    """Makes Ctrl-C stop the room's turn, and nothing else."""
    loop = asyncio.get_running_loop()
    before = signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(room.stop))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


class Session:
    def __init__(self, room: Room, author: str | None, *, json: bool) -> None:
        self.room, self.author, self.json = room, author, json
        personas = [persona.card.id for persona in room.state.cast.personas]
        self.screen = Screen(personas, bubbles=not json)
        self.has_failed = self.has_keyboard = False
        # What the next line at the keyboard starts with.
        self.typed_ahead = ""
        self._standing = room.state.standing or ()
        self._suggested: dict[str, int] = {}
        for warning in room.warnings:
            self.screen.note(warning, "yellow")

    async def say(self, text: str) -> Turn:
        return await self.play(self.room.send(text, self.author, self.screen))

    async def let_continue(self, turns: int) -> None:
        if not 1 <= turns <= ONWARD_TURNS:
            raise InputError(f"They can continue for 1 to {ONWARD_TURNS} turns.")
        for _ in range(turns):
            if (await self.play(self.room.let_continue(self.screen))).status != "answered":
                break

    async def play(self, turn_to_come: Awaitable[Turn]) -> Turn:
        try:
            with stopped_by_ctrl_c(self.room):
                turn = await turn_to_come
        finally:
            self.screen.settle()
        self.has_failed |= turn.status in ("failed", "stopped")
        if self.json:
            print_json(self.room.report(turn))
        standing, before = self.room.state.standing or (), self._standing
        self._standing = standing
        for each in standing if not self.json else ():
            if each.id not in (old.id for old in before):
                self.screen.note(f"This now stands, until you /drop it: {each.text}")
        if turn.why:
            self.screen.note(turn.why, "red" if turn.status == "failed" else "yellow")
        elif not self.json and (news := turn.staging.suggestions) != self._suggested:
            self._suggested = news
            for dial, level in news.items():
                self.screen.note(f"The producer would put {dial} at {level} here; yours stands.")
        return turn
