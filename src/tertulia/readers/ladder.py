"""The producer: the room's reader, then the staging rules, and a fall to a simpler reader."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tertulia.models.caller import Caller, OverBudget
from tertulia.producer.cues import read_cues
from tertulia.producer.rules import stage, stage_freely, turn_seed
from tertulia.readers.base import Reader
from tertulia.room.reading import Stager
from tertulia.room.staging import Staging
from tertulia.room.view import PublicView

# From the cleverest to the simplest.
_ORDER = ("model", "local", "rules", "off")
# A reader that failed sits out this many turns, so that each does not wait or pay for it again.
_REST_TURNS = 20


@dataclass(frozen=True)
class Produced:
    staging: Staging
    producer: str
    seed: int
    notices: tuple[str, ...]


class Ladder:
    def __init__(self, readers: Sequence[Reader]) -> None:
        self._readers = {reader.name: reader for reader in readers}
        self._resting: dict[str, tuple[int, str]] = {}

    async def produce(
        self, view: PublicView, caller: Caller, rules: Stager | None = None
    ) -> Produced:
        seed = turn_seed(view)
        troubles: list[str] = []
        is_learned = view.settings.producer == "learned"
        if is_learned and view.learning.policy is None:
            troubles.append("The learned producer has no approved policy")
        # The learned producer is the local one, with a policy on its levers.
        for name in _ORDER[_ORDER.index("local" if is_learned else view.settings.producer) :]:
            if reader := self._readers.get(name):
                outcome = await self._try(reader, view, caller, seed, rules or stage)
                if isinstance(outcome, Staging):
                    producer = "learned" if is_learned and not troubles else name
                    return _produced(outcome, producer, seed, troubles)
                troubles.append(f"The {name} producer {outcome}")
        cues = read_cues(view, gate=lambda view, line: None)
        unstaged = rules(view, cues, seed) if rules else stage_freely(view, cues)
        return _produced(unstaged, "off", seed, troubles)

    async def _try(
        self, reader: Reader, view: PublicView, caller: Caller, seed: int, rules: Stager
    ) -> Staging | str:
        """A staging, or what went wrong."""
        turns_left, trouble = self._resting.get(reader.name, (0, ""))
        if not turns_left:
            try:
                async with asyncio.timeout(await reader.prepare(view, caller)):
                    return rules(view, await reader.read(view, caller), seed)
            except OverBudget:
                return "is over the budget"
            except TimeoutError:
                trouble = "was too slow"
            except Exception as error:
                trouble = f"failed ({str(error).rstrip('.') or type(error).__name__})"
            turns_left = _REST_TURNS
        self._resting[reader.name] = (turns_left - 1, trouble)
        return trouble


def _produced(staging: Staging, producer: str, seed: int, troubles: list[str]) -> Produced:
    notices = tuple(f"{trouble}, so this turn fell back to {producer}." for trouble in troubles)
    why = " ".join([staging.why, *notices])
    return Produced(replace(staging, why=why), producer, seed, notices)
