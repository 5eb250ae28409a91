"""What every request must pass before a route sees it, and what every response carries."""

import re
from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tertulia.interfaces.web.errors import refusal
from tertulia.material.documents.limits import FILE_BYTES

WRITE_HEADER = "X-Tertulia"

# The most requests under way at once, event streams included.
MOST_REQUESTS = 4000
_BODY_BYTES = 4_000_000
_UPLOADS = (["rooms", "files"], ["reviews"], ["imports"], ["cards"])
# These carry files in JSON, which is read before a route knows who sent it.
_LARGE_JSON = re.compile(r"/v1/chat/completions|/api/rooms/[^/]+/folders(?:/selection)?")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, allowed_hosts: Collection[str]) -> None:
        self._app, self._allowed = app, allowed_hosts
        self._open = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                is_static = scope["path"].startswith("/static/")
                headers["Cache-Control"] = "no-cache" if is_static else "no-store"
            await send(message)

        if objection := self._objection(scope["method"], Headers(scope=scope)):
            await refusal(Request(scope), 403, objection)(scope, receive, send_guarded)
        elif "\0" in scope["path"]:
            await refusal(Request(scope), 400, "This address is garbled.")(
                scope, receive, send_guarded
            )
        elif self._open >= MOST_REQUESTS:
            busy = refusal(Request(scope), 503, "This server is full. Try again in a minute.")
            busy.headers["Retry-After"] = "30"
            await busy(scope, receive, send_guarded)
        else:
            self._open += 1
            try:
                await self._app(scope, _limited(scope, receive), send_guarded)
            finally:
                self._open -= 1

    def _objection(self, method: str, headers: Headers) -> str | None:
        host = headers.get("host", "")
        name = host_name(f"//{host}")
        # Another site can point its own name at this machine, but cannot own an address.
        if name != "localhost" and name not in self._allowed and not is_address(name):
            return (
                f"This server does not answer to the name “{name}”. "
                f"If it should, start it with --allow-host {name}."
            )
        origin = headers.get("origin")
        is_own = origin is None or origin.partition("://")[2] == host
        if not is_own and host_name(origin or "") not in self._allowed:
            return (
                f"A page at {origin} may not use this server. If that is its own address behind "
                "a proxy, pass the Host header on, or name it with --allow-host."
            )
        # A page of another site cannot add a header without asking, and is never told yes.
        has_header = WRITE_HEADER in headers or headers.get("authorization", "").startswith(
            "Bearer"
        )
        if method not in ("GET", "HEAD") and "cookie" in headers and not has_header:
            return f"A change made with a cookie needs the header {WRITE_HEADER}: 1."
        return None


def host_name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _limited(scope: Scope, receive: Receive) -> Receive:
    # Only an upload is sent as anything but JSON, and it is read only once its sender is known.
    is_large = scope["path"].split("/")[2::2] in _UPLOADS
    if holds_files := _LARGE_JSON.fullmatch(scope["path"]):
        is_large = scope["app"].state.site.credentials.is_owner(Request(scope))
    limit = FILE_BYTES if is_large else _BODY_BYTES
    declared = Headers(scope=scope).get("content-length", "")
    received = 0

    async def receive_limited() -> Message:
        nonlocal received
        if not declared.isdecimal() or int(declared) <= limit:
            message = await receive()
            if (received := received + len(message.get("body", b""))) <= limit:
                return message
        if holds_files and not is_large:
            raise HTTPException(
                401, "That is not the owner's token.", {"WWW-Authenticate": "Bearer"}
            )
        raise HTTPException(413, f"That is over the limit of {limit // 10**6} MB. Send less.")

    return receive_limited
