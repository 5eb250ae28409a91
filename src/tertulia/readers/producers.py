"""The producers, from the cleverest to the simplest, and the fall from one to the next."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from tertulia.producer.cues import read_cues
from tertulia.producer.rules import stage, stage_freely
from tertulia.room.staging import Staging
from tertulia.room.view import PublicView


@dataclass(frozen=True)
class Producer:
    name: str
    stage: Callable[[PublicView, int], Awaitable[Staging]]
    deadline: float = 5.0


@dataclass(frozen=True)
class Produced:
    staging: Staging
    producer: str
    notices: tuple[str, ...]


async def _rules(view: PublicView, seed: int) -> Staging:
    return stage(view, read_cues(view), seed)


async def _off(view: PublicView, seed: int) -> Staging:
    return stage_freely(view, read_cues(view))


PRODUCERS = (Producer("rules", _rules), Producer("off", _off))
# A producer that failed sits out this many turns, so that each turn does not wait for it again.
_REST_TURNS = 20


class Ladder:
    def __init__(self, producers: Sequence[Producer] = PRODUCERS) -> None:
        self._producers = producers
        self._resting: dict[str, tuple[int, str]] = {}

    async def produce(self, view: PublicView, seed: int) -> Produced:
        names = [producer.name for producer in self._producers]
        *cleverer, simplest = self._producers[names.index(view.settings.producer) :]
        troubles: list[str] = []
        for producer in cleverer:
            outcome = await self._try(producer, view, seed)
            if isinstance(outcome, Staging):
                return _produced(outcome, producer, troubles)
            troubles.append(f"The {producer.name} producer {outcome}")
        return _produced(await simplest.stage(view, seed), simplest, troubles)

    async def _try(self, producer: Producer, view: PublicView, seed: int) -> Staging | str:
        """A staging, or what went wrong."""
        turns_left, trouble = self._resting.get(producer.name, (0, ""))
        if not turns_left:
            try:
                async with asyncio.timeout(producer.deadline):
                    return await producer.stage(view, seed)
            except TimeoutError:
                trouble = f"took over {producer.deadline:g} s"
            except Exception as error:
                trouble = f"failed ({str(error).rstrip('.') or type(error).__name__})"
            turns_left = _REST_TURNS
        self._resting[producer.name] = (turns_left - 1, trouble)
        return trouble


def _produced(staging: Staging, producer: Producer, troubles: list[str]) -> Produced:
    notices = tuple(
        f"{trouble}, so this turn fell back to {producer.name}." for trouble in troubles
    )
    return Produced(replace(staging, why=" ".join([staging.why, *notices])), producer.name, notices)
