"""Whether a message asks for a change to something that the panel wrote."""

import re

from tertulia.languages.order_phrases import POLITE, POLITE_QUESTION, POLITE_ZH
from tertulia.producer.readers.wording.instructions import only_instructs
from tertulia.producer.readers.wording.orders import given_in
from tertulia.room.view import PublicView, Written
from tertulia.text.length import words
from tertulia.text.prose import own_words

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
