"""A room's settings. They are logged, so a room goes on as it was started."""

from dataclasses import dataclass
from typing import Literal

from tertulia.errors import InputError
from tertulia.room import limits
from tertulia.room.staging import DIAL_RANGE, DIALS

ProducerName = Literal["off", "rules", "local", "auto", "model", "learned"]
WriterName = Literal["seats", "ensemble"]
Attendance = Literal["staged", "everyone"]

DEFAULT_MODEL = "local:smollm3-3b"


@dataclass(frozen=True)
class Settings:
    model: str = DEFAULT_MODEL
    # The providers that a variable pointed at another server when the model was chosen.
    redirected: tuple[str, ...] = ()
    producer: ProducerName = "auto"
    # For the `model` producer; None is the room's model.
    producer_model: str | None = None
    writer: WriterName = "seats"
    attendance: Attendance = "staged"
    # Personas are kept from caving, and from repeating each other.
    ground: bool = True
    echo_check: bool = True
    # Tries at a punch line, of which the best is said.
    best_of: int = 1
    brief: str = ""
    # Guests are shown the brief. Otherwise it is in no prompt while there are any.
    shares_brief: bool = False
    history_tokens: int = limits.MATERIAL_TOKENS
    # Personas may search the web, and read what they find.
    web: bool = False
    # The owner's MCP servers in use here: NAME, or @PERSONA=NAME for that persona alone.
    mcp: tuple[str, ...] = ()
    # US dollars, over the life of the room.
    budget: float | None = None
    seed: int = 0
    # None follows the producer.
    debate: int | None = None
    personality: int | None = None
    challenge: int | None = None

    @property
    def is_embedded(self) -> bool:
        return self.model.startswith("local:")

    @property
    def dials(self) -> dict[str, int]:
        """The dials that the user has set."""
        return {dial: level for dial in DIALS if (level := getattr(self, dial)) is not None}

    def __post_init__(self) -> None:
        if self.history_tokens < limits.LEAST_HISTORY_TOKENS:
            raise InputError(f"The history needs at least {limits.LEAST_HISTORY_TOKENS} tokens.")
        limits.checked_budget(self.budget)
        if not 1 <= self.best_of <= limits.PUNCH_TRIES:
            raise InputError(f"A punch line can be the best of 1 to {limits.PUNCH_TRIES} tries.")
        for dial, level in self.dials.items():
            if level not in DIAL_RANGE:
                raise InputError(f"The {dial} dial goes from 0 to 4, or can be auto.")
