"""Stores comparisons, their pairs of replies, and a person's blind votes on them."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Literal

from tertulia.engine.learning.arms import Arm
from tertulia.errors import NotFound
from tertulia.evaluation.ab.blinding import blinded
from tertulia.evaluation.judging.exam import Exam
from tertulia.exchange.transcripts.message import Message
from tertulia.room.turn import Spending
from tertulia.store.notes import Notes
from tertulia.store.store import Store

Vote = Literal["left", "right", "tie"]


@dataclass(frozen=True)
class Study:
    name: str
    arms: tuple[Arm, Arm]
    # Decides the side on which a person is shown each arm.
    secret: str
    exam: Exam | None = None
    spending: Spending = field(default_factory=Spending)
    # A digest of what the arms do not say: edited prompts, and a transcript's cast and model.
    basis: str = ""


@dataclass(frozen=True)
class Side:
    replies: list[Message]
    redundancy: float
    # The producer that was asked for failed, and a simpler one staged the turn.
    fell_back: bool = False
    scores: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Pair:
    context: list[Message]
    room: str | None = None
    sides: tuple[Side | None, Side | None] = (None, None)
    # The chance that the second arm is the better: by the judge, and by a person.
    judged: float | None = None
    voted: float | None = None
    was_judged: bool = False
    # A model would not answer this turn, so it is left out.
    is_skipped: bool = False

    @property
    def awaits_vote(self) -> bool:
        return None not in self.sides and self.voted is None


@dataclass(frozen=True)
class BlindPair:
    key: str
    context: list[Message]
    left: list[Message]
    right: list[Message]


class Studies:
    def __init__(self, store: Store) -> None:
        self.studies, self._pairs = Notes(store, "study", Study), Notes(store, "pair", Pair)

    async def named(self, name: str) -> Study:
        if study := await self.studies.get(name):
            return study
        raise NotFound(f"There is no comparison called “{name}”. `tertulia ab` lists them.")

    async def pairs(self, study: Study) -> dict[str, Pair]:
        found = await self._pairs.all(f"{study.secret} ")
        return {key.partition(" ")[2]: pair for key, pair in found.items()}

    async def keep(self, study: Study, key: str, pair: Pair) -> None:
        """Saves a pair, keeping any vote that was cast meanwhile."""
        await self._pairs.change(
            f"{study.secret} {key}",
            lambda old: replace(pair, voted=old.voted) if old else pair,
            pair.room,
        )

    async def erase(self, study: Study) -> None:
        await self.studies.change(study.name, lambda _: None)
        await self._pairs.erase(f"{study.secret} ")

    async def awaiting_votes(self, study: Study) -> list[BlindPair]:
        return [
            BlindPair(key, pair.context, *((b, a) if _is_swapped(study, key) else (a, b)))
            for key, pair in (await self.pairs(study)).items()
            if pair.awaits_vote
            for a, b in [[blinded(study.arms, side.replies) for side in pair.sides if side]]
        ]

    async def vote(self, study: Study, key: str, vote: Vote | None) -> None:
        """With None, a vote is taken back."""
        pair = await self._pairs.get(place := f"{study.secret} {key}")
        if not pair or None in pair.sides:
            raise NotFound("There is no such pair. Its room may have been deleted.")
        for_the_right = float(not _is_swapped(study, key))
        voted = {"left": 1 - for_the_right, "right": for_the_right, "tie": 0.5, None: None}[vote]
        await self._pairs.change(place, lambda old: old and replace(old, voted=voted), pair.room)


def _is_swapped(study: Study, key: str) -> bool:
    return hashlib.sha256(f"{study.secret}{key}".encode()).digest()[0] % 2 == 1
