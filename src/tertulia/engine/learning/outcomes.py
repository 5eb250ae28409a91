"""The turns of every room, with how people rated them."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from statistics import fmean

from tertulia.room.state import RoomState
from tertulia.room.turn import Turn
from tertulia.store.store import Store


@dataclass(frozen=True)
class Outcome:
    room: str
    time: float
    turn: Turn
    # From 0 to 1, or None if nobody rated it.
    rating: float | None
    helped: bool

    @property
    def asked(self) -> str:
        return " ".join(line.text for line in self.turn.messages)


async def every_room(store: Store) -> AsyncIterator[tuple[str, RoomState]]:
    for room in await store.summaries():
        yield room.id, RoomState(await store.append(room.id, (), after=0))


async def every_outcome(store: Store) -> list[Outcome]:
    return [each async for room, state in every_room(store) for each in outcomes_of(room, state)]


def outcomes_of(room: str, state: RoomState) -> Iterator[Outcome]:
    for entry in state.timeline:
        if (turn := state.closed.get(entry.seq)) and turn.messages and turn.replies:
            items = [entry.seq, *(line.seq for line in turn.replies)]
            given = [r for by in state.ratings.values() for i in items if (r := by.get(i))]
            rating = fmean(each != "down" for each in given) if given else None
            yield Outcome(room, entry.time, turn, rating, "helped" in given)
