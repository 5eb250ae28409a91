"""Time limits that the environment sets."""

import math
import os

from tertulia.errors import InputError

CALL_VARIABLE, CALL_SECONDS = "TERTULIA_TIMEOUT", 300.0


def seconds_in(variable: str, usual: float) -> float:
    try:
        seconds = float(os.environ.get(variable) or usual)
    except ValueError:
        seconds = 0
    if not 0 < seconds < math.inf:
        raise InputError(f"Set {variable} to a number of seconds above zero.")
    return seconds
