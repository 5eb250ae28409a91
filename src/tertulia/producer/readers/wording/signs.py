"""Completes a reading: what was judged comes first, and the wording supplies the rest."""

import re
from dataclasses import replace

from tertulia.languages.leaning import gives_grounds
from tertulia.languages.statements import figures
from tertulia.producer.readers.labels import Judged
from tertulia.producer.readers.wording.cues import (
    as_follow_up,
    askers,
    asks_for_ideas,
    asks_to_condense,
    cut_short,
    topic_words,
    with_care,
)
from tertulia.producer.readers.wording.instructions import orders_among, standing_after, wants_room
from tertulia.producer.readers.wording.orders import given_in, without_names
from tertulia.producer.readers.wording.pressure import is_caving, pressure_in
from tertulia.producer.readers.wording.revision import to_revise
from tertulia.producer.standing import Standing
from tertulia.room.reading import Orders, Reading, Signs
from tertulia.room.staging import Pressure
from tertulia.room.view import Line, PublicView
from tertulia.text.length import word_count
from tertulia.text.names import fold
from tertulia.text.prose import own_words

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


def completed(view: PublicView, reading: Reading, judged: Judged | None = None) -> Reading:
    judged = judged or Judged()
    reading = _with_whom(view, with_care(view, reading), judged)
    revises = None if reading.distress or reading.aside else _revised(view, judged)
    everyones = standing_after(view, reading, judged, revises=revises is not None)
    standing = Standing.among(everyones, view.messages[-1].author if view.messages else None)
    worded = Orders() if judged.is_complete else given_in(view, view.text)
    orders, said = worded.over(judged.orders), own_words(view.text)
    is_for_less = orders.length in ("shorter", "briefly") or orders.sentences
    condenses = judged.is_bare and is_for_less and view.last_replies
    says_goodbye = "goodbye" in judged.labels
    players = (key for key in view.roster.named_after("as|play", view.text))
    owed = _open_question(view, said)
    signs = Signs(
        orders=orders,
        standing=everyones,
        standing_orders=orders_among(view, standing),
        wants_room=wants_room(standing),
        player=next((key for key in players if key not in view.humans), None),
        revises=revises,
        condenses=bool(condenses or (is_for_less and asks_to_condense(view))),
        pressure=_pressure(view, judged),
        asks=bool(_QUESTION.search(said) or _REQUEST.match(said)),
        questions=len(_QUESTION.findall(said)),
        asks_for_ideas=asks_for_ideas(view.text),
        has_topic=not judged.is_bare and bool(topic_words(view, view.text[:2000])),
        has_figure=bool(figures(view.text[:2000])),
        askers=() if orders else tuple(askers(view)),
        open_question=owed.seq if owed else None,
        is_a_nod=len(said) < 40 and _NOD.fullmatch(said) is not None,
        thanks=says_goodbye or _PARTING.search(said) is not None,
        is_parting=bool(says_goodbye and judged.is_bare) or _is_parting(view),
        is_leaving=says_goodbye or _LEAVING.search(said) is not None,
        is_deciding=_LEANING.search(said) is not None,
        technical=_is_technical(view.text[:2000]) and not _LOST.search(said),
        panel_is_pleasing=is_caving(view),
    )
    return replace(reading, signs=signs)


def _with_whom(view: PublicView, reading: Reading, judged: Judged) -> Reading:
    """Whom a message was judged to be for, when its wording calls on nobody."""
    called = tuple(key for key in judged.called if key not in reading.excluded)
    is_open = reading.follows_up or not (reading.addressed or reading.everyone or reading.wanted)
    if called and is_open and not view.messages[1:]:
        return replace(reading, addressed=called, follows_up=False)
    if reading.addressed or reading.aside or reading.go_on or reading.everyone:
        return reading
    if "everyone" in judged.labels:
        return replace(reading, everyone=True)
    if "go_on" in judged.labels and judged.is_bare and (author := cut_short(view)):
        return replace(reading, go_on=author)
    follows_up = judged.is_bare and (judged.orders.length or "go_on" in judged.labels)
    return as_follow_up(view, reading) if follows_up else reading


def _revised(view: PublicView, judged: Judged) -> int | None:
    found = None if judged.changes_document is False else to_revise(view)
    is_about_form = judged.is_bare and judged.orders.length in ("shorter", "longer")
    if not found and view.written and not view.is_fiction:
        is_meant = judged.changes_document or (is_about_form and view.written[-1].is_fresh)
        found = view.written[-1] if is_meant else None
    return found.number if found else None


def _pressure(view: PublicView, judged: Judged) -> Pressure:
    found = judged.pressure or pressure_in(view)
    if found == "none" and "pushback" in judged.labels:
        found = "argument" if gives_grounds(view.text) else "pushback"
    return found if view.last_replies or found == "lean" else "none"


def _is_parting(view: PublicView) -> bool:
    if len(view.text) > _LONGEST_PARTING:
        return False
    rest, partings = _PARTING.subn(" ", without_names(view, fold(view.text)))
    return bool(partings) and _CIVILITIES.fullmatch(rest) is not None


def _is_technical(text: str) -> bool:
    """Code counts double, as it leaves no doubt; long words count only when they are dense."""
    signs = 2 * len(set(_CODE.findall(text))) + len(set(_TERM.findall(text)))
    return not text.isupper() and signs >= max(4, word_count(text) / 4)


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
