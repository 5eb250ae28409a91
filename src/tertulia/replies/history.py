"""Which part of the transcript a prompt holds.

The start moves rarely and far, so that most prompts extend the one before and hit its cache.
It depends on the log alone, so another process picks the same start.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tertulia.room.turn import Turn
from tertulia.room.view import Line
from tertulia.text.fitting import clipped
from tertulia.text.length import estimate_tokens


@dataclass(frozen=True)
class Block:
    line: Line
    text: str
    tokens: int
    # Characters left out of the message's middle.
    clipped: int


@dataclass(frozen=True)
class Excerpt:
    # Before this turn, and in it.
    past: list[Block]
    present: list[Block]
    # How many of the room's first messages have been folded away.
    folded: int


class History:
    def __init__(self, budget: int, kept: int, names: Iterable[str]) -> None:
        """Once the messages pass `budget` tokens, the oldest go until `kept` are left."""
        self._budget, self._kept = budget, kept
        self._label = re.compile(rf"\n(?=\W{{0,3}}(?:{'|'.join(map(re.escape, names))})\W*[:：])")
        self._blocks: list[Block] = []
        # For each number of messages, where the excerpt of that many starts.
        self._starts = [0]
        self._held = 0

    def excerpt(self, lines: Sequence[Line], turn: Turn, space: int) -> Excerpt:
        """The past within the budget, and this turn within whatever `space` the window has."""
        first = turn.messages[0].seq if turn.messages else turn.answers
        settled = bisect_left(lines, first, key=lambda line: line.seq)
        for line in lines[len(self._blocks) : settled]:
            self._admit(line)
        start = self._starts[settled]
        questions = turn.messages or _last_question(lines, settled)
        share = space * 3 // 4 // max(1, len(questions))
        blocks = [
            self._block(line, share // 4) for line in questions if line.seq < lines[start].seq
        ]
        blocks += self._blocks[start:settled]
        blocks += [self._block(line, share) for line in lines[settled:]]
        excess = sum(block.tokens for block in blocks) - space
        # Only a very long turn overflows. The oldest go first, and what was asked goes last.
        for block in (
            sorted(blocks, key=lambda block: block.line in questions) if excess > 0 else ()
        ):
            blocks.remove(block)
            if (excess := excess - block.tokens) <= 0:
                break
        past = [block for block in blocks if block.line.seq < first]
        return Excerpt(past, blocks[len(past) :], start)

    def _admit(self, line: Line) -> None:
        block = self._block(line, self._budget * 3 // 4)
        self._blocks.append(block)
        self._held += block.tokens
        start = self._starts[-1]
        if self._held > self._budget:
            while self._held > self._kept and start < len(self._blocks) - 1:
                self._held -= self._blocks[start].tokens
                start += 1
        self._starts.append(start)

    def _block(self, line: Line, most_tokens: int) -> Block:
        # Indented, a name inside a message cannot pass for the start of another's.
        body, left_out = clipped(self._label.sub("\n    ", line.text), most_tokens)
        text = f"{line.name}: {body}\n\n"
        return Block(line, text, estimate_tokens(text), left_out)


def _last_question(lines: Sequence[Line], end: int) -> tuple[Line, ...]:
    return next(((lines[i],) for i in reversed(range(end)) if lines[i].role == "human"), ())
