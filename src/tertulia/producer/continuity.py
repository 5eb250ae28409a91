"""What a message carries on from: a persona's question, or a document that the panel wrote."""

import re
from dataclasses import replace

from tertulia.languages.order_phrases import POLITE, POLITE_QUESTION, POLITE_ZH
from tertulia.producer.cues import to_condense
from tertulia.producer.levers import is_tender
from tertulia.producer.orders import given_in
from tertulia.producer.seating import eligible
from tertulia.producer.sensors import Course
from tertulia.producer.standing import only_instructs
from tertulia.room.instructions import Instruction
from tertulia.room.reading import Reading
from tertulia.room.view import PublicView, Written
from tertulia.text.length import words
from tertulia.text.prose import own_words

# With this share of a long message in another lane, the subject has changed.
_NEW_SUBJECT = 0.7
_KIND = (
    r"doc|document|draft|memo|plan|email|letter|code|script|report|essay|poem|post|spec|outline"
    r"|文[档檔]|草稿|方案|邮件|报告|代码"
)
_KINDS = {*words(_KIND)}
_ANY_KIND = words("doc document draft 档檔稿")
# An edit is an instruction that opens a sentence, and no question but a polite one.
_EDIT = re.compile(
    rf"(?:^|(?<=[.!?\n。])) ?(?:(?:good|great|nice|thanks|ok|okay|好的?|不错),? ?)?"
    rf"(?:(?:in|to) (?:the|that|your) [\w ]{{1,30}}?,? )?"
    rf"(?:{POLITE}(?:also )?(?:add|remove|drop|cut|delete|change|replace|shorten|lengthen|expand"
    r"|rewrite|revise|update|edit|fix|reword|tighten|mention|include|rename|translate|redo|use|put"
    r"|move|take out|make (?:it|the|this|that))\b(?!:| of )"
    rf"|{POLITE_ZH}(?:把.{{1,20}})?(?:修?改|加[上入一个]|[删刪]|去掉|[换換]成|[补補][充上]|重[写寫]|精[简簡]))"
    r"[^.!?\n。]*(\??)"
)
_POLITE_QUESTION = re.compile(f"{POLITE_QUESTION}|吗")
_COMPLAINT = re.compile(
    r"^(?:(?:that's |it's )?too (?:long|short|formal|casual)|shorter|longer|太[长長短]了)"
    r"(?: please)?\W*$"
    r"|\bit (?:needs|should (?:be|say|have|mention)|is missing)\b[^?]*$"
)
_ANOTHER = re.compile(
    r"\b(?:write|draft|create|compose|make(?: it)?) (?:me |us )?"
    r"(?:an?|another) (?!bit|little|lot)|写一|另写"
)
_POINTS_AT = re.compile(
    rf"\b(?:the|that|your) ((?:\w+ ){{0,3}}?(?:{_KIND}))\b|(文[档檔]|草稿|方案|邮件|报告|代码)"
)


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
    if (sole := _sole_speaker(view, revised, part)) in free and sole:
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
    view: PublicView, revised: Written | None, part: Instruction | None
) -> str | None:
    if revised:
        return revised.author
    if condensed := to_condense(view):
        return condensed.author
    if not part:
        return None
    named = [key for key in view.roster.named_after("as|play", view.text) if key not in view.humans]
    if named or view.is_fiction:
        return named[0] if named and part.text in view.text else None
    # "Stay in character" is said to whoever has been playing.
    playing = max(view.last_replies, key=lambda line: len(line.text), default=None)
    return part.persona or (playing.author if playing else None)


def to_revise(view: PublicView) -> Written | None:
    """The one that the message points at, else the one that was only just written."""
    said = own_words(view.text)
    if not view.written or _ANOTHER.search(said) or given_in(view, view.text).artifact:
        return None
    if only_instructs(view):
        return None
    is_edit = any(not edit[1] or _POLITE_QUESTION.search(edit[0]) for edit in _EDIT.finditer(said))
    named = {word for found in _POINTS_AT.findall(said) for word in words(" ".join(found))}
    if is_edit and named:
        # The latest wins a tie.
        meant = max(reversed(view.written), key=lambda each: len(named & set(words(each.subject))))
        # "The free plan" or "the code below" is not an old memo.
        is_named = _KINDS & named & {*words(meant.subject), *_ANY_KIND}
        if is_named or (meant.is_fresh and meant is view.written[-1]):
            return meant
    just_written = view.written[-1].is_fresh and not view.is_fiction
    return view.written[-1] if just_written and (is_edit or _COMPLAINT.search(said)) else None
