"""From signals to levers: how long, how many, how hard, and towards what.

No mode is looked up. Each pulls the levers by its share, orders and the conversation's course
move them further, and the largest share only names the result.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

from tertulia.producer.course import Course
from tertulia.room.mode import Mode
from tertulia.room.reading import Impression, Orders, Reading
from tertulia.room.staging import Altitude, Closure, Dials
from tertulia.room.view import PublicView
from tertulia.text.length import words_in


class Pull(NamedTuple):
    # The lead's budget. The prompt asks for less, and the person's question decides how much less.
    words: float
    voices: float
    debate: float
    personality: float
    challenge: float
    punch: float
    # Below zero opens the question up; above zero lands it.
    landing: float


FULL_ANSWER = 380
PULLS: dict[Mode, Pull] = {
    "vent": Pull(140, 1, 0, 1, 0, 0, 0),
    "learn": Pull(FULL_ANSWER, 1, 1, 1, 1, 0, 1),
    "decide": Pull(FULL_ANSWER, 1, 2, 2, 2, 0.1, 0),
    "build": Pull(FULL_ANSWER, 1, 0, 1, 1, 0, 1),
    "explore": Pull(100, 3.2, 2, 2, 1, 0.33, -1),
    "spar": Pull(130, 2.6, 3, 3, 4, 0.7, 0),
    "banter": Pull(75, 2.1, 2, 2, 0, 0.7, 0),
    "other": Pull(340, 1, 2, 2, 2, 0.25, 0),
}
_REVIEW = PULLS["decide"]._replace(words=420)
_SCENE = Pull(130, 2, 2, 3, 2, 0.2, 0)
# These want several voices. Any other mode wants one whole answer.
MANY_VOICED: tuple[Mode, ...] = ("explore", "spar", "banter")
DEEPEST = 1000
_VOICES_OF_A_SMALL_MODEL = 2
# Raising the shares to this power keeps a long tail of unlikely modes from blurring a clear one.
_SHARPNESS = 4
_SUGGEST_FROM = 2
_CHALLENGE_TO_A_CHORUS = 3
# In words.
_HAND_OFF = _MOST_CONDENSED = _IN_DISTRESS = _SHORT = 100
_FAREWELL = _LEAST = 50
_AFTER_A_NOD = 75
_RECAP = _IN_AN_EMERGENCY = 220
# What is left of a budget when less was asked for, and on the embedded model, which is slow.
_SHARE_WHEN_SHORT = 0.4
_SHARE_WHEN_CONDENSED = 0.55


@dataclass(frozen=True)
class Levers:
    mode: Mode
    # For the lead. None leaves it, and the number of voices, to the deck.
    words: float | None
    voices: float | None
    # The length was asked for, so nothing else may alter it.
    ordered: bool = False
    # A number of sentences was asked for.
    sentences: int | None = None
    # Two seats get room for a case each.
    contest: bool = False
    punch: float | None = 0
    tender: bool = False
    artifact: bool = False
    review: bool = False
    # The matter deserves everyone's thought before one voice answers.
    confers: bool = False
    dials: Dials = field(default_factory=Dials)
    suggestions: dict[str, int] = field(default_factory=dict)
    closure: Closure = "hold"
    altitude: Altitude = "plain"
    # The user asked for more, which a persona's own ceiling may not deny them.
    beats_own_ceiling: bool = False
    # One seat is to test what the room has been agreeing on.
    stress: bool = False


def set_levers(view: PublicView, reading: Reading, orders: Orders, course: Course) -> Levers:
    settings, impression = view.settings, reading.impression
    if reading.distress:
        calm = Dials(debate=0, personality=1, challenge=0)
        most = _IN_AN_EMERGENCY if is_emergency(view, reading) else _IN_DISTRESS
        return Levers("vent", most, 1, ordered=True, tender=True, dials=calm)
    if _is_farewell(view, reading, course):
        # Whatever the dials say, nobody is pressed on their way out.
        mild = Dials(debate=2, personality=settings.dials.get("personality", 2), challenge=2)
        return Levers("other", _FAREWELL, 1, ordered=True, dials=mild, closure="farewell")
    tender = is_tender(reading)
    mode, pull, review = _pull(view, reading, orders, course)
    is_kept_short = orders.length in ("shorter", "briefly") or orders.sentences
    # In a story "write me a letter" is said to a character, and with no message nothing is asked.
    is_request = mode == "build" and bool(view.messages) and not course.in_scene
    artifact = bool(orders.artifact or (is_request and not (is_kept_short and course.has_order)))
    split = bool(impression and impression.split) and mode not in ("vent", "banter")
    inferred = _inferred_dials(pull, orders, split=split, tender=tender)
    if course.in_scene:
        # Characters neither coach the user nor put them to the test.
        inferred = Dials(debate=2, personality=3, challenge=2)
    is_serious = (
        not (tender or artifact or course.is_a_nod or course.condensed) and mode != "banter"
    )
    if course.caving and is_serious and orders.challenge is None:
        inferred = replace(inferred, challenge=max(inferred.challenge, _CHALLENGE_TO_A_CHORUS))
    dials = replace(inferred, **settings.dials)
    ordered = _ordered_words(orders, course, pull.words, artifact=artifact)
    words = _inferred_words(view, pull, course) if impression else None
    is_solo = artifact or orders.length == "deeper"
    # One summing-up is enough.
    has_one_voice = is_solo or bool(course.condensed) or orders.closure in ("synthesise", "recap")
    wants_contest = (mode == "spar" and not review) or (
        (settings.debate or 0) > 2 and mode not in ("learn", "vent")
    )
    contest = wants_contest and dials.debate > 0 and not has_one_voice
    is_weighty = review or mode in ("decide", "build") or (mode == "other" and course.is_long)
    return Levers(
        mode="build" if artifact else mode,
        words=ordered or words or (_RECAP if orders.closure == "recap" else None),
        voices=1 if has_one_voice else _voices(view, pull, course) if impression else None,
        ordered=ordered is not None,
        sentences=None if artifact else orders.sentences,
        contest=contest,
        punch=0 if tender or course.in_earnest else pull.punch if impression else None,
        tender=tender,
        artifact=artifact,
        review=review,
        confers=is_weighty
        and (course.raises_a_matter or (review and course.is_long))
        and not (contest or course.in_scene or orders.closure or settings.is_embedded),
        dials=dials,
        suggestions=_suggestions(inferred, settings.dials) if impression else {},
        closure=orders.closure
        or ("hold" if course.in_scene else _closure(pull, course, impression, mode)),
        altitude=orders.altitude or ("expert" if impression and course.technical else "plain"),
        beats_own_ceiling=is_solo or bool(orders.sentences) or orders.length == "longer",
        stress=course.caving and is_serious and dials.challenge > 1,
    )


def is_emergency(view: PublicView, reading: Reading) -> bool:
    """It lasts as long as the distress does, unless a new message is grave in another way."""
    seen = reading.impression
    if seen and seen.distress and reading.distress_age == 0:
        return seen.emergency
    return reading.distress and view.previous is not None and view.previous.emergency


def was_serious(view: PublicView) -> bool:
    return view.previous is not None and view.previous.mode not in ("banter", "vent")


def is_tender(reading: Reading) -> bool:
    seen = reading.impression
    is_hurting = seen and (seen.tender or max(seen.modes, key=seen.modes.__getitem__) == "vent")
    return bool(is_hurting) or reading.distress_age is not None


def _is_farewell(view: PublicView, reading: Reading, course: Course) -> bool:
    # A goodbye from someone who is hurting is not one to wave off.
    is_hurting = is_tender(reading) or (view.previous and view.previous.tender)
    return course.is_parting and not (is_hurting or course.open_question or course.in_scene)


def _pull(
    view: PublicView, reading: Reading, orders: Orders, course: Course
) -> tuple[Mode, Pull, bool]:
    """The mode that names the turn, where the modes pull the levers, and whether it is a review."""
    seen = reading.impression
    # "Sum up" and "shorter" are too few words for a reader, which may take them for banter.
    if not seen or orders.closure == "recap" or course.condensed:
        return "other", PULLS["other"], False
    mode = max(seen.modes, key=seen.modes.__getitem__)
    if course.in_scene:
        return mode, _SCENE, False
    if seen.review and mode == "spar":
        return mode, _REVIEW, True
    is_mid_discussion = was_serious(view)
    carries_on = is_mid_discussion and (course.askers or course.thanks or course.adds_a_fact)
    is_about_a_document = any(each.is_fresh for each in view.written) and not orders.closure
    is_in_earnest = mode == "banter" and (is_tender(reading) or carries_on)
    # A new fact in the middle of a discussion wants thinking through, not a scatter of ideas.
    was_exploring = view.previous is not None and view.previous.mode == "explore"
    is_unasked = (
        mode == "explore"
        and course.continues_matter
        and not (course.asks_for_ideas or was_exploring)
    )
    if is_in_earnest or is_unasked or (is_about_a_document and mode in ("banter", "explore")):
        return "other", PULLS["other"], False
    if mode == "vent" and is_mid_discussion:
        # Bad news about the matter in hand sounds like venting, and may still need an answer.
        return mode, PULLS["vent"]._replace(words=_RECAP), False
    # Halfway between one whole answer and three short ones lies nothing that anyone wants.
    alike = [each for each in seen.modes if (each in MANY_VOICED) == (mode in MANY_VOICED)]
    return mode, _blend({each: seen.modes[each] for each in alike}), False


def _blend(modes: Mapping[Mode, float]) -> Pull:
    weights = {mode: share**_SHARPNESS for mode, share in modes.items()}
    total = sum(weights.values())
    pulls = [[lever * weight / total for lever in PULLS[mode]] for mode, weight in weights.items()]
    return Pull(*map(sum, zip(*pulls, strict=True)))


def _ordered_words(orders: Orders, course: Course, usual: float, *, artifact: bool) -> float | None:
    if artifact:
        return _HAND_OFF
    if orders.sentences:
        return words_in(orders.sentences)
    if course.condensed:
        return max(_LEAST, min(_MOST_CONDENSED, course.condensed * _SHARE_WHEN_CONDENSED))
    if orders.length == "deeper":
        return DEEPEST
    if orders.length == "longer":
        return max(_RECAP, 1.5 * usual)
    if orders.length == "briefly":
        return min(usual, _SHORT)
    return max(_LEAST, usual * _SHARE_WHEN_SHORT) if orders.length == "shorter" else None


def _inferred_words(view: PublicView, pull: Pull, course: Course) -> float:
    words = pull.words * {"cooling": 0.6, "steady": 1, "warming": 1.1}[course.engagement]
    if course.is_a_nod and not course.askers:
        words = min(words, _AFTER_A_NOD)
    if words > _SHORT:
        words += 30 * min(2, max(0, course.questions - 1))
    words = max(_LEAST, words + 60 * bool(course.open_question))
    return (
        max(min(words, _SHORT), words * _SHARE_WHEN_SHORT) if view.settings.is_embedded else words
    )


def _voices(view: PublicView, pull: Pull, course: Course) -> float:
    is_fading = course.is_a_nod or course.engagement == "cooling" or course.phase == "wrapping"
    # A small model's later voices are slow, and mostly repeat the first or go astray.
    most = _VOICES_OF_A_SMALL_MODEL if view.settings.is_embedded else pull.voices
    return max(1, min(most, pull.voices - is_fading))


def _inferred_dials(pull: Pull, orders: Orders, *, split: bool, tender: bool) -> Dials:
    challenge = min(round(pull.challenge), 1) if tender else round(pull.challenge)
    return Dials(
        debate=max(round(pull.debate), (2 if tender else 3) * split),
        personality=min(round(pull.personality), 1 if tender else 4),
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
