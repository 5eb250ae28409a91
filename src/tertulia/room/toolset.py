"""The tools that a persona or an agent may be given."""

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
