"""What one person can do in a live room. Each action returns once it is logged."""

from collections.abc import Sequence
from dataclasses import dataclass

from tertulia.engine.corrections import edited, is_unfinished, redone
from tertulia.engine.live.live_room import LiveRoom
from tertulia.engine.live.views import You
from tertulia.engine.loop import STOPPED
from tertulia.engine.room import checked_message
from tertulia.errors import InputError
from tertulia.room import events, limits


@dataclass(frozen=True)
class Member:
    live: LiveRoom
    # The guest's id; None for the owner.
    guest: str | None = None

    @property
    def you(self) -> You:
        if self.guest:
            return You(self.guest, self.live.state.humans[self.guest], "guest")
        return You(*self.live.room.people.owner, "owner")

    async def say(self, text: str, nonce: str = "") -> int:
        """Logs a message and returns its id. A repeated nonce returns the first one's id."""
        text = self._checked(text)
        async with self.live.acting:
            you = self.you
            if sent := self.live.state.nonces.get((you.id, nonce)):
                return sent
            sent = await self.live.room.hear(events.HumanSpoke(you.id, you.name, text, nonce))
            self.live.spoke(you.id)
            return self.live.state.nonces.get((you.id, nonce), sent)

    async def edit(self, message: int, text: str) -> int:
        you = self.you
        new = events.HumanSpoke(you.id, you.name, self._checked(text))
        async with self.live.acting:
            self.live.online.spoke(you.id)
            return await self.live.take_back(lambda room: edited(room, message, new), self._stopped)

    async def regenerate(self) -> None:
        async with self.live.acting:
            await self.live.take_back(redone, self._stopped)

    async def retry(self) -> None:
        async with self.live.acting:
            if is_unfinished(self.live.state):
                await self.live.take_back(redone, self._stopped)
            # A second click, or another person's, is for the turn that is now under way.
            elif self.live.state.unanswered is None:
                await self.live.room.request_retry()
            self.live.run()

    async def call_on(self, personas: Sequence[str]) -> None:
        async with self.live.acting:
            names = [self.live.room.card(persona).name for persona in personas]
            state = self.live.state
            # A panel's next turn goes to the latest call alone, whatever else was waiting for it.
            if state.owes_turn and not state.meeting:
                view = state.public_view()
                if view.messages:
                    raise InputError("A message is waiting for its answer. Call on them after it.")
                waiting = view.called if state.open_turn else ()
                names[:0] = [seat.card.name for seat in view.seats if seat.card.id in waiting]
            await self.live.room.request_call(names)
            self.live.run()

    async def let_continue(self, turns: int) -> None:
        most = limits.GUEST_ONWARD_TURNS if self.guest else limits.ONWARD_TURNS
        if not 1 <= turns <= most:
            raise InputError(f"They can continue for 1 to {most} turns.")
        async with self.live.acting:
            await self.live.room.request_onward()
            self.live.run(onward_turns=turns - 1)

    async def stop(self) -> None:
        async with self.live.acting:
            try:
                await self.live.stop(self._stopped)
            finally:
                self.live.run()

    @property
    def _stopped(self) -> events.TurnClosed:
        by_guest = events.TurnClosed("stopped", f"{self.you.name} stopped this turn.")
        return by_guest if self.guest else STOPPED

    def _checked(self, text: str) -> str:
        if self.guest:
            return limits.checked_text(text, "The message", limits.GUEST_MESSAGE_CHARACTERS)
        return checked_message(text)
