"""Names an expert's move, and refuses a turn that repeats, circles or reopens without cause."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from tertulia.formats.meeting.speakers import Task
from tertulia.languages import assent, moves
from tertulia.room.card import Card
from tertulia.room.meeting import Meeting
from tertulia.room.meeting_events import Contributed, Move, Refusal
from tertulia.room.minutes import Item
from tertulia.text.sentences import split_sentences

_MOST_AMENDMENTS = 2
# A challenge is about whatever it comes near, though it would not be taken for the same point.
_NEAR = 0.6
_WORD_FOR_WORD = 1.5
_SUGGESTIONS: set[Move] = {"proposal", "amendment"}
_ITEM = re.compile(r"\b[OC](\d{1,4})\b", re.ASCII)


@dataclass(frozen=True)
class Measured:
    """How a turn stands to the talk before it."""

    # By its wording.
    is_new: bool
    has_new_words: bool
    # Item -> how like it the turn is; from 1 up, it is the same point.
    likeness: Mapping[int, float]
    # The persona that it speaks to.
    to: str | None = None
    # The moves of the earlier turns whose point it makes in other words.
    rewords: frozenset[Move] = frozenset()


def judge(meeting: Meeting, task: Task, card: Card, written: str, seen: Measured) -> Contributed:
    _, text = moves.named_move(written)
    in_hand, part = task.item.number if task.item else None, task.part.number if task.part else 0
    if task.kind != "suggest" and (not text or moves.is_pass(text)):
        return Contributed(card.id, card.name, "pass", in_hand=in_hand, part=part)
    move, item = _move(meeting, task, written, seen)
    to = seen.to if move == "question" else None
    said = Contributed(card.id, card.name, move, text, item.number if item else None, to)
    if item is None:
        said = replace(said, opens=meeting.minutes.next_number)
    if task.kind in ("suggest", "steer"):
        return said
    said = replace(said, in_hand=in_hand, part=part)
    return replace(said, refusal=_refusal(said, item, seen))


def _move(meeting: Meeting, task: Task, written: str, seen: Measured) -> tuple[Move, Item | None]:
    label, text = moves.named_move(written)
    items = meeting.minutes.items
    # A proposal that is near a concern is a cure for it, and no rewording of it.
    is_a_cure = label == "proposal" or (label is None and moves.suggests(text))
    rivals = [n for n in seen.likeness if not (is_a_cure and items[n].kind == "concern")]
    nearest = max(rivals, key=seen.likeness.__getitem__, default=0)
    likeness = seen.likeness.get(nearest, 0)
    cited = next((items[int(n)] for n in _ITEM.findall(written) if int(n) in rivals), None)
    near = cited or (items[nearest] if likeness >= _NEAR else None)
    if task.item and task.is_owed and not moves.adds_on(text):
        return "answer", task.item
    if (move := moves.move_of(written)) == "challenge":
        return "challenge", cited or _challenged(task, seen, near, likeness)
    if move == "question":
        return "question", None
    if likeness >= 1:
        return "amendment", items[nearest]
    # What calls itself a proposal is taken at its word, unless it is near an earlier one.
    subject = near or (None if label == "proposal" else task.item or meeting.last_item)
    if is_a_cure and subject and subject.kind == "concern":
        subject = None
    if moves.adds_on(text) and subject:
        return "amendment", subject
    is_a_reply = task.kind == "steer" and label is None and not moves.suggests(text)
    return "answer" if is_a_reply else "proposal", None


def _challenged(task: Task, seen: Measured, near: Item | None, likeness: float) -> Item | None:
    """With none, it raises a concern of its own."""
    if task.item and (likeness < 1 or seen.likeness.get(task.item.number, 0) >= _NEAR):
        return task.item
    is_about_the_material = task.part or (near and near.kind == "concern")
    return None if is_about_the_material and likeness < 1 else near


def _refusal(said: Contributed, item: Item | None, seen: Measured) -> Refusal | None:
    if all(map(assent.is_mere_agreement, split_sentences(said.text))):
        # To agree with a challenge is to concede it, which is a reply.
        return None if said.move == "answer" and item and item.kind != "question" else "assent"
    if said.move == "answer":
        return None if seen.is_new or seen.has_new_words else "repeat"
    if item and item.status != "open" and item.kind != "question":
        return None if seen.is_new and moves.names_evidence(said.text) else "reopening"
    if said.move == "challenge" and item and item.kind == "concern" and _seconds(said, item):
        return "repeat"
    if said.move == "amendment" and item and item.reworkings.count("amendment") >= _MOST_AMENDMENTS:
        return "circling"
    is_longer = moves.adds_on(said.text) or seen.likeness.get(said.item or 0, 0) >= _WORD_FOR_WORD
    adds_a_clause = said.move == "amendment" and is_longer and seen.has_new_words
    # A challenge is near what it challenges, and a cure is near its fault: like goes with like.
    alike = _SUGGESTIONS if said.move in _SUGGESTIONS else {said.move}
    is_new = seen.is_new and not alike & seen.rewords
    return None if is_new or adds_a_clause else "repeat"


def _seconds(said: Contributed, concern: Item) -> bool:
    """To find the same fault again is to agree with whoever found it first."""
    disputes = concern.label in said.text or assent.is_dissent(said.text)
    return not (disputes or said.in_hand == concern.number or moves.names_evidence(said.text))
