"""Keeps each answer of an agent or a judge as it comes, so that none is paid for twice."""

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from tertulia.models.caller import Caller


@dataclass(frozen=True)
class Said:
    text: str
    tokens: int
    calls: int


class Answers:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._known: dict[str, Said] = {}
        for line in file.read_bytes().splitlines() if file.exists() else ():
            # A crash may have cut a line short.
            with suppress(ValueError, TypeError):
                key, said = json.loads(line)
                self._known[key] = Said(**said)

    async def once(self, key: str, caller: Caller, work: Callable[[], Awaitable[str]]) -> Said:
        if key not in self._known:
            before = len(caller.calls)
            text, calls = await work(), caller.calls[before:]
            tokens = sum(call.input_tokens + call.output_tokens for call in calls)
            self._known[key] = said = Said(text, tokens, len(calls))
            with self._file.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps([key, asdict(said)]))
        return self._known[key]
