"""What a person wants from a turn, in one word."""

from typing import Literal, get_args

Mode = Literal["vent", "learn", "decide", "build", "explore", "spar", "banter", "other"]
MODES: tuple[Mode, ...] = get_args(Mode)
