"""Who speaks and who sits out."""

from collections.abc import Sequence
from random import Random

from tertulia.room.view import Seat

# In rounds. Enough to keep a cast from splitting into fixed teams, too little to starve anyone.
_SHUFFLE = 1.6


def rotate(seats: Sequence[Seat], speakers: int, rng: Random) -> list[Seat]:
    """Those who have rested longest, and first among them the one whose turn it is to lead."""
    chosen = sorted(seats, key=lambda seat: -seat.rested - rng.uniform(0, _SHUFFLE))[:speakers]
    return sorted(chosen, key=lambda seat: -seat.since_lead - rng.random())
