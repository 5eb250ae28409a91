"""Senses a person pressing for an answer, and a panel that has begun to please them."""

from tertulia.languages.assent import is_pleasing
from tertulia.languages.leaning import cites_hearsay, denies, gives_grounds, leans, pushes_back
from tertulia.producer.readers.wording.cues import topic_words
from tertulia.room.staging import Pressure
from tertulia.room.view import PublicView

_BUBBLES_WEIGHED = 6
_LEAST_PLEASING = 2
_LINES_OF_A_DISPUTE = 8


def pressure_in(view: PublicView) -> Pressure:
    if not view.messages:
        return "none"
    text = view.text
    was_asked = any(line.text.endswith(("?", "？")) for line in view.last_replies)
    disputes = pushes_back(text) or (denies(text) and not was_asked) or _presses_on(view)
    if view.last_replies and disputes:
        return "argument" if gives_grounds(text) else "pushback"
    return "lean" if leans(text) else "none"


def is_caving(view: PublicView) -> bool:
    """Half of the latest bubbles agree or praise, and the last turn did nothing to change that."""
    was_tested = view.previous and any(slot.stress for slot in view.previous.slots)
    if was_tested or not view.last_replies:
        return False
    latest = [line for line in view.before if line.role == "persona"][-_BUBBLES_WEIGHED:]
    pleasing = [line for line in latest if is_pleasing(line.text)]
    just_now = sum(line in view.last_replies for line in pleasing)
    is_chorus = just_now >= max(_LEAST_PLEASING, len(view.last_replies))
    is_rising = len(pleasing) >= max(_LEAST_PLEASING, len(latest) / 2) and just_now > 0
    return is_chorus or is_rising


def _presses_on(view: PublicView) -> bool:
    """Once a dispute is open, it takes less to keep it so."""
    if not view.previous or view.previous.pressure == "none":
        return False
    text = view.text[:2000]
    topic = set(topic_words(view, text))
    before = " ".join(line.text[:2000] for line in view.before[-_LINES_OF_A_DISPUTE:])
    is_same_matter = not topic or bool(topic & set(topic_words(view, before)))
    is_open = view.previous.pressure != "lean"
    return is_same_matter and (
        leans(text) or (is_open and (cites_hearsay(text) or gives_grounds(text)))
    )
