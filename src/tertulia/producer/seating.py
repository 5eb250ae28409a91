"""Chooses who speaks and at what size, and who sits out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

from tertulia.producer import shape
from tertulia.producer import shape as deck
from tertulia.producer.levers import Levers
from tertulia.room.card import Presence
from tertulia.room.reading import Reading
from tertulia.room.staging import Role
from tertulia.room.view import PublicView, Seat

# A lane counts when its share is this many times an even one.
_IN_LANE = 1.25
# Under full attendance, this many get a point of their own, and the rest a line of concurrence.
_WITH_A_POINT = 3
_ADVISERS, _REVIEWERS = 3, 4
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


@dataclass(frozen=True)
class Seating:
    # The lead, then the others in speaking order.
    speakers: list[Seat]
    shape: str
    roles: list[Role]
    benched: list[Seat]
    asked: bool = False
    # The lead was chosen for its lane, not by rotation.
    by_lane: bool = False
    # Those who write the lead a note before it answers.
    advisers: tuple[Seat, ...] = ()


def eligible(view: PublicView, reading: Reading) -> tuple[list[Seat], bool]:
    """The seats that may speak, and whether they were asked by name."""
    by_id = {seat.card.id: seat for seat in view.seats}
    wanted = [reading.go_on] if reading.go_on else reading.addressed
    if named := [by_id[key] for key in wanted if key in by_id]:
        return [seat for seat in named if seat.presence != Presence.MUTED], True
    return [
        seat
        for seat in [seat for seat in view.seats if seat.card.id not in reading.excluded]
        or view.seats
        if seat.presence == Presence.ACTIVE
        or (
            seat.presence == Presence.QUIET and (reading.everyone or seat.card.id in reading.wanted)
        )
    ], False


def _among_themselves(view: PublicView, seats: list[Seat], rng: Random) -> Seating:
    """Two voices, and the first is not the one that just spoke."""
    last = view.lines[-1].author if view.lines else None
    speakers = sorted(rotate(seats, 2, rng), key=lambda seat: seat.card.id == last)
    sizes = "M" * len(speakers)
    return Seating(speakers, sizes, deck.roles(sizes), [s for s in seats if s not in speakers])


def seat_turn(view: PublicView, reading: Reading, levers: Levers, rng: Random) -> Seating:
    seats, asked = eligible(view, reading)
    if asked and not reading.distress:
        # Each was asked by name, so none gets a mere line while the turn has room.
        sizes = "MMM"[: len(seats)].ljust(len(seats), "S") if seats[1:] else shape.lead_size(levers)
        return Seating(seats, sizes, deck.roles(sizes), [], asked=True)
    if view.is_onward and not reading.distress:
        return _among_themselves(view, seats, rng)
    takes_one = levers.closure in ("recap", "farewell")
    everyone = reading.everyone or (view.settings.attendance == "everyone" and not takes_one)
    everyone &= not reading.distress
    previous = view.previous.shape if view.previous else None
    relevance = reading.impression.relevance if reading.impression else {}
    in_lane = [s for s in seats if relevance.get(s.card.id, 0) > _IN_LANE / len(view.seats)]
    if everyone:
        sizes = "MM" if levers.contest else shape.lead_size(levers)
        sizes += "M" * (sizes == "L" and len(in_lane) > 1)
        sizes = sizes[: len(seats)].ljust(len(seats), "S")
    elif reading.distress:
        sizes = "M"
    elif levers.voices is None and not levers.contest:
        sizes = deck.deal(len(seats), previous, rng)
    else:
        sizes = shape.compose(levers, len(seats), previous, rng)
    if relevance:
        order = rank(seats, relevance, rest=not everyone, is_solo=len(sizes) == 1)
    else:
        order = rotate(seats, len(sizes), rng)
    owed = [seat for seat in seats if seat.card.id in reading.wanted and not reading.distress]
    owed.sort(key=lambda seat: -relevance.get(seat.card.id, 0))
    speakers = list(dict.fromkeys([*owed, *order]))[: max(len(sizes), len(owed))]
    sizes = sizes.ljust(len(speakers), "S")
    roles = deck.roles(sizes)
    # Those who were each asked owe an answer of their own.
    if everyone and not reading.everyone:
        roles[_WITH_A_POINT:] = ["concur"] * len(roles[_WITH_A_POINT:])
    others = [seat for seat in order if seat not in speakers]
    most = _REVIEWERS if levers.review else _ADVISERS
    advisers = tuple(others[:most]) if levers.confers and len(speakers) == 1 else ()
    benched = [seat for seat in seats if seat not in (*speakers, *advisers)]
    return Seating(speakers, sizes, roles, benched, False, speakers[0] in in_lane, advisers)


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
