"""One turn and its spending, as folded from the log."""

from dataclasses import dataclass, field

from tertulia.room.events import (
    ArtifactWritten,
    CallMade,
    NoteWritten,
    SeatFailed,
    Status,
    ToolUsed,
    Withheld,
)
from tertulia.room.staging import Staging
from tertulia.room.view import Line


@dataclass
class Spending:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    known_cost: float = 0.0
    unpriced_calls: int = 0
    estimated: bool = False
    # How many of the calls were for each side purpose.
    overhead: dict[str, int] = field(default_factory=dict)

    @property
    def cost(self) -> float | None:
        return None if self.unpriced_calls else self.known_cost

    def add(self, call: CallMade) -> None:
        self.calls += 1
        self.input_tokens += call.input_tokens
        self.output_tokens += call.output_tokens
        self.cached_tokens += call.cached_tokens
        self.known_cost += call.cost or 0.0
        self.unpriced_calls += call.cost is None
        self.estimated |= call.estimated
        if call.purpose:
            self.overhead[call.purpose] = self.overhead.get(call.purpose, 0) + 1


@dataclass
class Turn:
    answers: int
    producer: str
    seed: int
    staging: Staging
    messages: tuple[Line, ...]
    called: tuple[str, ...]
    replies: list[Line] = field(default_factory=list)
    artifacts: list[ArtifactWritten] = field(default_factory=list)
    # The replies and the artifacts, in the order in which they came.
    given: list[Line | ArtifactWritten] = field(default_factory=list)
    confer: str | None = None
    notes: list[NoteWritten] = field(default_factory=list)
    failures: list[SeatFailed] = field(default_factory=list)
    tool_uses: list[ToolUsed] = field(default_factory=list)
    withheld: list[Withheld] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    spending: Spending = field(default_factory=Spending)
    # None while the turn is open.
    status: Status | None = None
    why: str = ""
    over_budget: bool = False
    # It was to replace the turn before it, and failed to.
    is_void: bool = False

    @property
    def silent(self) -> set[str]:
        """The personas whose slot came to nothing."""
        dropped = {each.persona for each in self.withheld if each.dropped}
        return dropped | {seat.persona for seat in self.failures}
