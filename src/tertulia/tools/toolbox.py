"""Each tool takes one piece of text and gives one. A failure is a result like any other."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from tertulia.models.request import Tool, ToolOffer
from tertulia.room.toolset import ToolName
from tertulia.text.printable import printable
from tertulia.tools.dates import date_calc
from tertulia.tools.memory import Memory
from tertulia.tools.sandbox import run_code

_INPUT_CHARACTERS, _RESULT_CHARACTERS, _NOTE_CHARACTERS = 8000, 1500, 280
_NOTES_FOUND = 5

Run = Callable[[str], Awaitable[str]]


@dataclass(frozen=True)
class Use:
    tool: str
    input: str
    result: str


def text_tool(name: str, description: str, argument: str, example: str, run: Run) -> Tool:
    """A tool that takes one piece of text."""

    async def checked(arguments: Mapping[str, Any]) -> str:
        given = arguments.get(argument)
        if not isinstance(given, str | int | float):
            return f'Error: give the input as text, like this: {{"{argument}": "…"}}.'
        if not 0 < len(given := printable(str(given)).strip()) <= _INPUT_CHARACTERS:
            return f"Error: give an input of 1 to {_INPUT_CHARACTERS} characters."
        return printable(await run(given))

    properties = {argument: {"type": "string", "description": f"Such as: {example}"}}
    schema = {"type": "object", "properties": properties, "required": [argument]}
    return Tool(name, description, schema, example, checked)


class Toolbox:
    """The tools that need nothing from a room."""

    def __init__(
        self,
        names: Sequence[ToolName],
        memory: Memory,
        watch: Callable[[Use], None] = lambda use: None,
    ) -> None:
        self._names, self._memory, self._watch = names, memory, watch
        # For each: what it does, the name of its argument, a value that it takes, and its code.
        self._manual: dict[ToolName, tuple[str, str, str, Run]] = {
            "calculator": (
                "exact arithmetic, for sums that are easy to get wrong",
                *("expression", "(17 + 4) * 1024", partial(run_code, "arithmetic")),
            ),
            "date_calc": (
                "a date's weekday, a date shifted, or DATE to DATE",
                *(
                    "dates",
                    "2024-03-01 + 45 days",
                    lambda given: asyncio.to_thread(date_calc, given),
                ),
            ),
            "text_inspect": (
                "a text's length, letter counts and reversal",
                *("text", "banana", lambda given: asyncio.to_thread(_inspected, given)),
            ),
            "run_javascript": (
                "a script's last value; it has no files or network",
                *("code", "[3, 1].sort()", partial(run_code, "javascript")),
            ),
            "memory_search": ("finds notes and earlier talk", "query", "Omar's room", self._find),
            "memory_write": ("keeps a note for later", "note", "Omar is in room F12.", self._keep),
        }

    @property
    def tools(self) -> tuple[Tool, ...]:
        return tuple(
            text_tool(name, *self._manual[name][:3], partial(self.use, name))
            for name in self._names
        )

    def offer(self, most_calls: int, question: str) -> ToolOffer | None:
        return ToolOffer(self.tools, most_calls, question) if self._names else None

    async def use(self, tool: ToolName, given: str) -> str:
        result = printable(await self._manual[tool][3](given))
        if len(result) > _RESULT_CHARACTERS:
            result = f"{result[:_RESULT_CHARACTERS]}… (cut short)"
        self._watch(Use(tool, given, result))
        return result

    async def _keep(self, note: str) -> str:
        self._memory.notes.append(note)
        return "Kept."

    async def _find(self, query: str) -> str:
        found = await asyncio.to_thread(self._memory.matching, query, _NOTES_FOUND)
        return "\n".join(note[:_NOTE_CHARACTERS] for note in found) or "Nothing was found."


def _inspected(text: str) -> str:
    text = text[1:-1] if len(text) > 2 and text[0] == text[-1] in "\"'" else text
    letters = sorted(Counter(filter(str.isalnum, text.lower())).items())
    counts = ", ".join(f"{letter}: {count}" for letter, count in letters)
    size = f"{len(text)} characters, {len(text.split())} words"
    return f"{size}. Counts: {counts}. Reversed: {text[::-1]}"
