"""Whether a message asks for a change to something that the panel wrote."""

import re

from tertulia.producer.commands import given_in
from tertulia.producer.phrases import POLITE, POLITE_ZH
from tertulia.room.view import PublicView, Written
from tertulia.text.length import words
from tertulia.text.prose import own_words

_EDITS = re.compile(
    rf"(?:^|[.!?,;\n。] ?)(?:{POLITE}(?:also )?(?:add|remove|drop|cut|delete|change|replace|shorten"
    r"|lengthen|expand|rewrite|revise|update|edit|fix|reword|tighten|mention|include|rename"
    r"|translate|redo|make (?:it|the|this|that)(?! (?:an?|into) ))\b"
    rf"|{POLITE_ZH}(?:把.{{1,20}})?(?:修?改|加[上入一个]|[删刪]|去掉|[换換]成|[补補][充上]|重[写寫]|精[简簡]))"
)
_A_DOCUMENT = re.compile(
    r"\b(?:the|that|your) (?:doc|document|draft|memo|plan|email|letter|code|script|report)\b"
    r"|文[档檔]|草稿|那[份封篇]"
)


def to_revise(view: PublicView) -> Written | None:
    """The one named by its title, else the latest if it is the topic or was only just written."""
    said = own_words(view.text)
    is_edit = _EDITS.search(said) is not None
    if not view.written or not (
        is_edit or given_in(view, view.text).length in ("shorter", "longer")
    ):
        return None
    heard = set(words(view.text))
    for written in reversed(view.written):
        title = {word for word in words(written.title) if len(word) > 3 or not word.isascii()}
        if is_edit and title and len(title & heard) * 2 > len(title):
            return written
    was_just_written = view.previous is not None and view.previous.artifact
    return view.written[-1] if was_just_written or _A_DOCUMENT.search(said) else None
