"""Turns what a persona wrote into the room's documents, each new or the next version of one."""

from collections.abc import Sequence

from tertulia.room.events import ArtifactWritten
from tertulia.room.state import RoomState
from tertulia.text.prose import abridged
from tertulia.writers.manuscript import TITLE_CHARACTERS, Manuscript, Paper

_TURNS_SEARCHED = 20


def current_documents(room: RoomState) -> list[ArtifactWritten]:
    """The versions to work from, the likeliest to be changed first.

    A retry works from what the first try did, so that its change is not made twice.
    """
    tried = {each.number: each.version - 1 for each in reversed(_earlier_tries(room))}
    found = [
        versions[version - 1]
        for number, versions in reversed(room.artifacts.items())
        if (version := tried.get(number, len(versions)))
    ]
    return sorted(found, key=lambda each: each.number != room.turns[-1].staging.revises)


def as_artifacts(
    room: RoomState, author: str, manuscript: Manuscript, in_hand: Sequence[int]
) -> list[ArtifactWritten]:
    """Only a document that the author was shown whole is `in_hand`, and can get a new version."""
    turn, written = room.turns[-1], list[ArtifactWritten]()
    wish = " ".join(abridged(line.text) for line in turn.messages)
    retried = [each.number for each in _earlier_tries(room) if each.version == 1]
    for paper in manuscript.papers:
        free = [each for each in in_hand if all(each != done.number for done in written)]
        meant = paper.number or (None if manuscript.papers[1:] else turn.staging.revises)
        number = meant if meant in free else _namesake(room, paper, free)
        number = number or (retried.pop(0) if retried else None)
        last = room.artifacts[number][-1] if number else None
        written.append(
            ArtifactWritten(
                number=number or max([0, *room.artifacts, *(e.number for e in written)]) + 1,
                version=last.version + 1 if last else 1,
                author=author,
                title=paper.title or (last.title if last else wish[:TITLE_CHARACTERS]) or "…",
                text=paper.text,
                wish=wish,
                filename=paper.filename or (last.filename if last else ""),
            )
        )
    return written


def _namesake(room: RoomState, paper: Paper, numbers: Sequence[int]) -> int | None:
    latest = (room.artifacts[number][-1] for number in numbers)
    return next(
        (e.number for e in latest if (e.title, e.filename) == (paper.title, paper.filename)), None
    )


def _earlier_tries(room: RoomState) -> list[ArtifactWritten]:
    *earlier, turn = room.turns[-_TURNS_SEARCHED:]
    is_same = (t for t in earlier if t.messages and t.messages == turn.messages)
    return [each for t in is_same for each in t.artifacts]
