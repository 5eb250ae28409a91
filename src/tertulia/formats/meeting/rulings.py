"""Reads the moderator's edits, and keeps those that the minutes allow."""

import re
from itertools import count
from typing import Annotated

from pydantic import BeforeValidator, OnErrorOmit

from tertulia.models.ask import Answer, Malformed, read_json, read_object
from tertulia.models.request import Form
from tertulia.room.meeting import Meeting
from tertulia.room.meeting_events import Occasion, Ruling, Verb
from tertulia.room.minutes import GRADES, Item, gist
from tertulia.text.sentences import has_words

_MOST_EDITS = 60


def _as_label(value: object) -> str:
    return str(value or "").strip(" *").upper()


class _Edit(Form):
    verb: Annotated[Verb, BeforeValidator(lambda verb: str(verb).lower())]
    item: Annotated[str, BeforeValidator(_as_label)] = ""
    text: str
    turn: Annotated[int, BeforeValidator(lambda v: int(v) if str(v).isdecimal() else 0)] = 0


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
            item = int(number[1]) if number else None
            rulings.append(Ruling(edit.verb, gist(edit.text), item, edit.turn))
    return rulings


def allowed(meeting: Meeting, occasion: Occasion, rulings: list[Ruling]) -> tuple[Ruling, ...]:
    known = {item.text.casefold() for item in meeting.minutes.items.values()}
    decidable = {item.number for item in ripe(meeting, occasion)}
    kept, numbers = [], count(meeting.minutes.next_number)
    for ruling in rulings[:_MOST_EDITS]:
        item = meeting.minutes.items.get(ruling.item or 0)
        if ruling.verb in ("next", "write"):
            is_in_order = occasion == "steer" if ruling.verb == "write" else occasion != "closing"
            kept += [Ruling(ruling.verb, ruling.text)] * is_in_order
        elif ruling.verb in ("ask", "action"):
            if ruling.text.casefold() not in known:
                known.add(ruling.text.casefold())
                turn = ruling.turn if ruling.turn in meeting.turn_of.values() else 0
                kept.append(Ruling(ruling.verb, ruling.text, next(numbers), turn))
        elif ruling.verb == "grade":
            grade = ruling.text.lower().strip(" .")
            kept += [Ruling("grade", grade, item.number)] if item and grade in GRADES else []
        elif ruling.verb in ("reword", "reopen"):
            is_open = item and item.status == "open" and ruling.verb == "reword"
            kept += [ruling] if item and (is_open or occasion == "steer") else []
        elif ruling.item in decidable:
            decidable.remove(ruling.item)
            kept.append(ruling)
    return tuple(kept)


def ripe(meeting: Meeting, occasion: Occasion) -> list[Item]:
    """The items that may be decided: the room has weighed them, and no reply is owed on them."""
    if occasion == "steer":
        # A person's word can overturn anything.
        return list(meeting.minutes.items.values())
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
