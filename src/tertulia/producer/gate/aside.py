"""The gate's decision. Silence on a real question is the worse error, so doubt means None."""

from tertulia.producer.gate.evidence import gather
from tertulia.producer.gate.weights import THRESHOLD, WEIGHTS
from tertulia.room.view import Line, PublicView


def aside_to(view: PublicView, line: Line) -> str | None:
    """The id of the human to whom `line` is an aside, or None if it is for the room."""
    evidence = gather(view, line)
    if not evidence.features:
        return evidence.partner
    score = sum(WEIGHTS[name] * value for name, value in evidence.features.items())
    return evidence.partner if score > THRESHOLD else None
