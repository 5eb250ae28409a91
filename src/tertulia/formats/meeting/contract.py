"""Names an expert's move, and refuses a turn that repeats, circles or reopens without cause."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from tertulia.formats.meeting.floor import Task
from tertulia.room.card import Card
from tertulia.room.meeting import Meeting
from tertulia.room.minutes import Item
from tertulia.room.proceedings import Contributed, Move, Refusal
from tertulia.text import assent, moves
from tertulia.text.sentences import split_sentences

_MOST_AMENDMENTS = 2
# A challenge is about whatever it comes near, though it would not be taken for the same point.
_NEAR = 0.6
_WORD_FOR_WORD = 1.5
_ITEM = re.compile(r"\b[OC](\d{1,4})\b", re.ASCII)


@dataclass(frozen=True)
class Measured:
    """What takes more than wording to see in a turn."""

    is_new: bool
    has_new_words: bool
    # Item -> how like it the turn is; from 1 up, it is the same point.
    likeness: Mapping[int, float]
    # The persona that it speaks to.
    to: str | None = None


def judge(meeting: Meeting, task: Task, card: Card, written: str, seen: Measured) -> Contributed:
    _, text = moves.named_move(written)
    in_hand = task.item.number if task.item else None
    if task.kind != "suggest" and (not text or moves.is_pass(text)):
        return Contributed(card.id, card.name, "pass", in_hand=in_hand)
    move, item = _move(meeting, task, written, seen)
    to = seen.to if move == "question" else None
    said = Contributed(card.id, card.name, move, text, item.number if item else None, to)
    if item is None:
        said = replace(said, opens=meeting.minutes.next_number)
    if task.kind in ("suggest", "steer"):
        return said
    return replace(said, refusal=_refusal(said, item, seen), in_hand=in_hand)


def _move(meeting: Meeting, task: Task, written: str, seen: Measured) -> tuple[Move, Item | None]:
    label, text = moves.named_move(written)
    items = meeting.minutes.items
    nearest = max(seen.likeness, key=seen.likeness.__getitem__, default=0)
    likeness = seen.likeness.get(nearest, 0)
    cited = next((items[int(n)] for n in _ITEM.findall(written) if int(n) in seen.likeness), None)
    near = cited or (items[nearest] if likeness >= _NEAR else None)
    if task.item and task.is_owed and not moves.adds_on(text):
        return "answer", task.item
    if label == "challenge" or (label is None and moves.objects(text)):
        return "challenge", cited or (items[nearest] if likeness >= 1 else task.item or near)
    if label != "proposal" and (moves.asks(text) or (label and re.search("[?？]", text))):
        return "question", None
    if likeness >= 1:
        return "amendment", items[nearest]
    # What calls itself a proposal is taken at its word, unless it is near an earlier one.
    subject = near or (None if label == "proposal" else task.item or meeting.last_item)
    if moves.adds_on(text) and subject:
        return "amendment", subject
    is_a_reply = task.kind == "steer" and label is None and not moves.suggests(text)
    return "answer" if is_a_reply else "proposal", None


def _refusal(said: Contributed, item: Item | None, seen: Measured) -> Refusal | None:
    if all(map(assent.is_mere_agreement, split_sentences(said.text))):
        # To agree with a challenge is to concede it, which is a reply.
        return None if said.move == "answer" and item and item.kind != "question" else "assent"
    if said.move == "answer":
        return None if seen.is_new or seen.has_new_words else "repeat"
    if item and item.status != "open" and item.kind != "question":
        return None if seen.is_new and moves.names_evidence(said.text) else "reopening"
    if said.move == "amendment" and item and item.reworkings.count("amendment") >= _MOST_AMENDMENTS:
        return "circling"
    is_longer = moves.adds_on(said.text) or seen.likeness.get(said.item or 0, 0) >= _WORD_FOR_WORD
    adds_a_clause = said.move == "amendment" and is_longer and seen.has_new_words
    return None if seen.is_new or adds_a_clause else "repeat"
