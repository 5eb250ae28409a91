"""A room's settings. They are logged, so a room goes on as it was started."""

import math
from dataclasses import dataclass
from typing import Literal

from tertulia.errors import InputError
from tertulia.room import limits

ProducerName = Literal["off", "rules"]
Attendance = Literal["staged", "everyone"]

DEFAULT_MODEL = "local:smollm2-1.7b"


@dataclass(frozen=True)
class Settings:
    model: str = DEFAULT_MODEL
    producer: ProducerName = "rules"
    attendance: Attendance = "staged"
    brief: str = ""
    history_tokens: int = 6000
    # US dollars, over the life of the room.
    budget: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.history_tokens < limits.LEAST_HISTORY_TOKENS:
            raise InputError(f"The history needs at least {limits.LEAST_HISTORY_TOKENS} tokens.")
        if self.budget is not None and not 0 <= self.budget < math.inf:
            raise InputError("The budget must be an amount in US dollars, zero or more.")
