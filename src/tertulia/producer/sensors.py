"""What the course of a conversation shows, by arithmetic on the transcript."""

import re
from dataclasses import dataclass
from statistics import mean
from typing import Literal

from tertulia.room.view import Line, PublicView
from tertulia.text.length import word_count
from tertulia.text.prose import own_words

Engagement = Literal["cooling", "steady", "warming"]
Phase = Literal["opening", "exploring", "converging", "wrapping"]

_CONVERGING_AFTER = 5
_LEANING = re.compile(
    r"\b(?:i'm leaning|i've decided|i think i'll|so which)\b|我倾向|我决定|那我就"
)
_LEAVING = re.compile(
    r"\b(?:that's all|that's it for|gotta (?:go|run)|got to go|before i go|good ?night|bye"
    r"|last question|let's wrap)\b|^(?:ok(?:ay)?,? |great,? )?(?:thanks|thank you)\b[^?]{0,30}$"
    r"|先这样|就这样吧|再见|拜拜|最后一个问题|^(?:好的?,?)?谢谢[^?]{0,10}$"
)
_IGNORED = re.compile(
    r"(?:didn't|did not|haven't|never|nobody|no one) (?:really )?answer|没有?回答|答非所问"
)
_QUESTION = re.compile(r"[?吗呢]+(?=\W|$)|\?")
_TECHNICAL = re.compile(
    r"```|`\w[^`\n]*`|\b[A-Z]{3,}s?\b|\b\w+_\w+\b|\b[a-z]+[A-Z]\w+|\b[a-z]{14,}\b"
)


@dataclass(frozen=True)
class Course:
    engagement: Engagement
    phase: Phase
    # An earlier question that got no answer, and how many this turn's messages ask.
    open_question: Line | None
    questions: int
    overran: bool
    technical: bool


def sense(view: PublicView) -> Course:
    said = own_words(view.text)
    return Course(
        engagement=_engagement(view),
        phase=_phase(view, said),
        open_question=_open_question(view, said),
        questions=len(_QUESTION.findall(said)),
        overran=2 * sum(line.trimmed for line in view.last_replies) > len(view.last_replies),
        technical=not view.text.isupper() and len(set(_TECHNICAL.findall(view.text[:2000]))) >= 3,
    )


def _engagement(view: PublicView) -> Engagement:
    """The last two messages against the ones before. A short question is still interest."""
    texts = [line.text[:2000] for line in view.earlier[-4:]] + [view.text[:2000]]
    if len(texts) < 3 or not view.messages:
        return "steady"
    *before, previous, latest = map(word_count, texts)
    if max(previous, latest) <= min(4, mean(before) / 2) and not _QUESTION.search(
        own_words(view.text)
    ):
        return "cooling"
    return (
        "warming"
        if latest > previous > mean(before) and latest > 2 * mean(before) + 10
        else "steady"
    )


def _phase(view: PublicView, said: str) -> Phase:
    if not view.earlier:
        return "opening"
    if _LEAVING.search(said):
        return "wrapping"
    # A long talk is asked to land something now and then, not at every turn.
    is_due = view.round % _CONVERGING_AFTER == 0
    return "converging" if is_due or _LEANING.search(said) else "exploring"


def _open_question(view: PublicView, said: str) -> Line | None:
    if not view.messages:
        return None
    author = view.messages[-1].author
    was_ignored = _IGNORED.search(said)
    for line in reversed(view.before[-12:]):
        if line.author != author and not was_ignored:
            return None
        if line.author == author and _QUESTION.search(own_words(line.text)):
            is_aside = any(key in view.humans for key in view.roster.addressed(line.text))
            return None if is_aside else line
    return None
