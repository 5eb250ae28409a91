"""Starts the person's MCP servers when they are needed, and calls their tools."""

import asyncio
import json
import logging
import math
import os
import re
import tempfile
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TextIO
from urllib.parse import urlsplit

import anyio

from tertulia.errors import TertuliaError
from tertulia.text.printable import printable
from tertulia.tools.config import Server, ToolConfig

if TYPE_CHECKING:
    import httpx2
    from mcp import Client
    from mcp.types import CallToolResult, ContentBlock, Tool

# A first start may have to download the server.
START_SECONDS = 60.0
CALL_SECONDS = 120.0
RESULT_CHARACTERS = 100_000
_PAGES = 100
_KEY_NAME = re.compile(r"key|token|secret|pass|auth|credential|cookie|\bpat\b|_pat\b", re.I)

# This one quotes whatever a server prints, which may be a key.
logging.getLogger("mcp.client.stdio").disabled = True
# With no handler, Python would print the SDK's other complaints.
for _name in ("mcp", "client"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


@dataclass(frozen=True)
class ServerTool:
    server: str
    name: str
    description: str
    schema: dict[str, Any]


class Servers:
    def __init__(self, config: ToolConfig) -> None:
        self._config = config
        self._current: dict[str, _Connection] = {}
        # These include the ones that are still stopping.
        self._tasks: set[asyncio.Task[None]] = set()

    async def tools(self, name: str) -> list[ServerTool]:
        connection, tools = await self._reach(name)
        return [
            ServerTool(name, tool.name, connection.shown(tool.description or ""), tool.input_schema)
            for tool in tools
        ]

    async def call(self, server: str, tool: str, arguments: Mapping[str, Any]) -> str:
        """A failure is a result that starts with "Error:". A call is never sent twice."""
        try:
            connection, tools = await self._reach(server)
        except TertuliaError as error:
            return f"Error: {error}"
        if tool not in (names := [each.name for each in tools]):
            return printable(f"Error: {server} has no tool “{tool}”. It has: {', '.join(names)}.")
        try:
            async with asyncio.timeout(CALL_SECONDS):
                result = await (await connection.client()).call_tool(tool, dict(arguments))
        except Exception as error:
            cause = connection.cause(error)
            return f"Error: the call to {server} failed ({cause}). It may still have acted."
        text = connection.shown(_text(result), is_error=result.is_error)
        if (rest := len(text) - RESULT_CHARACTERS) > 0:
            text = f"{text[:RESULT_CHARACTERS]}\n[{rest:,} more characters are left out]"
        return f"Error: {text}" if result.is_error else text

    async def close(self) -> None:
        while self._current:
            self._current.popitem()[1].stop()
        if self._tasks:
            await asyncio.wait(self._tasks)

    async def _reach(self, name: str, may_retry: bool = True) -> tuple["_Connection", list["Tool"]]:
        """Listing the tools shows whether a server is alive, and is safe to repeat."""
        connection = self._connection(name)
        was_running = connection.is_started.is_set()
        client = await connection.client()
        try:
            async with asyncio.timeout(CALL_SECONDS):
                return connection, await _list(client)
        except Exception as error:
            cause, is_dead = connection.cause(error), not isinstance(error, TimeoutError)
        connection.stop()
        if may_retry and was_running and is_dead and name in self._current:
            return await self._reach(name, may_retry=False)
        raise TertuliaError(f"The MCP server “{name}” did not list its tools ({cause}). Check it.")

    def _connection(self, name: str) -> "_Connection":
        old = self._current.get(name)
        if old and not old.is_stopped and old.server == self._config.servers().get(name):
            return old
        if old:
            old.stop()
        new = self._current[name] = _Connection(name, self._config.server(name))
        self._tasks.add(task := asyncio.create_task(new.run()))
        task.add_done_callback(self._tasks.discard)
        return new


class _Connection:
    """One run of a server. The SDK must be entered and left in one task, which `run` is."""

    def __init__(self, name: str, server: Server) -> None:
        self.name, self.server = name, server
        self.is_started = asyncio.Event()
        self._scope = anyio.CancelScope(deadline=anyio.current_time() + START_SECONDS)
        self._client: Client | None = None
        self._failure = "it was stopped"
        self._refusal = ""

    @property
    def is_stopped(self) -> bool:
        return self._scope.cancel_called

    def stop(self) -> None:
        self._scope.cancel()

    async def client(self) -> "Client":
        await self.is_started.wait()
        if self._client is None:
            remedy = "Check its definition, and add it again with `tertulia tools add FILE`."
            raise TertuliaError(
                f"The MCP server “{self.name}” cannot start ({self._failure}). {remedy}"
            )
        return self._client

    async def run(self) -> None:
        try:
            with tempfile.TemporaryFile("a+", encoding="utf-8", errors="replace") as log:
                await self._hold(log)
                log.seek(max(0, os.fstat(log.fileno()).st_size - 100_000))
                if said := " ".join(self.shown(log.read(), is_error=True).split())[-400:]:
                    self._failure += f"; it said: {said}"
        finally:
            self.stop()
            self.is_started.set()

    async def _hold(self, log: TextIO) -> None:
        try:
            with self._scope:
                async with AsyncExitStack() as stack:
                    self._client = await self._connect(stack, log)
                    self._scope.deadline = math.inf
                    self.is_started.set()
                    await anyio.sleep_forever()
            if anyio.current_time() >= self._scope.deadline:
                self._failure = f"no answer in {START_SECONDS:g} seconds"
        except Exception as error:
            self._failure = self.cause(error)

    async def _connect(self, stack: AsyncExitStack, log: TextIO) -> "Client":
        from mcp import Client, StdioServerParameters, stdio_client
        from mcp.client.sse import sse_client
        from mcp.client.streamable_http import streamable_http_client

        server = self.server
        if server.command:
            # The SDK adds only a few variables of ours, such as PATH and HOME.
            program = StdioServerParameters(
                command=server.command, args=list(server.args), env=server.env, cwd=server.cwd
            )
            transport = stdio_client(program, log)
        elif server.type == "sse":
            transport = sse_client(server.url, httpx_client_factory=self._http)
        else:
            http = await stack.enter_async_context(self._http())
            transport = streamable_http_client(
                server.url, http_client=http, keep_open_on_network_error=True
            )
        return await stack.enter_async_context(Client(transport, cache=None))

    def _http(self, *_: object, **__: object) -> "httpx2.AsyncClient":
        import httpx2

        # The SDK's errors leave out the status.
        async def note(response: httpx2.Response) -> None:
            is_refused = response.status_code in (401, 403)
            self._refusal = f"it refused the login with {response.status_code}" * is_refused

        timeout = httpx2.Timeout(None, connect=10)
        return httpx2.AsyncClient(
            headers=self.server.headers, timeout=timeout, event_hooks={"response": [note]}
        )

    def cause(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, TimeoutError):
            return f"no answer in {CALL_SECONDS:g} seconds"
        text = self.shown(str(error) or type(error).__name__, is_error=True)
        return self._refusal or " ".join(text.split()).rstrip(".")[:400]

    def shown(self, text: str, *, is_error: bool = False) -> str:
        """An error loses every value of the definition that might be a key.

        A result loses only those whose name says so, as a folder's name must stay readable.
        """
        given = [*self.server.env.items(), *self.server.headers.items()]
        values = [value for name, value in given if is_error or _KEY_NAME.search(name)]
        values += [re.sub(r"(?i)^(bearer|basic|token) ", "", value) for value in values]
        if is_error:
            url = urlsplit(self.server.url)
            values += [self.server.url, url.password or "", url.query]
        text = printable(text)
        for value in sorted({each for each in values if len(each) > 3}, key=len, reverse=True):
            for spelling in (value, json.dumps(value)[1:-1]):
                text = text.replace(spelling, "[hidden]")
        return text


async def _list(client: "Client") -> list["Tool"]:
    tools: list[Tool] = []
    cursor = None
    for _ in range(_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if not (cursor := page.next_cursor):
            return tools
    raise TertuliaError(f"the list is over {_PAGES} pages long")


def _text(result: "CallToolResult") -> str:
    parts = [_part(block) for block in result.content]
    has_text = any(block.type == "text" for block in result.content)
    if result.structured_content is not None and not has_text:
        parts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return "\n".join(parts) or "[no content]"


def _part(block: "ContentBlock") -> str:
    if block.type == "text":
        return block.text
    if block.type == "resource_link":
        return f"[link to {block.name}: {block.uri}]"
    if block.type == "resource":
        return str(getattr(block.resource, "text", f"[file {block.resource.uri}, not shown]"))
    return f"[{block.type} of type {block.mime_type}, not shown]"
