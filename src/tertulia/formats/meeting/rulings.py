"""Reads the moderator's edits, and keeps those that the minutes allow."""

import re
from itertools import count
from typing import Annotated

from pydantic import BeforeValidator, OnErrorOmit

from tertulia.models.ask import Answer, Malformed, read_json, read_object
from tertulia.models.request import Form
from tertulia.room.meeting import Meeting
from tertulia.room.meeting_events import Occasion, Ruling, Verb
from tertulia.room.minutes import Item, gist
from tertulia.text.sentences import has_words

_MOST_EDITS = 24


def _as_label(value: object) -> str:
    return str(value or "").strip(" *").upper()


class _Edit(Form):
    verb: Annotated[Verb, BeforeValidator(lambda verb: str(verb).lower())]
    item: Annotated[str, BeforeValidator(_as_label)] = ""
    text: str


class Edits(Form):
    edits: list[OnErrorOmit[_Edit]]


def read_rulings(answer: Answer) -> list[Ruling]:
    """Prose is never taken for an edit. An invalid edit is skipped, unless all are invalid."""
    rulings, edits = [], read_json(answer.text, Edits).edits
    if not edits and read_object(answer.text)["edits"]:
        raise Malformed('no edit has both a known "verb" and a "text"')
    for edit in edits:
        number = re.fullmatch(r"[OCQA]?(\d{1,4})", edit.item)
        if has_words(edit.text):
            rulings.append(Ruling(edit.verb, gist(edit.text), int(number[1]) if number else None))
    return rulings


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
    """The items that may be decided: the room has weighed them, and no reply is owed on them."""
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
