"""The tools that a persona or an agent may be given."""

import re
from collections.abc import Iterable
from typing import Literal, get_args

from tertulia.errors import InputError

ToolName = Literal[
    "calculator", "date_calc", "text_inspect", "run_javascript", "memory_search", "memory_write"
]
TOOL_NAMES: tuple[ToolName, ...] = get_args(ToolName)


def checked_tools(names: Iterable[object]) -> tuple[ToolName, ...]:
    wanted = list(names)
    for name in wanted:
        if name not in TOOL_NAMES:
            raise InputError(f"“{name}” is not a tool. Choose from {', '.join(TOOL_NAMES)}.")
    return tuple(name for name in TOOL_NAMES if name in wanted)


def for_whom(argument: str) -> tuple[str | None, str]:
    """Splits `@NAME=THING` into the persona's name and the thing. Without a name it is for all."""
    private = re.fullmatch(r"@([^=]+)=(.+)", argument, re.S)
    return (private[1], private[2]) if private else (None, argument)
