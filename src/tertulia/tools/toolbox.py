"""Each tool takes one piece of text and gives one. A failure is a result like any other."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tertulia.models.request import Tool, ToolOffer
from tertulia.room.toolset import ToolName
from tertulia.text.printable import printable
from tertulia.tools.dates import date_calc
from tertulia.tools.memory import Memory
from tertulia.tools.sandbox import run_code

_INPUT_CHARACTERS, _RESULT_CHARACTERS, _NOTE_CHARACTERS = 8000, 1500, 280
_NOTES_FOUND = 5
# For each: what it does, the name of its argument, and a value that it takes.
_MANUAL: dict[ToolName, tuple[str, str, str]] = {
    "calculator": ("arithmetic; pow(a, b, m) is a modular power", "expression", "(17 + 4) * 1024"),
    "date_calc": (
        "a date's weekday, a date shifted, or DATE to DATE",
        "dates",
        "2024-03-01 + 45 days",
    ),
    "text_inspect": ("a text's length, letter counts and reversal", "text", "banana"),
    "run_javascript": (
        "a script's last value; it has no files or network",
        "code",
        "[3, 1].sort()",
    ),
    "memory_search": ("finds notes and earlier talk", "query", "Omar's room"),
    "memory_write": ("keeps a note for later", "note", "Omar is in room F12."),
}


@dataclass(frozen=True)
class Use:
    tool: str
    input: str
    result: str


class Toolbox:
    def __init__(
        self,
        names: Sequence[ToolName],
        memory: Memory,
        watch: Callable[[Use], None] = lambda use: None,
    ) -> None:
        self.names, self._memory, self._watch = names, memory, watch

    def offer(self, most_calls: int, question: str) -> ToolOffer | None:
        tools = tuple(map(self._tool, self.names))
        return ToolOffer(tools, most_calls, question) if tools else None

    def _tool(self, name: ToolName) -> Tool:
        description, argument, example = _MANUAL[name]

        async def run(arguments: Mapping[str, Any]) -> str:
            return (await self.use(name, str(arguments.get(argument, "")))).result

        properties = {argument: {"type": "string", "description": f"Such as: {example}"}}
        schema = {"type": "object", "properties": properties, "required": [argument]}
        return Tool(name, description, schema, example, run)

    async def use(self, tool: ToolName, given: str) -> Use:
        given = printable(given).strip()
        result = printable(await self._result(tool, given))
        if len(result) > _RESULT_CHARACTERS:
            result = f"{result[:_RESULT_CHARACTERS]}… (cut short)"
        self._watch(use := Use(tool, given[:_INPUT_CHARACTERS], result))
        return use

    async def _result(self, tool: str, given: str) -> str:
        if not 0 < len(given) <= _INPUT_CHARACTERS:
            return f"Error: give an input of 1 to {_INPUT_CHARACTERS} characters."
        if tool in ("calculator", "run_javascript"):
            return await run_code("arithmetic" if tool == "calculator" else "javascript", given)
        if tool == "memory_write":
            self._memory.notes.append(given)
            return "Kept."
        if tool == "memory_search":
            found = self._memory.matching(given, _NOTES_FOUND)
            return "\n".join(note[:_NOTE_CHARACTERS] for note in found) or "Nothing was found."
        return date_calc(given) if tool == "date_calc" else _inspected(given)


def _inspected(text: str) -> str:
    text = text[1:-1] if len(text) > 2 and text[0] == text[-1] in "\"'" else text
    letters = sorted(Counter(filter(str.isalnum, text.lower())).items())
    counts = ", ".join(f"{letter}: {count}" for letter, count in letters)
    size = f"{len(text)} characters, {len(text.split())} words"
    return f"{size}. Counts: {counts}. Reversed: {text[::-1]}"
