"""Says why a turn was staged as it was, in the language of the people in the room."""

from collections.abc import Sequence

from tertulia.languages.catalogues import translator
from tertulia.producer.course import Course
from tertulia.producer.levers import Levers
from tertulia.producer.seating import Seating
from tertulia.room.reading import Orders, Reading
from tertulia.room.view import PublicView, Seat


def why_staged(
    view: PublicView,
    reading: Reading,
    orders: Orders,
    course: Course,
    levers: Levers,
    seating: Seating,
) -> str:
    if reading.distress:
        return _say(view, "distress", names=_names(view, seating.speakers))
    if levers.closure == "farewell" and len(seating.speakers) == 1:
        return _say(view, "farewell")
    notes = []
    if orders.length in ("shorter", "longer", "deeper"):
        notes.append(str(orders.length))
    elif reading.impression and course.engagement == "cooling":
        notes.append("cooling")
    if reading.impression and course.open_question:
        notes.append("owed")
    if levers.closure == "synthesise" and course.phase in ("converging", "wrapping"):
        notes.append("land")
    if levers.stress and not reading.go_on:
        notes.append("stress")
    sentences = [
        _who(view, reading, course, levers, seating),
        *(_say(view, note) for note in notes),
    ]
    for dial, level in levers.suggestions.items():
        name = translator(view.language)(f"dial.{dial}")
        sentences.append(_say(view, "suggestion", setting=f"{name} {level}"))
    return " ".join(sentences)


def why_held(view: PublicView, reading: Reading) -> str:
    if reading.aside:
        return _say(
            view, "aside", names=_listed(view, [view.humans[key] for key in reading.addressed])
        )
    named = [seat for seat in view.seats if seat.card.id in (*reading.addressed, reading.go_on)]
    return _say(view, "muted", names=_names(view, named)) if named else _say(view, "nobody")


def _who(
    view: PublicView, reading: Reading, course: Course, levers: Levers, seating: Seating
) -> str:
    speakers = seating.speakers
    if view.is_onward:
        return _say(view, "onward", names=_names(view, speakers))
    if seating.asked:
        how = "follow_up" if reading.follows_up else "go_on" if reading.go_on else "asked"
        return _say(view, how, names=_names(view, speakers))
    if speakers[0].card.id in course.askers and speakers[0].card.id in reading.wanted:
        return _say(view, "asker", names=_names(view, speakers[:1]))
    is_contest = levers.contest and seating.shape.startswith("MM")
    is_split = is_contest and reading.impression and reading.impression.split
    how = "contest" if is_contest else "lane" if seating.by_lane else "rotation"
    cause = "recap" if levers.closure == "recap" else "split" if is_split else levers.mode
    leading = _names(view, speakers[: 1 + is_contest])
    who = _say(view, how, names=leading)
    if seating.advisers:
        who = _say(view, "confer", advisers=_names(view, seating.advisers), names=leading)
    if seating.benched:
        who = _say(view, "bench", who=who, names=_names(view, seating.benched))
    return _say(view, "review" if levers.review else cause, who=who)


def _say(view: PublicView, key: str, **values: str) -> str:
    return translator(view.language)(f"reason.{key}", **values)


def _names(view: PublicView, seats: Sequence[Seat]) -> str:
    return _listed(view, [seat.card.name for seat in seats])


def _listed(view: PublicView, names: list[str]) -> str:
    say = translator(view.language)
    if len(names) > 4:
        names = [*names[:3], say("list.others", count=len(names) - 3)]
    return say.listed(names)
