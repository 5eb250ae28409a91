"""Listens, serves, and stops without losing a turn."""

import errno
import os
import signal
import socket
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

import uvicorn

from tertulia.errors import InputError, TertuliaError
from tertulia.interfaces.web.access import Site
from tertulia.interfaces.web.app import create_app
from tertulia.interfaces.web.guard import MOST_REQUESTS

_GRACE_SECONDS = 3
_SWITCH_SECONDS = 0.0005


def _allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 4 * MOST_REQUESTS
        with suppress(ValueError, OSError):
            most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))


def listen(host: str, port: int) -> socket.socket:
    _allow_many_connections()
    if not 0 <= port <= 65535:
        raise InputError("A port is a number from 1 to 65535, or 0 for any that is free.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        address = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)[0][4]
    except (OSError, UnicodeError):
        raise InputError(
            f"“{host}” is not an address. Give --host one of this machine's."
        ) from None
    try:
        listener = socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise TertuliaError(
                f"Port {port} is in use, perhaps by another Tertulia. Choose another with --port."
            ) from None
        raise InputError(
            f"Cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another --host or --port."
        ) from None
    # Connections inherit it. Without it a small write can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server(uvicorn.Server):
    def __init__(self, site: Site, allowed_hosts: Collection[str] = ()) -> None:
        self._live_home = site.live_home
        self.app = create_app(site, allowed_hosts)
        config = uvicorn.Config(
            self.app,
            lifespan="off",
            ws="none",
            log_level="warning",
            # An address can hold a token or an invite.
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        # The store's thread waits this long for a busy loop after every statement.
        sys.setswitchinterval(_SWITCH_SECONDS)
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for listener in self.servers:
            listener.close()
        # This ends the event streams, which would otherwise be waited for.
        await self._live_home.close()
        await super().shutdown(sockets)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Handles signals here, as Uvicorn would raise them again before the home is closed."""
        is_main = threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
        before = {number: signal.signal(number, self.handle_exit) for number in numbers}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
