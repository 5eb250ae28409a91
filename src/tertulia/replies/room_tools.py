"""The tools that a persona is offered in a room. Each use is logged, and none is made twice."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from tertulia.errors import TertuliaError
from tertulia.material.recall.finder import Finder
from tertulia.models.base import Traits
from tertulia.models.caller import Caller
from tertulia.models.request import Tool, ToolOffer
from tertulia.replies.server_tools import TurnCalls, server_tools
from tertulia.room.cast import Persona
from tertulia.room.documents import named_tables
from tertulia.room.events import Noticed, ToolUsed
from tertulia.room.state import RoomState
from tertulia.room.toolset import ToolName
from tertulia.text.fitting import clipped
from tertulia.tools.memory import Memory
from tertulia.tools.outside import Outside, links_in, same_page
from tertulia.tools.search import search
from tertulia.tools.sql import query
from tertulia.tools.toolbox import Toolbox, Use, text_tool

_MOST_CALLS, _MOST_CALLS_TO_RESEARCH = 3, 10
_LINES_SEARCHED = 2000
_MOST_RESULT_TOKENS, _LEAST_RESULT_TOKENS = 6000, 300
# A query's rows are mostly digits, which take about a token for every two characters.
_CHARACTERS_A_TOKEN = 2
_A_SUM = re.compile(r"\d ?(?:[+*×÷^]| [-/x] |times|plus|minus|divided by|% of) ?\$?\d")

_Lookup = Callable[[str], Awaitable[ToolUsed]]


class RoomTools:
    def __init__(self, finder: Finder, outside: Outside) -> None:
        self.finder, self.outside = finder, outside
        self.calls, self._turn = TurnCalls(), 0

    async def offer(
        self,
        room: RoomState,
        persona: Persona,
        traits: Traits,
        caller: Caller,
        spare_tokens: int,
        *,
        may_act: bool,
    ) -> ToolOffer | None:
        """Results share `spare_tokens`. Only a call that `may_act` gets the owner's servers."""
        if self._turn != room.turns[-1].answers:
            self.calls, self._turn = TurnCalls(), room.turns[-1].answers
        question = room.last_message.text if room.last_message else ""
        # A small model pays a call to be offered anything, and can do little with it.
        is_small = traits.tool_style == "separate_call"
        usual: list[ToolName] = [] if is_small and not _A_SUM.search(question) else ["calculator"]
        names = list(dict.fromkeys([*usual, *persona.tools]))
        seat = _Seat(self, room, persona, caller, spare_tokens)
        lookups = [] if is_small else seat.lookups()
        if may_act and not is_small:
            lookups += await server_tools(self.outside, self.calls, room, persona, caller, seat.fit)
        tools = (*Toolbox(names, seat.memory(), seat.log).tools, *lookups)
        most = _MOST_CALLS_TO_RESEARCH if lookups else _MOST_CALLS
        return ToolOffer(tools, most, question, bool(lookups or persona.tools)) if tools else None


class _Seat:
    """One persona's tools, for one call."""

    def __init__(
        self, tools: RoomTools, room: RoomState, persona: Persona, caller: Caller, spare: int
    ) -> None:
        self._tools, self._room, self._persona, self._caller = tools, room, persona, caller
        self._id, self._spare = persona.card.id, spare
        self._own = room.files_of(self._id)
        self._tables = named_tables([*room.files_of(None), *self._own])

    def memory(self) -> Memory:
        """The talk and its own notes, for a persona that can search them."""
        if "memory_search" not in self._persona.tools:
            return Memory()
        own = [
            use for turn in self._room.turns for use in turn.tool_uses if use.persona == self._id
        ]
        notes = [f"Your note: {use.input}" for use in own if use.tool == "memory_write"]
        talk = [f"{line.name}: {line.text}" for line in self._room.lines[-_LINES_SEARCHED:]]
        return Memory([*talk, *notes])

    def log(self, use: Use) -> None:
        is_shared = not (self._own or use.tool.startswith("memory"))
        self._caller.log(ToolUsed(self._id, use.tool, use.input, use.result, is_shared))

    def lookups(self) -> list[Tool]:
        found: list[tuple[str, str, str, str, _Lookup]] = []
        if self._tables:
            about = "read-only SQL (DuckDB) over the attached tables, with all of their rows"
            example = f"SELECT count(*) FROM {self._tables[0][1].name}"
            found.append(("query", about, "sql", example, self._query))
        if self._room.settings.web:
            about = "searches the web. Link each claim that you take from it to its source"
            found.append(("search", about, "query", "average shop rent Leeds", self._search))
            about = "reads a page whose address a person or a search result gave"
            found.append(("fetch", about, "url", "https://example.org/page", self._fetch))
        return [
            text_tool(name, about, argument, example, partial(self._once, name, run))
            for name, about, argument, example, run in found
        ]

    @property
    def _space(self) -> int:
        return max(_LEAST_RESULT_TOKENS, min(_MOST_RESULT_TOKENS, self._spare // 2))

    def fit(self, result: str) -> str:
        result = clipped(result, self._space)[0]
        self._spare -= len(result) // _CHARACTERS_A_TOKEN
        return result

    async def _once(self, tool: str, run: _Lookup, given: str) -> str:
        # What a persona with files of its own asks may tell of them.
        key = (f"{tool} {self._id}" if self._own else tool, given)
        async with self._tools.calls.locks.setdefault(key, asyncio.Lock()):
            if use := self._tools.calls.made.get(key):
                return self.fit(use.result)
            try:
                use = await run(given)
            except TertuliaError as error:
                use = ToolUsed(self._id, tool, given, f"Error: {error}")
            use = replace(use, result=self.fit(use.result), is_shared=not self._own)
            self._tools.calls.made[key] = use
            self._caller.log(use)
            return use.result

    async def _query(self, sql: str) -> ToolUsed:
        tables = [table for _, table in self._tables]
        result = await query(tables, sql, self._space * _CHARACTERS_A_TOKEN)
        files = dict.fromkeys(document.name for document, _ in self._tables)
        return ToolUsed(self._id, "query", sql, result, files=tuple(files))

    async def _search(self, words: str) -> ToolUsed:
        if not (service := self._tools.outside.config.search_service()):
            problem = "No search service is set. Choose one with `tertulia tools search`."
            self._caller.log(Noticed(problem))
            raise TertuliaError(problem)
        found = await search(service, words)
        text = "\n\n".join(f"{each.title}\n{each.url}\n{each.snippet}" for each in found)
        links = tuple(each.url for each in found)
        return ToolUsed(self._id, "search", words, text or "Nothing was found.", links=links)

    async def _fetch(self, url: str) -> ToolUsed:
        # An address of the model's own making could carry the room's text out in it.
        if not (known := self._known_addresses().get(same_page(url))):
            raise TertuliaError("only an address that a person or a search gave can be read.")
        warnings: list[str] = []
        page = await self._tools.outside.read(known, warnings.append, is_owners=False)
        asked = self._room.last_message.text if self._room.last_message else ""
        space = self._space * 4 // 5
        found = await self._tools.finder.find(asked, "", [page], space, self._caller.show)
        if len(found) < len(page.passages):
            warnings.append("The page is long, so these are only parts of it.")
        parts = [*warnings, *(each.outline for each in page.tables), *(p.text for _, p in found)]
        return ToolUsed(self._id, "fetch", known, "\n\n".join(parts) or "It has no text.")

    def _known_addresses(self) -> dict[str, str]:
        room = self._room
        said = [room.brief, *(line.text for line in room.lines if line.role == "human")]
        uses = [use for turn in room.turns for use in turn.tool_uses]
        uses += self._tools.calls.made.values()
        given = [link for text in said for link in links_in(text)]
        return {same_page(url): url for url in (*given, *(url for e in uses for url in e.links))}
