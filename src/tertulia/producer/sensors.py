"""What the course of a conversation shows, by arithmetic on the transcript."""

import re
from dataclasses import dataclass
from statistics import mean
from typing import Literal

from tertulia.producer.cues import askers, asks_for_ideas, to_condense, topic_words
from tertulia.producer.orders import given_in, without_names
from tertulia.producer.pressure import is_caving, pressure_in
from tertulia.producer.standing import Standing
from tertulia.room.view import Line, PublicView
from tertulia.text.length import word_count
from tertulia.text.names import fold
from tertulia.text.prose import own_words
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
_LEANING = re.compile(
    r"\b(?:i'm leaning|i've decided|i think i'll|so which)\b|我倾向|我决定|那我就"
)
_LEAVING = re.compile(
    r"\b(?:that's all|that's it for|gotta (?:go|run)|got to go|before i go|good ?night|bye"
    r"|last question|let's wrap)\b|^(?:ok(?:ay)?,? |great,? )?(?:thanks|thank you)\b[^?]{0,30}$"
    r"|先这样|就这样吧|再见|拜拜|最后一个问题|^(?:好的?,?)?谢谢[^?]{0,10}$"
)
# Words that thank or take leave, and those that may stand beside them in a message of no more.
_PARTING = re.compile(
    r"thanks|thank you|that's (?:all|it for)|gotta (?:go|run)|got to go|good ?night|(?:good)?bye"
    r"|see you|[多谢謝][谢謝]|先这样|就这样吧|再[见見]|拜拜|晚安"
)
_CIVILITIES = re.compile(
    r"(?:[^\w?\"]|(?:ok|okay|great|perfect|cool|got it|that's it|all|every(?:one|body)|guys|folks"
    r"|(?:so|very) much|a lot|again|for|now|today|later|soon|tomorrow|(?:your|the) help|i think"
    r"|that helped|that was helpful)\b|大家|你们|各位|今天|明白|[好的了啦就])*"
)
_LONGEST_PARTING = 80
_IGNORED = re.compile(
    r"\b(?:you(?: all| guys)?(?: still)? (?:didn't|did not|haven't|never)|nobody|no one"
    r"|that didn't)"
    r" (?:has |really )?answer|(?:你们?|^)还?都?没[有人]?回答|答非所问"
)
_QUESTION = re.compile(r"[?吗呢]+(?=\W|$)|\?")
_NOD = re.compile(
    r"(?:(?:okay|ok|k|yeah|yep|sure|fine|right|meh|h?m|cool|great|i guess|i see|got it"
    r"|whatever|thanks|thank you|bye|good ?night|[嗯哦好的行吧啊]|知道了|随便|谢谢|再见)[ ,.!。]*)+"
)
_REQUEST = re.compile(
    r"(?:explain|teach|write|give|tell|show|help|list|compare|draft)\b|解释|讲|写|帮"
)
_CODE = re.compile(r"```|`\w[^`\n]*`|\b\w+_\w+\b|\b[a-z]+[A-Z]\w+")
_TERM = re.compile(r"\b(?!OMG|WTF|LOL|LMAO|ASAP)[A-Z]{3,}s?\b|\b[a-z]{9,}\b")
_LOST = re.compile(r"what(?:'s| is| are) |no idea|don't (?:know|understand)|\bmeans?\b|是什么|不懂")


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


def sense(view: PublicView, standing: Standing) -> Course:
    said = own_words(view.text)
    has_order = bool(given_in(view, view.text))
    asks = has_order or bool(_QUESTION.search(said) or _REQUEST.match(said))
    in_scene = view.is_fiction or standing.on("character") is not None
    words = word_count(view.text[:2000])
    instructs = any(each.text in view.text for each in standing.instructions if not each.is_order)
    has_a_document = any(each.is_fresh for each in view.written) and words < 2 * _SUBSTANTIAL
    is_a_matter = asks or not view.last_replies or (words >= _SUBSTANTIAL and not instructs)
    is_new = bool(topic_words(view, view.text[:2000])) and pressure_in(view) != "pushback"
    condensed = view.last_replies if to_condense(view) else ()
    continues_matter = view.has_conferred and words < _A_NEW_CASE and _stays_on_the_matter(view)
    return Course(
        engagement=_engagement(view, asks=asks),
        phase=_phase(view, said),
        open_question=_open_question(view, said),
        questions=len(_QUESTION.findall(said)),
        has_order=has_order,
        is_a_nod=len(said) < 40 and _NOD.fullmatch(said) is not None,
        is_parting=_is_parting(view),
        thanks=_PARTING.search(said) is not None,
        overran=2 * sum(line.trimmed for line in view.last_replies) > len(view.last_replies),
        technical=_is_technical(view.text[:2000]) and not _LOST.search(said),
        caving=view.settings.ground and not in_scene and is_caving(view),
        in_scene=in_scene,
        in_earnest=standing.on("jokes") is not None,
        askers=tuple(askers(view)),
        condensed=sum(word_count(line.text) for line in condensed),
        is_long=words >= _LONG,
        raises_a_matter=is_new and is_a_matter and not (has_a_document or continues_matter),
        continues_matter=continues_matter,
        asks_for_ideas=asks_for_ideas(view.text),
    )


def _stays_on_the_matter(view: PublicView) -> bool:
    """A statement is taken to add to the talk. A question must show that it does."""
    said = topics(view.text)
    known = topics(" ".join(line.text[:4000] for line in view.before[-_LINES_IN_MIND:]))
    is_request = _QUESTION.search(text := own_words(view.text)) or _REQUEST.match(text)
    return not is_request or len(said & known) >= _FAMILIAR * len(said)


def _is_parting(view: PublicView) -> bool:
    if len(view.text) > _LONGEST_PARTING:
        return False
    rest, partings = _PARTING.subn(" ", without_names(view, fold(view.text)))
    return bool(partings) and _CIVILITIES.fullmatch(rest) is not None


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


def _is_technical(text: str) -> bool:
    """Code counts double, as it leaves no doubt; long words count only when they are dense."""
    signs = 2 * len(set(_CODE.findall(text))) + len(set(_TERM.findall(text)))
    return not text.isupper() and signs >= max(4, word_count(text) / 4)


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
