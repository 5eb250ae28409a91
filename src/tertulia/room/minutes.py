"""A meeting's living document. Items are added and change status, and none is ever removed."""

from dataclasses import dataclass, field
from typing import Literal

from tertulia.languages.moves import bare_point
from tertulia.room.meeting_events import MODERATOR, Contributed, Move, Ruling
from tertulia.text.sentences import split_sentences

Kind = Literal["option", "concern", "question", "action"]
Status = Literal["open", "settled", "rejected", "parked"]

_KINDS: dict[Move, Kind] = {"proposal": "option", "challenge": "concern", "question": "question"}
_STATUSES: dict[str, Status] = {"settle": "settled", "reject": "rejected", "park": "parked"}
# Least grave first.
GRADES = ("minor", "major", "critical")
_GIST_CHARACTERS = 3000


@dataclass(frozen=True)
class Remark:
    move: Move
    name: str
    text: str
    turn: int


@dataclass
class Item:
    number: int
    kind: Kind
    text: str
    author: str
    name: str
    # The expert turn that raised it, or 0 for none.
    turn: int
    source: str = ""
    status: Status = "open"
    reason: str = ""
    grade: str = ""
    remarks: list[Remark] = field(default_factory=list)
    # Since it was last opened: the moves made on it, and the turns in which it was up for talk.
    reworkings: list[Move] = field(default_factory=list)
    hearings: int = 0

    @property
    def label(self) -> str:
        return f"{self.kind[0].upper()}{self.number}"

    @property
    def gravity(self) -> int:
        return GRADES.index(self.grade or "major")

    @property
    def turns(self) -> list[int]:
        return [turn for turn in (self.turn, *(remark.turn for remark in self.remarks)) if turn]

    @property
    def dissent(self) -> list[Remark]:
        return [remark for remark in self.remarks if remark.move == "challenge"]


class Minutes:
    def __init__(self) -> None:
        self.items: dict[int, Item] = {}
        # What the moderator last said that the meeting should take up.
        self.next_question = ""

    @property
    def next_number(self) -> int:
        return max(self.items, default=0) + 1

    @property
    def undecided(self) -> list[Item]:
        return [
            item
            for item in self.items.values()
            if item.status == "open" and item.kind in ("option", "concern")
        ]

    @property
    def closed(self) -> list[Item]:
        return [
            item
            for item in self.items.values()
            if item.status != "open" and item.kind in ("option", "concern")
        ]

    def note(self, said: Contributed, turn: int) -> Item | None:
        """The item that this turn opened or was about."""
        if in_hand := self.items.get(said.in_hand or 0):
            in_hand.hearings += 1
        item = self.items.get(said.item or 0)
        remark = Remark(said.move, said.name, gist(bare_point(said.text)), turn)
        if item is None:
            if not (said.opens and said.was_heard and (kind := _KINDS.get(said.move))):
                return None
            raised = (said.persona, said.name, turn, said.source)
            return self._add(Item(said.opens, kind, remark.text, *raised))
        is_on_record = any(earlier.name == said.name for earlier in item.dissent)
        if said.was_heard:
            self._discuss(item, remark)
        elif said.refusal == "reopening" and said.move == "challenge" and not is_on_record:
            item.remarks.append(remark)
        return item

    def edit(self, ruling: Ruling) -> None:
        item = self.items.get(ruling.item or 0)
        if ruling.verb == "next":
            self.next_question = ruling.text
        elif ruling.verb in ("ask", "action"):
            kind: Kind = "question" if ruling.verb == "ask" else "action"
            self._add(
                Item(ruling.item or self.next_number, kind, ruling.text, MODERATOR, "", ruling.turn)
            )
        elif item and ruling.verb == "reword":
            item.text = ruling.text
        elif item and ruling.verb == "grade":
            item.grade = ruling.text if ruling.text in GRADES else ""
        elif item and ruling.verb == "reopen":
            item.status, item.reason, item.reworkings, item.hearings = "open", ruling.text, [], 0
        elif item and ruling.decides:
            item.status, item.reason = _STATUSES[ruling.verb], ruling.text

    def _discuss(self, item: Item, remark: Remark) -> None:
        item.remarks.append(remark)
        if item.kind == "question" and remark.move == "answer":
            item.status = "settled"
        elif item.status != "open" and remark.move != "answer":
            # Only new evidence gets this far.
            item.status, item.reason, item.reworkings, item.hearings = "open", "", [], 0
        else:
            item.reworkings.append(remark.move)

    def _add(self, item: Item) -> Item:
        self.items[item.number] = item
        return item


def gist(text: str) -> str:
    """Its first sentences, on one line."""
    kept = ""
    for sentence in split_sentences(text[: _GIST_CHARACTERS * 2]):
        if kept and len(kept) + len(sentence) >= _GIST_CHARACTERS:
            break
        kept = f"{kept} {sentence}".strip()
    return kept if len(kept) <= _GIST_CHARACTERS else f"{kept[:_GIST_CHARACTERS]}…"
