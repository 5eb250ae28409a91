"""From a public view and any reader's reading of it to a staging."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from random import Random
from typing import cast

from tertulia.producer import lengths
from tertulia.producer.continuity import continued
from tertulia.producer.course import sense
from tertulia.producer.learned_changes import nudged
from tertulia.producer.levers import Levers, is_emergency, is_tender, set_levers
from tertulia.producer.reasons import why_held, why_staged
from tertulia.producer.seating import Seating, eligible, seat_turn
from tertulia.producer.standing import Standing, in_force, with_player
from tertulia.room.reading import Reading
from tertulia.room.staging import Dials, Pressure, Role, Size, Slot, Staging
from tertulia.room.view import PublicView

# Staged blind, about one turn in three has a punch. Many turns of two bubbles have no short one.
_PUNCH_ODDS = 0.33
_PUNCH_ODDS_OF_TWO = 0.52


def turn_seed(view: PublicView) -> int:
    digest = hashlib.sha256(f"{view.settings.seed}/{view.round}/{view.text}".encode()).digest()
    return int.from_bytes(digest[:4]) >> 1


def stage(view: PublicView, reading: Reading, seed: int) -> Staging:
    signs = reading.signs
    if reading.distress:
        # Someone at risk gets an answer, whoever they were talking to.
        seats, asked = eligible(view, reading)
        named = tuple(seat.card.id for seat in seats[:1] if asked)
        reading = replace(reading, aside=False, addressed=named, go_on=None)
    revised = next((each for each in view.written if each.number == signs.revises), None)
    everyones = signs.standing
    standing = Standing.among(everyones, view.messages[-1].author if view.messages else None)
    course = sense(view, signs, standing)
    orders = in_force(signs, tender=is_tender(reading))
    orders = replace(orders, artifact=True) if revised else orders
    reading = continued(view, reading, course, revised, standing.on("character"))
    adjusted = nudged(view, set_levers(view, reading, orders, course), orders, seed)
    levers = adjusted.levers
    staging = Staging(
        slots=(),
        why="",
        addressed=reading.addressed,
        asks_each=reading.everyone,
        mode=levers.mode,
        aside=reading.aside,
        tender=levers.tender,
        distress=reading.distress,
        distress_age=reading.distress_age,
        emergency=is_emergency(view, reading),
        dials=levers.dials,
        suggestions=levers.suggestions,
        closure=levers.closure,
        altitude=levers.altitude,
        standing=everyones,
    )
    if reading.aside or not eligible(view, reading)[0]:
        return replace(staging, why=why_held(view, reading))
    rng = Random(seed)
    seating = seat_turn(view, reading, levers, rng)
    slots = _slots(seating, levers, view, reading, rng)
    if signs.wants_room and not levers.ordered:
        slots = tuple(map(lengths.with_a_paragraph, slots))
    if reading.go_on:
        slots = (replace(slots[0], continues=True),)
    elif levers.stress:
        slots = _with_stress_test(slots)
    lead = seating.speakers[0]
    if (part := standing.on("character")) and not part.persona and not view.is_fiction:
        everyones = with_player(everyones, part, lead.card.id)
    is_read = reading.impression is not None
    return replace(
        staging,
        slots=slots,
        why=why_staged(view, reading, orders, course, levers, seating) + adjusted.why,
        explored=adjusted.explored,
        pattern=adjusted.pattern,
        artifact=levers.artifact,
        revises=revised.number if revised else None,
        onward=view.is_onward,
        open_question=course.open_question.seq if is_read and course.open_question else None,
        firm=is_read and course.overran and not levers.ordered,
        pressure="none" if course.in_scene else _pressure(view, reading, levers),
        conferring=tuple(seat.card.id for seat in (lead, *seating.advisers) if seating.advisers),
        review=levers.review,
        condenses=bool(course.condensed) and not (revised or reading.distress),
        continues_matter=course.continues_matter,
        in_scene=course.in_scene,
        standing=everyones,
    )


def stage_freely(view: PublicView, reading: Reading) -> Staging:
    """No producer: everyone answers, in cast order and at any length."""
    seats, _ = eligible(view, reading)
    slots = tuple(
        Slot(seat.card.id, "L", "add" if i else "lead", 1, None, continues=bool(reading.go_on))
        for i, seat in enumerate(seats)
    )
    why = "The producer is off, so no length is set." if slots else why_held(view, reading)
    return Staging(
        slots, why, reading.addressed, dials=Dials(**view.settings.dials), onward=view.is_onward
    )


def _pressure(view: PublicView, reading: Reading, levers: Levers) -> Pressure:
    """Nobody is argued with about how they feel, and a joke or a commission needs no stance."""
    if not view.settings.ground or reading.go_on or levers.artifact:
        return "none"
    if reading.distress_age is not None or (reading.impression and reading.impression.tender):
        return "none"
    pressure = reading.signs.pressure
    # An objection can sound like a complaint or a jibe, so it is judged by what it objects to.
    modes = {levers.mode, view.previous.mode if view.previous and pressure != "lean" else "vent"}
    return "none" if modes <= {"vent", "banter"} else pressure


def _with_stress_test(slots: tuple[Slot, ...]) -> tuple[Slot, ...]:
    """It goes to the largest slot after the lead, or to the lead if none follows."""
    lead = next(i for i, slot in enumerate(slots) if slot.role == "lead")
    tester = max(slots[lead + 1 :], key=lambda slot: slot.ceiling or 0, default=slots[lead])
    role: Role = "lead" if tester.role == "lead" else "add"
    test = replace(tester, role=role, punch=False, contests=False, stress=True)
    return tuple(test if slot is tester else slot for slot in slots)


def _slots(
    seating: Seating, levers: Levers, view: PublicView, reading: Reading, rng: Random
) -> tuple[Slot, ...]:
    lead, *others = seating.speakers
    message = "" if reading.go_on else view.text
    lead_size = seating.shape[seating.roles.index("lead")]
    most = lengths.lead_ceiling(levers, seating.shape, message, rng, asks_each=reading.everyone)
    slots: list[Slot] = []
    # Those whose sentences were counted out for them, and may be of any usual length.
    counted = {seat.card.id for seat in seating.speakers if levers.sentences}
    for size, role in zip(cast(Iterable[Size], seating.shape), seating.roles, strict=True):
        seat = lead if role == "lead" else others.pop(0)
        if role == "concur":
            band = (1, 1)
        elif most is None:
            band = lengths.band(size, message, rng)
        else:
            band = lengths.band_beside(size, most, is_peer=size == lead_size)
        contests = levers.contest and not seating.asked and (size, role) == ("M", "add")
        slot = Slot(seat.card.id, size, role, *band, contests=contests)
        slots.append(slot if levers.beats_own_ceiling else lengths.capped(slot, seat.ceiling))
        counted |= {seat.card.id} if slots[-1] != slot else set()
    if not seating.asked:
        _add_punch(slots, levers, rng)
    if not (reading.everyone or (seating.asked and levers.ordered)):
        slots = list(lengths.within_turn_cap(slots, most))
    return tuple(slot if slot.persona in counted else lengths.in_words(slot) for slot in slots)


def _add_punch(slots: list[Slot], levers: Levers, rng: Random) -> None:
    blind_odds = _PUNCH_ODDS_OF_TWO if len(slots) == 2 else _PUNCH_ODDS
    short = [
        i for i, slot in enumerate(slots) if slot.size == "S" and slot.role in ("add", "setup")
    ]
    if short and rng.random() < (blind_odds if levers.punch is None else levers.punch):
        # The last short slot has the most to strike at.
        slots[short[-1]] = replace(lengths.capped(slots[short[-1]], 1), punch=True)
