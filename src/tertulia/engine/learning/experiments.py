"""Live experiments: new rooms get one of two settings at random."""

import hashlib
import secrets
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Literal

from tertulia.engine.learning.arms import Arm
from tertulia.errors import InputError
from tertulia.room import limits
from tertulia.room.cast import human_id
from tertulia.room.events import Enrolled
from tertulia.store.notes import Notes
from tertulia.store.store import Store

Unit = Literal["person", "room"]
_KEY = "home"


@dataclass(frozen=True)
class Experiment:
    name: str
    arms: tuple[Arm, Arm]
    per: Unit
    secret: str
    is_running: bool = True


class Experiments:
    """Starts and stops experiments. Only one runs at a time, as two would confound each other."""

    def __init__(self, store: Store) -> None:
        self._notes = Notes(store, "experiments", list[Experiment])

    async def all(self) -> list[Experiment]:
        return await self._notes.get(_KEY) or []

    async def start(self, name: str, arms: tuple[Arm, Arm], per: Unit) -> None:
        new = Experiment(limits.checked_name(name, "The name"), arms, per, secrets.token_hex(8))
        if any("prompts" in arm for arm in arms):
            raise InputError("Prompts can be compared only by `tertulia ab`.")

        def started(earlier: list[Experiment]) -> list[Experiment]:
            for each in earlier:
                if each.is_running:
                    raise InputError(f"“{each.name}” is still running. Stop it first.")
                if each.name == new.name:
                    raise InputError(f"There has been an experiment “{name}”. Choose another name.")
            return [*earlier, new]

        await self._change(started)

    async def stop(self) -> None:
        """Stops the running experiment. Its rooms keep their settings."""
        if not any(each.is_running for each in await self.all()):
            raise InputError("No experiment is running.")
        await self._change(lambda earlier: [replace(each, is_running=False) for each in earlier])

    async def draw(self, person: str, chosen: Collection[str]) -> tuple[Enrolled, Arm] | None:
        """Draws an arm for a new room, unless one of the varied settings was `chosen`."""
        for each in await self.all():
            if each.is_running and not {*each.arms[0], *each.arms[1]} & set(chosen):
                unit = human_id(person) if each.per == "person" else secrets.token_hex(8)
                arm = hashlib.sha256(f"{each.secret}{unit}".encode()).digest()[0] % 2
                return Enrolled(each.name, arm, human_id(person)), each.arms[arm]
        return None

    async def _change(self, change: Callable[[list[Experiment]], list[Experiment]]) -> None:
        await self._notes.change(_KEY, lambda earlier: change(earlier or []))
