"""What the course of a conversation shows, by arithmetic on the transcript."""

from dataclasses import dataclass
from statistics import mean
from typing import Literal

from tertulia.producer.standing import Standing
from tertulia.room.reading import Signs
from tertulia.room.view import Line, PublicView
from tertulia.text.length import word_count
from tertulia.text.terms import topics

Engagement = Literal["cooling", "steady", "warming"]
Phase = Literal["opening", "exploring", "converging", "wrapping"]

_CONVERGING_AFTER = 5
# In words. A message this long sets out a case, whether or not it asks anything.
_LONG = 40
# And one this long deserves everyone's thought, even on the same matter.
_A_NEW_CASE = 70
# Of a message's topics, this share has come up in the latest lines.
_FAMILIAR, _LINES_IN_MIND = 0.3, 8
# A shorter statement only fills in a detail, and a shorter request after a document is about it.
_SUBSTANTIAL = 16


@dataclass(frozen=True)
class Course:
    engagement: Engagement
    phase: Phase
    # An earlier question that got no answer, and how many this turn's messages ask.
    open_question: Line | None
    questions: int
    has_order: bool
    # A bare "ok" or "thanks".
    is_a_nod: bool
    # Thanks or a goodbye, and nothing else.
    is_parting: bool
    thanks: bool
    overran: bool
    technical: bool
    # The panel has fallen into agreeing and praising.
    caving: bool
    in_scene: bool
    # They have asked for no jokes.
    in_earnest: bool
    # The personas whose question the message may answer.
    askers: tuple[str, ...]
    # The words of the replies that they want condensed; 0 if they want no such thing.
    condensed: float
    is_long: bool
    # It brings something to think about, and does not only follow up or object.
    raises_a_matter: bool
    # It adds to, or asks about, a matter that the room has conferred on.
    continues_matter: bool
    asks_for_ideas: bool
    # It states something, with a figure or in the words of the talk so far.
    adds_a_fact: bool


def sense(view: PublicView, signs: Signs, standing: Standing) -> Course:
    in_scene = view.is_fiction or standing.on("character") is not None
    words = word_count(view.text[:2000])
    instructs = any(each.text in view.text for each in standing.instructions if not each.is_order)
    has_a_document = any(each.is_fresh for each in view.written) and words < 2 * _SUBSTANTIAL
    asks = signs.asks or bool(signs.orders)
    is_a_matter = asks or not view.last_replies or (words >= _SUBSTANTIAL and not instructs)
    is_new = signs.has_topic and signs.pressure != "pushback"
    condensed = view.last_replies if signs.condenses else ()
    stays = not signs.asks or _is_familiar(view)
    continues_matter = view.has_conferred and words < _A_NEW_CASE and stays
    owed = (line for line in view.before if line.seq == signs.open_question)
    return Course(
        engagement=_engagement(view, asks=asks),
        phase=_phase(view, signs),
        open_question=next(owed, None),
        questions=signs.questions,
        has_order=bool(signs.orders),
        is_a_nod=signs.is_a_nod,
        is_parting=signs.is_parting,
        thanks=signs.thanks,
        overran=2 * sum(line.trimmed for line in view.last_replies) > len(view.last_replies),
        technical=signs.technical,
        caving=view.settings.ground and not in_scene and signs.panel_is_pleasing,
        in_scene=in_scene,
        in_earnest=standing.on("jokes") is not None,
        askers=signs.askers,
        condensed=sum(word_count(line.text) for line in condensed),
        is_long=words >= _LONG,
        raises_a_matter=is_new and is_a_matter and not (has_a_document or continues_matter),
        continues_matter=continues_matter,
        asks_for_ideas=signs.asks_for_ideas,
        adds_a_fact=signs.has_topic and not asks and (signs.has_figure or _is_familiar(view)),
    )


def _is_familiar(view: PublicView) -> bool:
    """Whether enough of the message's topics have come up in the latest lines."""
    said = topics(view.text[:2000])
    known = topics(" ".join(line.text[:4000] for line in view.before[-_LINES_IN_MIND:]))
    return len(said & known) >= _FAMILIAR * len(said)


def _engagement(view: PublicView, *, asks: bool) -> Engagement:
    """The last two messages against the ones before. A short request is still interest."""
    texts = [line.text[:2000] for line in view.earlier[-4:]] + [view.text[:2000]]
    if len(texts) < 3 or not view.messages:
        return "steady"
    *before, previous, latest = map(word_count, texts)
    usual = mean(before)
    if max(previous, latest) <= min(4, usual / 2) and not asks:
        return "cooling"
    return "warming" if latest > previous > usual and latest > 2 * usual + 10 else "steady"


def _phase(view: PublicView, signs: Signs) -> Phase:
    if not view.earlier:
        return "opening"
    if signs.is_leaving:
        return "wrapping"
    # A long talk is asked to land something now and then, not at every turn.
    is_due = view.round % _CONVERGING_AFTER == 0
    return "converging" if is_due or signs.is_deciding else "exploring"
