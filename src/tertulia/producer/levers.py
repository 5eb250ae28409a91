"""From signals to levers: how long, how many, how hard, and towards what.

No mode is looked up. Each pulls the levers by its share, orders and the conversation's course
move them further, and the largest share only names the result.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

from tertulia.producer.commands import Commands
from tertulia.producer.sensors import Course
from tertulia.room.impression import Impression, Mode
from tertulia.room.reading import Reading
from tertulia.room.staging import Altitude, Closure, Dials
from tertulia.room.view import PublicView


class Pull(NamedTuple):
    ceiling: float
    voices: float
    debate: float
    personality: float
    challenge: float
    punch: float
    # Below zero opens the question up; above zero lands it.
    landing: float


PULLS: dict[Mode, Pull] = {
    "vent": Pull(3, 1, 0, 1, 0, 0, 0),
    "learn": Pull(15, 1, 1, 1, 1, 0, 1),
    "decide": Pull(6, 2.4, 2, 2, 2, 0.1, 0),
    "build": Pull(15, 1, 0, 1, 1, 0, 1),
    "explore": Pull(3, 3.2, 2, 2, 1, 0.33, -1),
    "spar": Pull(5, 2.6, 3, 3, 4, 0.7, 0),
    "banter": Pull(2, 2.7, 2, 4, 0, 0.7, 0),
    "other": Pull(4, 2.2, 2, 2, 2, 0.25, 0),
}
DEEPEST = 30
# Raising the shares to this power keeps a long tail of unlikely modes from blurring a clear one.
_SHARPNESS = 4
_HAND_OFF = 2
_SUGGEST_FROM = 2
_CHALLENGE_TO_A_CHORUS = 3
_CEILING_AFTER_A_NOD = 3
_CEILING_OF_A_RECAP = 6


@dataclass(frozen=True)
class Levers:
    mode: Mode
    # For the lead. None leaves it, and the number of voices, to the deck.
    ceiling: float | None
    voices: float | None
    # The length was asked for, so nothing else may alter it.
    ordered: bool
    # Two seats get room for a case each.
    contest: bool
    punch: float | None
    tender: bool
    artifact: bool
    dials: Dials
    suggestions: dict[str, int]
    closure: Closure
    altitude: Altitude
    # The user asked for more, which a persona's own ceiling may not deny them.
    beats_own_ceiling: bool = False
    # One seat is to test what the room has been agreeing on.
    stress: bool = False


def set_levers(view: PublicView, reading: Reading, orders: Commands, course: Course) -> Levers:
    settings = view.settings
    if reading.distress:
        calm = Dials(debate=0, personality=1, challenge=0)
        return Levers("vent", 4, 1, True, False, 0, True, False, calm, {}, "hold", "plain")
    impression = reading.impression
    if _is_farewell(view, reading, course):
        # Whatever the dials say, nobody is pressed on their way out.
        mild = Dials(debate=2, personality=settings.dials.get("personality", 2), challenge=2)
        return Levers("other", 2, 1, True, False, 0, False, False, mild, {}, "farewell", "plain")
    # "Sum up" is too few words for a reader, which may take it for banter.
    read = impression if orders.closure != "recap" else None
    modes: Mapping[Mode, float] = read.modes if read else {"other": 1.0}
    mode, pull = max(modes, key=modes.__getitem__), _blend(modes)
    tender = is_tender(reading)
    is_kept_short = orders.length in ("shorter", "briefly") or orders.sentences
    was_just_ordered = is_kept_short and course.has_order
    # In a story "write me a letter" is said to a character, and with no message nothing is asked.
    is_request = mode == "build" and bool(view.messages) and not view.is_fiction
    artifact = bool(orders.artifact or (is_request and not was_just_ordered))
    split = bool(impression and impression.split) and mode not in ("vent", "banter")
    inferred = _inferred_dials(pull, orders, split=split, tender=tender)
    if view.is_fiction:
        # Characters neither coach the user nor put them to the test.
        inferred = Dials(debate=2, personality=3, challenge=2)
    is_serious = not (tender or artifact or course.is_a_nod) and mode != "banter"
    if course.caving and is_serious and orders.challenge is None:
        inferred = replace(inferred, challenge=max(inferred.challenge, _CHALLENGE_TO_A_CHORUS))
    dials = replace(inferred, **settings.dials)
    stress = course.caving and is_serious and dials.challenge > 1
    ordered = _ordered_ceiling(orders, pull.ceiling, artifact=artifact)
    ceiling = _inferred_ceiling(pull, course) if impression else None
    if orders.closure == "recap":
        ceiling = max(ceiling or 0, _CEILING_OF_A_RECAP)
    is_solo = artifact or orders.length == "deeper"
    # One summing-up is enough.
    has_one_voice = is_solo or orders.closure in ("synthesise", "recap")
    wants_contest = split or mode == "spar" or ((settings.debate or 0) > 2 and mode != "learn")
    return Levers(
        mode="build" if artifact else mode,
        ceiling=ordered or ceiling,
        voices=1 if has_one_voice else _voices(pull, course) if impression else None,
        ordered=ordered is not None,
        contest=wants_contest and dials.debate > 0 and not has_one_voice,
        punch=0 if tender else pull.punch if impression else None,
        tender=tender,
        artifact=artifact,
        dials=dials,
        suggestions=_suggestions(inferred, settings.dials) if impression else {},
        closure=orders.closure
        or ("hold" if view.is_fiction else _closure(pull, course, impression, mode)),
        altitude=orders.altitude or ("expert" if impression and course.technical else "plain"),
        beats_own_ceiling=is_solo or bool(orders.sentences) or orders.length == "longer",
        stress=stress,
    )


def is_tender(reading: Reading) -> bool:
    seen = reading.impression
    is_hurting = seen and (seen.tender or max(seen.modes, key=seen.modes.__getitem__) == "vent")
    return bool(is_hurting) or reading.distress_age is not None


def _is_farewell(view: PublicView, reading: Reading, course: Course) -> bool:
    # A goodbye from someone who is hurting is not one to wave off.
    is_hurting = is_tender(reading) or (view.previous and view.previous.tender)
    return course.is_parting and not (is_hurting or course.open_question or view.is_fiction)


def _blend(modes: Mapping[Mode, float]) -> Pull:
    weights = {mode: share**_SHARPNESS for mode, share in modes.items()}
    total = sum(weights.values())
    pulls = [[lever * weight / total for lever in PULLS[mode]] for mode, weight in weights.items()]
    return Pull(*map(sum, zip(*pulls, strict=True)))


def _ordered_ceiling(orders: Commands, usual: float, *, artifact: bool) -> float | None:
    if artifact:
        return _HAND_OFF
    if orders.sentences:
        return min(orders.sentences, 2 * DEEPEST)
    if orders.length == "deeper":
        return DEEPEST
    if orders.length == "longer":
        return min(DEEPEST, max(10, 2 * usual))
    return min(4, max(2, usual / 3)) if orders.length in ("shorter", "briefly") else None


def _inferred_ceiling(pull: Pull, course: Course) -> float:
    ceiling = pull.ceiling * {"cooling": 0.6, "steady": 1, "warming": 1.25}[course.engagement]
    if course.is_a_nod:
        ceiling = min(ceiling, _CEILING_AFTER_A_NOD)
    if pull.ceiling > 3.5:
        ceiling += 2 * min(2, max(0, course.questions - 1))
    return max(2, ceiling + 3 * bool(course.open_question))


def _voices(pull: Pull, course: Course) -> float:
    is_fading = course.is_a_nod or course.engagement == "cooling" or course.phase == "wrapping"
    return max(1, pull.voices - is_fading)


def _inferred_dials(pull: Pull, orders: Commands, *, split: bool, tender: bool) -> Dials:
    challenge = min(round(pull.challenge), 1) if tender else round(pull.challenge)
    return Dials(
        debate=max(round(pull.debate), (2 if tender else 3) * split),
        personality=round(pull.personality),
        challenge=challenge if orders.challenge is None else orders.challenge,
    )


def _suggestions(inferred: Dials, chosen: Mapping[str, int]) -> dict[str, int]:
    return {
        dial: level
        for dial, level in asdict(inferred).items()
        if abs(chosen.get(dial, level) - level) >= _SUGGEST_FROM
    }


def _closure(pull: Pull, course: Course, impression: Impression | None, mode: Mode) -> Closure:
    if impression is None or mode in ("vent", "banter"):
        return "hold"
    if course.phase == "wrapping":
        return "synthesise"
    if pull.landing < -0.5:
        return "diverge"
    lands = course.phase == "converging" or (pull.landing > 0.5 and not impression.split)
    return "synthesise" if lands else "hold"
