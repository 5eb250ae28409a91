"""Who should hear a message that names nobody, because it carries on from what they just did."""

from dataclasses import replace

from tertulia.producer.course import Course
from tertulia.producer.levers import is_tender
from tertulia.producer.seating import eligible
from tertulia.room.instructions import Instruction
from tertulia.room.reading import Reading, Signs
from tertulia.room.view import PublicView, Written

# With this share of a long message in another lane, the subject has changed.
_NEW_SUBJECT = 0.7


def continued(
    view: PublicView,
    reading: Reading,
    course: Course,
    revised: Written | None,
    part: Instruction | None,
) -> Reading:
    """`part` is the standing instruction to stay in character, if there is one."""
    is_for_others = reading.wanted or reading.everyone or reading.aside or reading.go_on
    is_named = reading.addressed and not reading.follows_up
    if is_for_others or is_named or reading.distress or not view.messages:
        return reading
    free = [seat.card.id for seat in eligible(view, Reading(excluded=reading.excluded))[0]]
    if (sole := _sole_speaker(view, reading.signs, revised, part)) in free and sole:
        return replace(reading, addressed=(sole,), follows_up=True)
    if reading.addressed:
        return reading
    if is_tender(reading) and not course.askers:
        return reading
    relevance = reading.impression.relevance if reading.impression else {}
    askers = [key for key in course.askers if key in free]
    elsewhere = max((share for key, share in relevance.items() if key not in askers), default=0)
    if askers and not (course.is_long and elsewhere > _NEW_SUBJECT):
        # If several asked, the message is likeliest to be for the one whose lane it is in.
        return replace(reading, wanted=(max(askers, key=lambda key: relevance.get(key, 0)),))
    # The message may well be about the document, however it is worded.
    authors = [each.author for each in view.written[-1:] if each.is_fresh and not course.is_long]
    return replace(reading, wanted=tuple(key for key in authors if key in free))


def _sole_speaker(
    view: PublicView, signs: Signs, revised: Written | None, part: Instruction | None
) -> str | None:
    if revised:
        return revised.author
    if signs.condenses:
        return max(view.last_replies, key=lambda line: len(line.text)).author
    if not part:
        return None
    if signs.player or view.is_fiction:
        return signs.player if part.text in view.text else None
    # "Stay in character" is said to whoever has been playing.
    playing = max(view.last_replies, key=lambda line: len(line.text), default=None)
    return part.persona or (playing.author if playing else None)
