"""The commands that run a server: the web app, and MCP."""

import os
import socket
import sys
import threading
from ipaddress import ip_address
from urllib.parse import quote

from tertulia.errors import InputError
from tertulia.interfaces.cli.flags import Repeated, open_home

_PORT = 8378


async def serve(
    *,
    host: str = "127.0.0.1",
    port: int = _PORT,
    no_browser: bool = False,
    allow_host: Repeated = (),
) -> None:
    """Run the web app and its API, and open the browser.

    Parameters
    ----------
    host
        The address to listen on. 0.0.0.0 lets other machines in; they still need a link.
    port
        0 takes any that is free.
    no_browser
        Only print the link.
    allow_host
        A name that people reach this server by, such as a proxy's. May be repeated.
    """
    from tertulia.engine.live.live_home import LiveHome
    from tertulia.interfaces.web.access import Site
    from tertulia.interfaces.web.credentials import Credentials, owner_token
    from tertulia.interfaces.web.guard import host_name, is_address
    from tertulia.interfaces.web.server import Server, listen

    names = {host_name(name if "//" in name else f"//{name}") for name in allow_host}
    if any(not name or "*" in name for name in names):
        raise InputError("--allow-host takes one whole name, such as rooms.example.org.")
    if not is_address(host):
        names.add(host.lower())
    with listen(host, port) as listener:
        async with open_home() as home, LiveHome(home) as live_home:
            token = owner_token(home.path)
            credentials = Credentials(token, None if home.store.database.is_shared else home.path)
            server = Server(Site(live_home, credentials), names)
            link = _announce(listener, token)
            if not no_browser and _has_display():
                _open_browser(link + credentials.new_ticket())
            await server.serve([listener])


def _announce(listener: socket.socket, token: str) -> str:
    """Prints the server's addresses, and returns the link without its token."""
    host, port, *_ = listener.getsockname()
    address, hosts = ip_address(host), [host]
    if address.is_unspecified:
        hosts = ["127.0.0.1" if address.version == 4 else "::1", *_own_addresses(listener.family)]
    link, *others = (f"http://{f'[{h}]' if ':' in h else h}:{port}/?token=" for h in hosts)
    print(f"Tertulia is at {link}{quote(token, safe='')}")
    for other in others:
        print(f"To make invites for your network, open {other}{quote(token, safe='')}")
    if not address.is_loopback:
        print("Other machines can reach it, unencrypted. On the internet, put HTTPS in front.")
    print("The token is yours alone: share a room by its invite. Ctrl-C stops.", flush=True)
    return link


def _own_addresses(family: socket.AddressFamily) -> list[str]:
    import psutil

    interfaces = psutil.net_if_addrs().values()
    found = [ip_address(a.address) for each in interfaces for a in each if a.family == family]
    return [str(each) for each in found if not each.is_loopback and not each.is_link_local]


def _has_display() -> bool:
    """Whether there is a display. Without one, a text browser would take over the terminal."""
    variables = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, variables))


def _open_browser(url: str) -> None:
    import webbrowser

    # Some browsers do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


async def mcp() -> None:
    """Serve the panel, meetings, councils and reviews to a coding agent, by MCP on stdio."""
    from tertulia.interfaces.mcp.server import create_server

    await create_server().run_stdio_async()
