"""From a public view and a reading of it to a staging."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random
from typing import cast

from tertulia.producer import bench, deck, envelope
from tertulia.room.card import Presence
from tertulia.room.staging import Reading, Size, Slot, Staging
from tertulia.room.view import PublicView, Seat

# About one turn in three has a punch. Many turns of two bubbles have no short one to give it to.
_PUNCH_ODDS = 0.33
_PUNCH_ODDS_OF_TWO = 0.52


def turn_seed(view: PublicView) -> int:
    digest = hashlib.sha256(f"{view.settings.seed}/{view.round}/{view.text}".encode()).digest()
    return int.from_bytes(digest[:4]) >> 1


def stage(view: PublicView, reading: Reading, seed: int) -> Staging:
    rng = Random(seed)
    seats, asked = _candidates(view, reading)
    if not seats:
        return _held(view, reading)
    previous = view.previous.shape if view.previous else None
    if asked:
        # Each was asked by name, so none gets a mere line while the turn has room.
        shape = "L" if len(seats) == 1 else "MMM"[: len(seats)].ljust(len(seats), "S")
        speakers = seats
        why = f"You asked {_listed(seats)}."
    else:
        everyone = reading.everyone or view.settings.attendance == "everyone"
        shape = (deck.deal_for if everyone else deck.deal)(len(seats), previous, rng)
        speakers = bench.rotate(seats, len(shape), rng)
        benched = [seat for seat in seats if seat not in speakers]
        why = f"It is {speakers[0].card.name}'s turn to lead"
        why += f", and {_listed(benched)} will sit this one out." if benched else "."
    slots = _slots(shape, speakers, "" if reading.go_on else view.text, rng)
    if reading.go_on:
        slots = [replace(slots[0], continues=True)]
        why = f"You asked {_listed(seats)} to go on."
    elif not asked:
        slots = _with_punch(slots, rng)
    return Staging(envelope.within_turn_cap(slots), why, reading.addressed)


def stage_freely(view: PublicView, reading: Reading) -> Staging:
    """No producer: everyone answers, in cast order and at any length."""
    seats, _ = _candidates(view, reading)
    if not seats:
        return _held(view, reading)
    slots = tuple(
        Slot(seat.card.id, "L", "add" if i else "lead", 1, None, continues=bool(reading.go_on))
        for i, seat in enumerate(seats)
    )
    return Staging(slots, "The producer is off, so no length is set.", reading.addressed)


def _candidates(view: PublicView, reading: Reading) -> tuple[list[Seat], bool]:
    """The seats that may speak, and whether they were asked by name."""
    by_id = {seat.card.id: seat for seat in view.seats}
    wanted = [reading.go_on] if reading.go_on else reading.addressed
    if named := [by_id[key] for key in wanted if key in by_id]:
        return [seat for seat in named if seat.presence != Presence.MUTED], True
    unmuted = [seat for seat in view.seats if seat.presence != Presence.MUTED]
    active = [seat for seat in unmuted if seat.presence == Presence.ACTIVE]
    return (unmuted if reading.everyone else active), False


def _held(view: PublicView, reading: Reading) -> Staging:
    named = [seat for seat in view.seats if seat.card.id in (*reading.addressed, reading.go_on)]
    if named:
        why = f"You asked {_listed(named)}, whom you have muted. Unmute them to hear an answer."
    else:
        why = "Everyone is muted or answers only when asked. Unmute someone, or ask by name."
    return Staging((), why, reading.addressed)


def _slots(shape: str, speakers: Sequence[Seat], message: str, rng: Random) -> list[Slot]:
    lead, *others = speakers
    slots = []
    for size, role in zip(cast(Iterable[Size], shape), deck.roles(shape), strict=True):
        seat = lead if role == "lead" else others.pop(0)
        slot = Slot(seat.card.id, size, role, *envelope.band(size, message, rng))
        slots.append(envelope.capped(slot, seat.ceiling))
    return slots


def _with_punch(slots: list[Slot], rng: Random) -> list[Slot]:
    short = [i for i, slot in enumerate(slots) if slot.size == "S" and slot.role != "lead"]
    if short and rng.random() < (_PUNCH_ODDS_OF_TWO if len(slots) == 2 else _PUNCH_ODDS):
        # The last short slot has the most to strike at.
        slots[short[-1]] = replace(envelope.capped(slots[short[-1]], 1), punch=True)
    return slots


def _listed(seats: Sequence[Seat]) -> str:
    names = [seat.card.name for seat in seats]
    if len(names) > 4:
        names[3:] = [f"{len(names) - 3} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
