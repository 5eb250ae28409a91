"""The producer: the room's reader, then the staging rules, and a fall to a simpler reader."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tertulia.models.caller import Caller, OverBudget
from tertulia.producer.readers.base import Reader
from tertulia.producer.readers.wording.cues import read_cues
from tertulia.producer.readers.wording.signs import completed
from tertulia.producer.rules import stage, stage_freely, turn_seed
from tertulia.room.reading import Reading, Stager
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


class TurnProducer:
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
        first = "local" if view.settings.producer in ("auto", "learned") else view.settings.producer
        for name in _ORDER[_ORDER.index(first) :]:
            if name not in self._readers:
                continue
            outcome = await self._try(name, view, caller, seed, rules or stage)
            if isinstance(outcome, str):
                troubles.append(f"The {name} producer {outcome}")
                continue
            if outcome.reading.is_unsure and not rules and self._may_ask_the_model(view):
                # If the model cannot say, nothing is lost that the person need hear of.
                surer = await self._try("model", view, caller, seed, stage)
                outcome, name = (outcome, name) if isinstance(surer, str) else (surer, "model")
            producer = "learned" if is_learned and not troubles else name
            return _produced(outcome.staging, producer, seed, troubles)
        cues = completed(view, read_cues(view, gate=lambda view, line: None))
        unstaged = rules(view, cues, seed) if rules else stage_freely(view, cues)
        return _produced(unstaged, "off", seed, troubles)

    def _may_ask_the_model(self, view: PublicView) -> bool:
        is_wanted = view.settings.producer == "auto" and not view.settings.is_embedded
        return is_wanted and "model" in self._readers

    async def _try(
        self, name: str, view: PublicView, caller: Caller, seed: int, rules: Stager
    ) -> "_Read | str":
        """What came of it, or what went wrong."""
        turns_left, trouble = self._resting.get(name, (0, ""))
        if not turns_left:
            reader = self._readers[name]
            try:
                async with asyncio.timeout(await reader.prepare(view, caller)):
                    reading = await reader.read(view, caller)
                    return _Read(reading, rules(view, reading, seed))
            except OverBudget:
                return "is over the budget"
            except TimeoutError:
                trouble = "was too slow"
            except Exception as error:
                trouble = f"failed ({str(error).rstrip('.') or type(error).__name__})"
            turns_left = _REST_TURNS
        self._resting[name] = (turns_left - 1, trouble)
        return trouble


@dataclass(frozen=True)
class _Read:
    reading: Reading
    staging: Staging


def _produced(staging: Staging, producer: str, seed: int, troubles: list[str]) -> Produced:
    notices = tuple(f"{trouble}, so this turn fell back to {producer}." for trouble in troubles)
    why = " ".join([staging.why, *notices])
    return Produced(replace(staging, why=why), producer, seed, notices)
