"""How a request proves who sent it: a bearer token, or a cookie that a token was traded for."""

import hashlib
import os
import re
import secrets
from pathlib import Path
from time import monotonic

from starlette.requests import Request
from starlette.responses import Response

from tertulia.errors import InputError
from tertulia.files import read_text, write_private

_COOKIE_SECONDS = 365 * 24 * 3600
_TICKET_SECONDS = 120
_MOST_GUEST_TOKENS = 100
_TOKEN_VARIABLE = "TERTULIA_TOKEN"


class Credentials:
    def __init__(self, token: str, home: Path | None) -> None:
        """With no `home`, it is one of several servers that share the token."""
        self._token = token
        # A browser sends a host's cookies to every port, so each home has its own names.
        self._cookie = f"tertulia-{_digest(str(home.resolve()) if home else f'name {token}')[:8]}"
        self._ticket, self._ticket_ends = "", 0.0

    def new_ticket(self) -> str:
        """Makes a token that signs in only once, as other users can read a command line."""
        self._ticket, self._ticket_ends = secrets.token_urlsafe(24), monotonic() + _TICKET_SECONDS
        return self._ticket

    def redeem(self, token: str) -> bool:
        if monotonic() < self._ticket_ends and _same(token, self._ticket):
            self._ticket_ends = 0.0
            return True
        return _same(token.strip(), self._token)

    def is_owner(self, request: Request) -> bool:
        cookie = request.cookies.get(self._cookie, "")
        return _same(_bearer(request), self._token) or _same(cookie, _digest(self._token))

    def guest_tokens(self, request: Request) -> list[str]:
        prefix = f"{self._cookie}-"
        cookies = [value for name, value in request.cookies.items() if name.startswith(prefix)]
        return [*filter(None, [_bearer(request)]), *cookies[-_MOST_GUEST_TOKENS:]]

    def remember_owner(self, request: Request, response: Response) -> None:
        _set_cookie(request, response, self._cookie, _digest(self._token))

    def remember_guest(self, request: Request, response: Response, room: str, token: str) -> None:
        _set_cookie(request, response, f"{self._cookie}-{room}", token)


def _bearer(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _same(given: str, expected: str) -> bool:
    return secrets.compare_digest(_digest(given), _digest(expected))


def _set_cookie(request: Request, response: Response, name: str, value: str) -> None:
    is_https = request.url.scheme == "https"
    response.set_cookie(
        name, value, _COOKIE_SECONDS, secure=is_https, httponly=True, samesite="lax"
    )


def owner_token(home: Path) -> str:
    """Reads or makes the owner's token. The home keeps it, so a restart signs no browser out."""
    path = home / "token"
    if not (token := os.environ.get(_TOKEN_VARIABLE)) and not path.exists():
        write_private(path, f"{secrets.token_urlsafe(24)}\n")
    source = _TOKEN_VARIABLE if token else path
    if not re.fullmatch(r"[!-~]+", token := (token or read_text(path)).strip()):
        raise InputError(f"{source} must hold a token: ASCII with no spaces. Change or remove it.")
    return token
