"""The commands that set up web search, trusted hosts and MCP servers."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, Parameter

from tertulia.errors import InputError, NotFound
from tertulia.files import read_text
from tertulia.interfaces.cli.flags import Json, open_home
from tertulia.interfaces.cli.streams import print_json, read_all
from tertulia.text.printable import printable

if TYPE_CHECKING:
    from tertulia.tools.config import ToolConfig
    from tertulia.tools.servers import ServerTool

app = App(name="tools", help="Set up web search and your MCP servers.")


@app.default
@app.command(name="list")
async def list_tools(*, json: Json = False) -> None:
    """Show the search service, the trusted hosts and the MCP servers. It starts nothing."""
    config = await _config()
    service, hosts, servers = config.search_service(), config.trusted_hosts, config.servers()
    if json:
        listed = {
            name: {"runs": str(each), "disabled": each.disabled, "allowed": config.allowed(name)}
            for name, each in servers.items()
        }
        chosen, file = service.name if service else None, str(config.path)
        print_json({"search": chosen, "trusted_hosts": hosts, "servers": listed, "file": file})
        return
    if service:
        where = "new rooms, and those" if config.has_saved_search else "rooms"
        print(f"Search: {service}, in {where} with --web.")
    else:
        print("Search: off. Choose a service with `tertulia tools search`.")
    print(f"Trusted private hosts: {', '.join(hosts) or 'none'}.")
    if not servers:
        print("MCP servers: none. Add some with `tertulia tools add FILE`.")
        return
    print("MCP servers, in rooms with --mcp NAME:")
    for name, server in servers.items():
        allowed = ", ".join(config.allowed(name))
        status = f"runs without asking: {allowed}" if allowed else "asks before each call"
        print(printable(f"  {name:<23} {server} ({'disabled' if server.disabled else status})"))


@app.command
async def search(
    service: Literal["searxng", "brave", "tavily", "off"], url: str | None = None, /
) -> None:
    """Choose the search service, after one trial search.

    Parameters
    ----------
    service
        A key comes from BRAVE_API_KEY or TAVILY_API_KEY, or you are asked for it.
    url
        SearXNG's address, such as http://localhost:8080.
    """
    from tertulia.tools import search as searching

    if url and service != "searxng":
        raise InputError("Only searxng takes an address, and a key is never an argument.")
    config = await _config()
    if service == "off":
        config.set_search(None)
        print("Search is off.")
        return
    variable = searching.VARIABLES[service]
    given = url or os.environ.get(variable, "")
    chosen = searching.SearchService.of(
        service, given if given or service == "searxng" else _ask_key(variable)
    )
    found = await searching.search(chosen, "weather")
    config.set_search(chosen)
    outcome = "answers" if found else "answers, but found nothing for “weather”"
    print(f"{chosen} {outcome}. New rooms will search there, unless given --no-web.")


@app.command
async def add(file: Annotated[str, Parameter(allow_leading_hyphen=True)], /) -> None:
    """Add the servers in a file of mcpServers JSON, or in stdin for -. It starts nothing."""
    text = read_all() if file == "-" else read_text(Path(file))
    names = (await _config()).add_servers(text, "Standard input" if file == "-" else file)
    print(f"Added {', '.join(names)}.")
    print("Try one with `tertulia tools check NAME`, and give it to a room with --mcp NAME.")


@app.command
async def remove(name: str, /) -> None:
    """Remove an MCP server."""
    (await _config()).remove_server(name)
    print(f"Removed {name}.")


@app.command
async def check(name: str, /, *, json: Json = False) -> None:
    """Start an MCP server, and list its tools."""
    tools, allowed = await _tools_of(name), (await _config()).allowed(name)
    if json:
        listed = [
            {"name": each.name, "description": each.description, "allowed": each.name in allowed}
            for each in tools
        ]
        print_json({"server": name, "tools": listed})
        return
    print(f"{name} answers. Its tools:" if tools else f"{name} answers, but has no tools.")
    for tool in tools:
        summary = tool.description.strip().partition("\n")[0][:100]
        mark = " (runs without asking)" * (tool.name in allowed)
        print(printable(f"  {tool.name:<23} {summary}{mark}"))


@app.command
async def allow(server: str, tool: str, /) -> None:
    """Let a tool run without your approval. The server is started, to check the name."""
    if tool not in (names := [each.name for each in await _tools_of(server)]):
        raise NotFound(f"{server} has no tool “{tool}”. Choose from: {', '.join(names)}.")
    (await _config()).allow(server, tool)
    print(f"{tool} of {server} will run without asking.")


@app.command
async def revoke(server: str, tool: str, /) -> None:
    """Have a tool wait for your approval again."""
    (await _config()).revoke(server, tool)
    print(f"{tool} of {server} will wait for your approval.")


@app.command
async def trust(host: str, /) -> None:
    """Let personas and guests have pages read from a private host, on any of its ports."""
    name = (await _config()).trust(host)
    print(f"Personas and guests may now have pages read from {name}, on any port.")


@app.command
async def untrust(host: str, /) -> None:
    """Undo `tools trust`."""
    print(f"{(await _config()).untrust(host)} is no longer trusted.")


async def _config() -> "ToolConfig":
    async with open_home() as home:
        return home.tool_config


async def _tools_of(name: str) -> list["ServerTool"]:
    async with open_home() as home:
        return await home.servers.tools(name)


def _ask_key(variable: str) -> str:
    from getpass import getpass

    if not sys.stdin.isatty():
        raise InputError(f"There is no key. Set {variable}, or run this in a terminal.")
    return getpass("API key (not shown): ")
