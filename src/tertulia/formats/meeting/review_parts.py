"""A review goes through its material part by part, so that the first flaw found cannot hide all."""

import re
from dataclasses import dataclass

from tertulia.languages.moves import asks_for_review
from tertulia.room.meeting import Meeting
from tertulia.room.state import RoomState
from tertulia.text.length import word_count

_MOST_PARTS = 12
_SHARE_OF_TURNS = 0.5
# A file with longer parts than this is searched by each expert's lane instead.
_MOST_CHARACTERS = 5000
# Less than this is a heading or a preface, and joins what follows.
_FEWEST_WORDS = 30


@dataclass(frozen=True)
class Part:
    number: int
    text: str
    # Empty when it spans several passages.
    source: str


def next_part(room: RoomState, meeting: Meeting) -> Part | None:
    if meeting.phase == "converge" or not asks_for_review(meeting.topic):
        return None
    most = min(_MOST_PARTS, max(1, int(meeting.turn_limit * _SHARE_OF_TURNS)))
    passages = [(file.name, each) for file in room.files_of(None) for each in file.passages]
    if sum(len(passage.text) for _, passage in passages) > most * _MOST_CHARACTERS:
        return None
    pieces: list[tuple[str, str]] = []
    for name, passage in passages:
        pieces += [(text, f"{name}, {passage.place}") for text in _paragraphs(passage.text)]
    parts, done = min(most, len(pieces)), meeting.parts_examined
    if done >= parts:
        return None
    own = pieces[done * len(pieces) // parts : (done + 1) * len(pieces) // parts]
    texts, sources = zip(*own, strict=True)
    return Part(done + 1, "\n\n".join(texts), sources[0] if len(set(sources)) == 1 else "")


def _paragraphs(text: str) -> list[str]:
    kept = [""]
    for paragraph in re.split(r"\n\s*\n", text):
        if word_count(kept[-1]) >= _FEWEST_WORDS:
            kept.append("")
        kept[-1] = f"{kept[-1]}\n\n{paragraph}".strip()
    if len(kept) > 1 and word_count(kept[-1]) < _FEWEST_WORDS:
        kept[-2:] = ["\n\n".join(kept[-2:])]
    return kept
