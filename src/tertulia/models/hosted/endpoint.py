"""Where a model's calls go and with which credentials, from the environment or a saved key."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from tertulia.errors import InputError
from tertulia.models.base import Fault, ModelError
from tertulia.models.config import Server
from tertulia.models.deadlines import CALL_SECONDS, CALL_VARIABLE, seconds_in
from tertulia.models.hosted.providers import PROVIDERS, Provider
from tertulia.models.keys import SavedKey

_OPENAI_ACCOUNT = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}


@dataclass(frozen=True)
class Endpoint:
    spec: str
    # The key in PROVIDERS; None for a server that the user defined.
    vendor: str | None
    provider: Provider
    # Holds no credentials, so it may be shown.
    url: str
    url_variable: str | None
    key_variable: str | None
    has_saved_key: bool
    # Seconds for a whole call.
    deadline: float
    headers: dict[str, str] = field(repr=False)
    query: dict[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    @property
    def official(self) -> bool:
        return self.vendor is not None and self.url == self.provider.url

    @property
    def is_openrouter(self) -> bool:
        return self.vendor == "openrouter" or self.url == PROVIDERS["openrouter"].url


def find_provider(name: str, server: Server | None) -> Provider:
    if server:
        keys = (server.key_variable,) if server.key_variable else ()
        return Provider(name, server.url, key_variables=keys, open_models=True)
    if name not in PROVIDERS:
        raise InputError(f"There is no provider '{name}'. Choose from {', '.join(PROVIDERS)}.")
    return PROVIDERS[name]


def address(provider: Provider) -> str:
    """The provider's URL as the user gave it, with any credentials."""
    return first_set(provider.url_variables)[1] or provider.url


def locate(
    spec: str, vendor: str | None, provider: Provider, saved: SavedKey | None = None
) -> Endpoint:
    url_variable, _ = first_set(provider.url_variables)
    try:
        parts = _split(address(provider), ollama=vendor == "ollama")
    except ValueError:
        raise ModelError(
            Fault.SETUP,
            f"{spec}: {url_variable or 'the address of its server'} is not a usable URL. "
            "Write it like http://localhost:8000/v1.",
        ) from None
    url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
    key_variable, key = first_set(provider.key_variables)
    if not key and saved and saved.url == address(provider):
        key = saved.key
    key_optional = not provider.key_variables or (vendor == "openai" and url != provider.url)
    if not key and not key_optional:
        raise ModelError(
            Fault.BAD_KEY,
            f"{spec} needs an API key. Set {' or '.join(provider.key_variables)}, "
            "enter one in the web app's settings, or choose another model with --model.",
        )
    if not re.fullmatch(r"[!-~]*", key):
        raise ModelError(
            Fault.BAD_KEY,
            f"{spec}: {key_variable} holds a space, a line break or another character that no "
            "key has. Set it again to the key alone.",
        )

    headers = _key_headers(vendor, provider, key) if key else {}
    query = dict(parse_qsl(parts.query))
    secrets = [key, *query.values()]
    if parts.username or parts.password:
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        login = b64encode(f"{user}:{password}".encode()).decode()
        headers["authorization"] = f"Basic {login}"
        secrets += [password or user, login]
    return Endpoint(
        spec=spec,
        vendor=vendor,
        provider=provider,
        url=url,
        url_variable=url_variable,
        key_variable=key_variable,
        has_saved_key=bool(key) and not key_variable,
        deadline=_deadline(spec),
        headers=headers,
        query=query,
        secrets=tuple(filter(None, secrets)),
    )


def first_set(variables: tuple[str, ...]) -> tuple[str | None, str]:
    for variable in variables:
        if value := os.environ.get(variable, "").strip():
            return variable, value
    return None, ""


def _split(url: str, *, ollama: bool) -> SplitResult:
    # OLLAMA_HOST is often the address that the server listens on: "0.0.0.0", ":8080", "box".
    if ollama and "://" not in url:
        bare = urlsplit(f"//{url}")
        host = "127.0.0.1" if bare.hostname in (None, "0.0.0.0", "::") else bare.hostname or ""
        host = f"[{host}]" if ":" in host else host
        url = f"http://{host}:{bare.port or 11434}{bare.path}"
    parts = urlsplit(url)
    # Reading the port checks it.
    addressed = parts.hostname and parts.port != 0
    if parts.scheme not in ("http", "https") or not addressed or not url.isprintable():
        raise ValueError
    # People copy the address of the call itself.
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return parts._replace(path=path.removesuffix("/v1") + "/v1" if ollama else path)


def _key_headers(vendor: str | None, provider: Provider, key: str) -> dict[str, str]:
    if provider.protocol == "messages":
        return {"x-api-key": key}
    headers = {"authorization": f"Bearer {key}"}
    if vendor == "openai":
        for header, variable in _OPENAI_ACCOUNT.items():
            if value := os.environ.get(variable, "").strip():
                headers[header] = value
    return headers


def _deadline(spec: str) -> float:
    try:
        return seconds_in(CALL_VARIABLE, CALL_SECONDS)
    except InputError as error:
        raise ModelError(Fault.SETUP, f"{spec}: {error}") from None
