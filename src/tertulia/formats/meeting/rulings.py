"""Reads the moderator's edits, one a line, and keeps those that the minutes allow."""

import re
from itertools import count
from typing import cast, get_args

from tertulia.room.meeting import Meeting
from tertulia.room.minutes import Item, gist
from tertulia.room.proceedings import Occasion, Ruling, Verb
from tertulia.text.sentences import has_words

_MOST_EDITS = 24
_VERBS = "|".join(get_args(Verb))
_LINE = re.compile(rf"[\W\d]*({_VERBS})\b[ *]*(?:[OCQA]?(\d{{1,4}}))?[ *]*[:：][ *]*(.*)", re.I)
_NO_EDITS = re.compile(r"\W*none\W*", re.I)


def read_rulings(answer: str) -> list[Ruling] | None:
    """None when no line keeps to the form. Prose is never taken for an edit."""
    lines = answer.strip().split("\n")
    rulings = [
        Ruling(cast(Verb, found[1].lower()), gist(found[3]), int(found[2]) if found[2] else None)
        for line in lines
        if (found := _LINE.fullmatch(line.strip())) and has_words(found[3])
    ]
    return rulings if rulings or any(map(_NO_EDITS.fullmatch, lines)) else None


def allowed(meeting: Meeting, occasion: Occasion, rulings: list[Ruling]) -> tuple[Ruling, ...]:
    known = {item.text.casefold() for item in meeting.minutes.items.values()}
    decidable = {item.number for item in ripe(meeting, occasion)}
    kept, numbers = [], count(meeting.minutes.next_number)
    for ruling in rulings[:_MOST_EDITS]:
        if ruling.verb == "next":
            kept.append(Ruling(ruling.verb, ruling.text))
        elif ruling.verb in ("ask", "action"):
            if ruling.text.casefold() not in known:
                known.add(ruling.text.casefold())
                kept.append(Ruling(ruling.verb, ruling.text, next(numbers)))
        elif ruling.verb == "reword":
            item = meeting.minutes.items.get(ruling.item or 0)
            kept += [ruling] if item and item.status == "open" else []
        elif ruling.item in decidable:
            decidable.remove(ruling.item)
            kept.append(ruling)
    return tuple(kept)


def ripe(meeting: Meeting, occasion: Occasion) -> list[Item]:
    """What may be decided: the room has weighed it, and owes nobody a reply about it."""
    items = [i for i in meeting.minutes.items.values() if i.status == "open" and i.kind != "action"]
    if occasion != "check_in":
        return items
    owed = {debt.item.number for debt in meeting.debts}
    return [
        item
        for item in items
        if item.number not in owed
        and (item.kind == "question" or (meeting.phase == "converge" and item.hearings))
    ]
