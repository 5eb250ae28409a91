"""When a local reading is doubtful enough to be worth a model's call, and the wait for it."""

from tertulia.producer.belief import has_no_topic
from tertulia.producer.cues import asks_for_ideas, to_condense
from tertulia.producer.levers import was_serious
from tertulia.producer.revision import to_revise
from tertulia.producer.standing import may_instruct
from tertulia.room.impression import Mode
from tertulia.room.reading import Reading
from tertulia.room.view import PublicView

# To take one mode for another of the same group costs little: one voice still answers in full.
_ALIKE: tuple[tuple[Mode, ...], ...] = (
    ("decide", "learn", "other", "build"),
    ("vent",),
    ("explore",),
    ("spar",),
    ("banter", "other"),
)
# It takes more to be sure that someone who is hurting wants anything but to be heard.
_SURE, _SURE_WHEN_TENDER = 0.6, 0.8


def is_unsure(view: PublicView, reading: Reading) -> bool:
    if not (seen := reading.impression) or not view.messages or reading.aside or reading.go_on:
        return False
    is_new_alarm = reading.distress and view.distress_age is None
    if is_new_alarm or may_instruct(view):
        return True
    is_settled = reading.distress or reading.addressed or view.is_fiction or to_condense(view)
    # The document's author will read the message, and knows best whether it asks for a change.
    is_about_a_document = to_revise(view) or any(each.is_fresh for each in view.written)
    if is_settled or is_about_a_document or has_no_topic(view, view.text):
        return False
    likeliest = max(seen.modes, key=seen.modes.__getitem__)
    if likeliest == "explore" and not asks_for_ideas(view.text):
        return True
    # A serious talk seldom turns into another kind, and it costs much to be wrong that it has.
    if was_serious(view) and likeliest not in _ALIKE[0]:
        return True
    least = _SURE_WHEN_TENDER if seen.tender else _SURE
    groups = (*_ALIKE, ("spar", "decide")) if seen.review else _ALIKE
    return max(sum(seen.modes[mode] for mode in group) for group in groups) < least
