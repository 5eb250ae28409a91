"""What people said that is worth keeping in view, in their own words and with no model call."""

from collections import Counter
from collections.abc import Sequence

from tertulia.recall.ledger import Ledger
from tertulia.recall.ranking import best
from tertulia.recall.selection import Selection
from tertulia.room.view import Line

_STATEMENTS_TRIED = 100
_SMALLEST_LINE_TOKENS = 8
# People set out their situation at the start.
_OPENING_STATEMENTS = 5


def summarise(folded: Sequence[Line], tokens: int, ledger: Ledger | None = None) -> list[Line]:
    """Oldest first. A corrected fact comes with its correction, or not at all.

    A `ledger` that holds the start of these lines spares reading those again.
    """
    if ledger is None or len(ledger.lines) > len(folded):
        ledger = Ledger()
    ledger.extend(folded[len(ledger.lines) :])
    selection = Selection(ledger, tokens)
    for position in best(notable(ledger), _STATEMENTS_TRIED):
        if selection.space >= _SMALLEST_LINE_TOKENS:
            selection.offer(position)
    return selection.lines


def notable(ledger: Ledger) -> dict[int, float]:
    """A score for each statement. Of those that say the same, only the latest has one."""
    statements = ledger.statements
    uses = Counter(topic for statement in statements.values() for topic in statement.topics)
    opening = set(list(statements)[:_OPENING_STATEMENTS])
    latest = {(s.topics, s.figures): position for position, s in statements.items()}
    scores = {}
    for position in latest.values():
        statement = statements[position]
        # Chatter repeats its words, and a fact has some of its own.
        novelty = 1 / min((uses[topic] for topic in statement.topics), default=1) ** 0.5
        recency = position / len(ledger.lines)
        scores[position] = (
            statement.weight * (1 + novelty) + 2 * (position in opening) + recency / 2
        )
    return scores
