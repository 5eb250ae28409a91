"""What is in dispute, and what each persona is on record as thinking."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from tertulia.room.events import Committed
from tertulia.room.state import RoomState
from tertulia.text.sentences import split_sentences
from tertulia.text.terms import topics

_VIEW_SENTENCES = 3
_VIEW_CHARACTERS = 500
_VIEWS_SHOWN = 2
_VIEWS_SEARCHED = 200
_SHARED_TOPICS = 2


@dataclass(frozen=True)
class Matter:
    # The message that raised it.
    seq: int
    question: str
    # The first message that pressed for an answer to it, which may be that same one.
    pressed_from: int
    # How many of the latest lines reach back to it.
    lines_back: int


def matter_in_hand(room: RoomState) -> Matter | None:
    """The question on which a person is pressing in this turn, if there is one."""
    if room.turns[-1].staging.pressure == "none":
        return None
    first = room.turns[-1]
    for turn in reversed(room.turns):
        if turn.messages and turn.staging.pressure == "none":
            break
        first = turn if turn.messages else first
        if turn.staging.pressure == "lean":
            break
    pressed_from = first.messages[0].seq
    at = bisect_left(room.lines, pressed_from, key=lambda line: line.seq)
    question = "\n".join(line.text for line in first.messages)
    if first.staging.pressure != "lean":
        at = next((i for i in reversed(range(at)) if room.lines[i].role == "human"), at)
        question = room.lines[at].text
    return Matter(room.lines[at].seq, question, pressed_from, len(room.lines) - at)


def stance_of(room: RoomState, persona: str) -> Committed | None:
    """A persona's recorded stance on the matter in hand."""
    matter = matter_in_hand(room)
    return room.commitments.get(persona, {}).get(matter.seq) if matter else None


def related_views(room: RoomState, persona: str, text: str) -> list[str]:
    """A persona's earlier views that bear on this text, oldest first."""
    if not (on_record := room.commitments.get(persona)):
        return []
    now, asked = stance_of(room, persona), topics(text[:2000])
    needed = max(1, min(_SHARED_TOPICS, len(asked)))
    related = (
        each.view
        for each in islice(reversed(on_record.values()), _VIEWS_SEARCHED)
        if each.view and each is not now and len(asked & _about(each.question, each.view)) >= needed
    )
    return list(islice(related, _VIEWS_SHOWN))[::-1]


@lru_cache(maxsize=4096)
def _about(question: str, view: str) -> frozenset[str]:
    return topics(f"{question} {view}")


def as_view(text: str) -> str:
    return " ".join(split_sentences(text)[:_VIEW_SENTENCES])[:_VIEW_CHARACTERS]
