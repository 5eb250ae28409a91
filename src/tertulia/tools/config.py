"""The person's search service, trusted hosts and MCP servers, in a file that only they can read."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock
from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from tertulia.errors import InputError, NotFound
from tertulia.files import read_bytes, write_private
from tertulia.tools.search import VARIABLES, SearchService, origin

_EXAMPLE = '{"mcpServers": {"NAME": {"command": "...", "args": []}}}'


@with_config(ConfigDict(coerce_numbers_to_str=True))
@dataclass(frozen=True)
class Server:
    """A program to start, or a `url`. As a string it is safe to show."""

    command: str = ""
    args: tuple[str, ...] = field(default=(), repr=False)
    env: dict[str, str] = field(default_factory=dict, repr=False)
    cwd: str = ""
    url: str = field(default="", repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    type: Literal["stdio", "http", "sse"] = "stdio"
    disabled: bool = False

    def __str__(self) -> str:
        return self.command or origin(self.url)


@dataclass
class _Saved:
    # "off" overrides the variables, and None leaves the choice to them.
    search: SearchService | Literal["off"] | None = None
    trusted: list[str] = field(default_factory=list)
    servers: dict[str, Server] = field(default_factory=dict)
    allowed: dict[str, list[str]] = field(default_factory=dict)


class ToolConfig:
    """The file is read on each use. With no home, the settings are kept in memory."""

    def __init__(self, home_path: Path | None) -> None:
        self.path = home_path / "tools.json" if home_path else None
        self._memory = b"{}"

    def search_service(self) -> SearchService | None:
        if saved := self._read().search:
            return None if saved == "off" else saved
        for name, variable in VARIABLES.items():
            if value := os.environ.get(variable, "").strip():
                return SearchService.of(name, value)
        return None

    @property
    def has_saved_search(self) -> bool:
        """Saving a service turns the web on for new rooms. A key in a variable does not."""
        return isinstance(self._read().search, SearchService)

    def set_search(self, service: SearchService | None) -> None:
        """None turns search off, whatever variables are set."""
        with self._changing() as saved:
            saved.search = service or "off"

    @property
    def trusted_hosts(self) -> list[str]:
        return self._read().trusted

    def trust(self, host: str) -> str:
        """Lets a host be read though it is private. Returns its name as it is kept."""
        name = _host(host)
        with self._changing() as saved:
            saved.trusted = sorted({*saved.trusted, name})
        return name

    def untrust(self, host: str) -> str:
        name = _host(host)
        with self._changing() as saved:
            if name not in saved.trusted:
                raise NotFound(f"{name} is not a trusted host. See `tertulia tools`.")
            saved.trusted.remove(name)
        return name

    def servers(self) -> dict[str, Server]:
        """All of them, with those that are `disabled`."""
        return self._read().servers

    def server(self, name: str) -> Server:
        """The server, if it may be used."""
        if (server := _known(self._read(), name)).disabled:
            remedy = 'Add it again without "disabled".'
            raise InputError(f"The MCP server “{name}” is disabled. {remedy}")
        return server

    def add_servers(self, json_text: str, source: str) -> list[str]:
        """Adds all or none, and starts nothing. A server that changes loses its allowed tools."""
        servers = _parse(json_text, source)
        with self._changing() as saved:
            for name, server in servers.items():
                if saved.servers.get(name) != server:
                    saved.allowed.pop(name, None)
                saved.servers[name] = server
        return list(servers)

    def remove_server(self, name: str) -> None:
        with self._changing() as saved:
            _known(saved, name)
            del saved.servers[name]
            saved.allowed.pop(name, None)

    def allowed(self, server: str) -> list[str]:
        """The server's tools that run without approval."""
        return self._read().allowed.get(server, [])

    def is_allowed(self, server: str, tool: str) -> bool:
        return tool in self.allowed(server)

    def allow(self, server: str, tool: str) -> None:
        with self._changing() as saved:
            _known(saved, server)
            saved.allowed[server] = sorted({*saved.allowed.get(server, ()), tool})

    def revoke(self, server: str, tool: str) -> None:
        with self._changing() as saved:
            if tool not in saved.allowed.get(server, ()):
                raise NotFound(f"“{tool}” is not allowed on “{server}”. See `tertulia tools`.")
            saved.allowed[server].remove(tool)

    def _read(self) -> _Saved:
        data = read_bytes(self.path) if self.path and self.path.exists() else self._memory
        try:
            return _adapter().validate_json(data)
        except ValidationError:
            # The error would quote the file.
            raise InputError(f"{self.path} is damaged. Delete it, and add tools again.") from None

    @contextmanager
    def _changing(self) -> Iterator[_Saved]:
        if self.path is None:
            yield (saved := self._read())
            self._memory = _adapter().dump_json(saved)
            return
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")):
            yield (saved := self._read())
            write_private(self.path, _adapter().dump_json(saved, indent=2))


@cache
def _adapter() -> TypeAdapter[_Saved]:
    return TypeAdapter(_Saved)


def _known(saved: _Saved, name: str) -> Server:
    if name not in saved.servers:
        known = f" There is: {', '.join(saved.servers)}." if saved.servers else ""
        remedy = "Add one with `tertulia tools add FILE`."
        raise NotFound(f"There is no MCP server “{name}”.{known} {remedy}")
    return saved.servers[name]


def _host(text: str) -> str:
    from tertulia.tools.fetching import host_name

    return host_name(text)


def _parse(json_text: str, source: str) -> dict[str, Server]:
    try:
        whole = json.loads(json_text)
    except (ValueError, RecursionError) as error:
        remedy = "Mend it, and take out any comments."
        raise InputError(f"{source} is not JSON ({error}). {remedy}") from None
    match whole:
        case (
            {"mcpServers": dict(found)}
            | {"servers": dict(found)}
            | {"mcp": {"servers": dict(found)}}
        ) if found:
            return {name: _server(name, entry, source) for name, entry in found.items()}
    raise InputError(f"{source} lists no MCP servers. It should look like {_EXAMPLE}.")


def _server(name: str, entry: Any, source: str) -> Server:
    where = f"In {source}, the server “{name[:64]}”"
    if not re.fullmatch(r"[\w@][\w@./ -]{0,63}", name):
        raise InputError(f"{where} needs a name of up to 64 letters, digits and dashes.")
    if not isinstance(entry, dict) or bool(entry.get("command")) == bool(entry.get("url")):
        raise InputError(f'{where} needs either a "command" or a "url".')
    given = {key: value for key, value in entry.items() if value is not None}
    remote = "sse" if given.get("type") == "sse" else "http"
    try:
        server = TypeAdapter(Server).validate_python(
            given | {"type": remote if given.get("url") else "stdio"}
        )
    except ValidationError as error:
        # Only the field is named, as the value may be a key.
        fault = error.errors()[0]
        raise InputError(f"{where} has a faulty “{fault['loc'][0]}”. {fault['msg']}.") from None
    texts = [server.command, server.cwd, server.url, *server.args, *server.env.values()]
    if "envFile" in given or any("${" in text for text in (*texts, *server.headers.values())):
        cause = 'uses ${...} or "envFile", which are not filled in'
        raise InputError(f"{where} {cause}. Write the values themselves.")
    if server.url and not origin(server.url):
        raise InputError(f'{where} needs a "url" that starts with http:// or https://.')
    if not all(re.fullmatch(r"[!-~]([ -~]*[!-~])?", each) for each in server.headers.values()):
        raise InputError(f"{where} has a header that is empty or malformed. Copy it again.")
    # Else `python server.py` would run whichever such file is in the folder of the day.
    folder = Path(os.path.expanduser(server.cwd)).absolute()  # noqa: PTH111
    return replace(server, cwd=str(folder)) if server.command else server
