"""How fast a guest may make requests: each has an allowance that refills at a steady rate."""

import math
from time import monotonic

from starlette.exceptions import HTTPException

LOOK = 1
# Ten at once, and then about ten a minute.
ACT = 30

_CAPACITY = 10 * ACT + 20 * LOOK
_REFILL_A_SECOND = 6


class Allowances:
    def __init__(self) -> None:
        # When each guest's allowance will be full again.
        self._full_at: dict[str, float] = {}

    def spend(self, spender: str, cost: int) -> None:
        now = monotonic()
        full_at = max(now, self._full_at.get(spender, now)) + cost / _REFILL_A_SECOND
        # Acting leaves enough to go on looking.
        capacity = _CAPACITY if cost == LOOK else 10 * ACT
        if (wait := math.ceil(full_at - now - capacity / _REFILL_A_SECOND)) > 0:
            message = f"You are going too fast. Try again in {wait} s."
            raise HTTPException(429, message, {"Retry-After": str(wait)})
        self._full_at[spender] = full_at
