"""What a reader makes of a turn's messages. Every reader gives this, and nothing else."""

from dataclasses import dataclass

from tertulia.room.impression import Impression


@dataclass(frozen=True)
class Reading:
    # Ids of the personas and people spoken to; empty for the room.
    addressed: tuple[str, ...] = ()
    # Personas named in one message of a burst, when another was for the whole room.
    wanted: tuple[str, ...] = ()
    everyone: bool = False
    aside: bool = False
    # Nobody was named, but the message only makes sense as a reply to the one addressed.
    follows_up: bool = False
    # The persona asked to finish a trimmed bubble.
    go_on: str | None = None
    distress: bool = False
    # None when the room is staged blind.
    impression: Impression | None = None
