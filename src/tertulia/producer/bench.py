"""Who speaks and who sits out."""

from collections.abc import Mapping, Sequence
from random import Random

from tertulia.room.view import Seat

# In rounds. Enough to keep a cast from splitting into fixed teams, too little to starve anyone.
_SHUFFLE = 1.6
# What a round of waiting is worth, as a share of relevance. It may always outweigh relevance
# for a short slot, so nobody vanishes; for the lead it only settles a close call.
_REST = 0.12
_REST_OF_A_LEAD = 0.03
_LONGEST_REST_OF_A_LEAD = 4
# Where one voice answers, it stays the same until another's lane is this much nearer, or
# for this many turns.
_CONTINUITY, _LONGEST_RUN = 0.2, 5


def rotate(seats: Sequence[Seat], speakers: int, rng: Random) -> list[Seat]:
    """Those who have rested longest, and first among them the one whose turn it is to lead."""
    chosen = sorted(seats, key=lambda seat: -seat.rested - rng.uniform(0, _SHUFFLE))[:speakers]
    return sorted(chosen, key=lambda seat: -seat.since_lead - rng.random())


def rank(
    seats: Sequence[Seat], relevance: Mapping[str, float], *, rest: bool, is_solo: bool
) -> list[Seat]:
    """The lead, then the others in the order in which they would be heard."""

    def share(seat: Seat) -> float:
        return relevance.get(seat.card.id, 0.0)

    stays = is_solo and any(1 < seat.since_lead <= _LONGEST_RUN for seat in seats)

    def claim_to_lead(seat: Seat) -> float:
        if stays:
            return share(seat) + _CONTINUITY * (seat.since_lead == 1)
        return share(seat) + rest * _REST_OF_A_LEAD * min(seat.since_lead, _LONGEST_REST_OF_A_LEAD)

    lead = max(seats, key=lambda seat: (claim_to_lead(seat), seat.since_lead))
    others = [seat for seat in seats if seat is not lead]
    return [lead, *sorted(others, key=lambda seat: -share(seat) - rest * _REST * seat.rested)]
