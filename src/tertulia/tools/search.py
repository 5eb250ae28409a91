"""Searches the web through SearXNG, Brave or Tavily."""

import asyncio
import html
import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from tertulia.errors import InputError, TertuliaError
from tertulia.text.printable import printable

ServiceName = Literal["searxng", "brave", "tavily"]
VARIABLES: dict[ServiceName, str] = {
    "searxng": "SEARXNG_URL",
    "brave": "BRAVE_API_KEY",
    "tavily": "TAVILY_API_KEY",
}
ENDPOINTS = {
    "brave": "https://api.search.brave.com/res/v1/web/search",
    "tavily": "https://api.tavily.com/search",
}
RESULTS = 8
SECONDS = 20.0
# Brave's limits, which are the lowest.
_QUERY_CHARACTERS, _QUERY_WORDS = 400, 50
_ANSWER_BYTES = 5_000_000
# SearXNG takes a word that starts with these as an order, such as to redirect to another site.
_ORDER = re.compile(r"(?<!\S)[!:<]+")


@dataclass(frozen=True)
class SearchService:
    """SearXNG has a `url`, and the others a `key`. As a string it is safe to show."""

    name: ServiceName
    url: str = field(default="", repr=False)
    key: str = field(default="", repr=False)

    @classmethod
    def of(cls, name: ServiceName, value: str) -> "SearchService":
        """From what the service's variable would hold."""
        return cls(name, url=value.strip()) if name == "searxng" else cls(name, key=value.strip())

    def __str__(self) -> str:
        if self.name == "searxng":
            return f"SearXNG at {origin(self.url) or 'a faulty address'}"
        return self.name.title()


@dataclass(frozen=True)
class Result:
    title: str
    url: str
    snippet: str


async def search(service: SearchService, query: str) -> list[Result]:
    words = printable(query).split()
    if not 0 < len(words) <= _QUERY_WORDS or len(query := " ".join(words)) > _QUERY_CHARACTERS:
        limit = f"{_QUERY_WORDS} words and {_QUERY_CHARACTERS} characters"
        raise InputError(f"A search needs a query of at most {limit}. Give a few keywords.")
    status, body = await _send(service, _request(service, query))
    if status != 200:
        raise _refusal(service, status, body)
    try:
        return _results(service, json.loads(body))
    except (ValueError, LookupError, TypeError, AttributeError):
        remedy = "Check its address." if service.url else "Try again later."
        raise TertuliaError(f"{service} did not answer with search results. {remedy}") from None


def origin(url: str) -> str:
    """A web address without the login, path and query that may hold a key. Empty if it is none."""
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return ""
    host = parts.netloc.rpartition("@")[2]
    return f"{parts.scheme}://{host}" if is_web and url.isprintable() else ""


def _request(service: SearchService, query: str) -> dict[str, Any]:
    if service.name == "searxng":
        if not origin(service.url):
            raise InputError("SearXNG needs an address, such as http://localhost:8080.")
        base = re.split("[?#]", service.url)[0].rstrip("/").removesuffix("/search")
        query = _ORDER.sub(lambda found: " ".join(found[0]) + " ", query)
        return {"method": "GET", "url": f"{base}/search", "params": {"q": query, "format": "json"}}
    if not re.fullmatch(r"[!-~]+", service.key):
        raise InputError(f"The key for {service} is empty or malformed. Copy it again.")
    if service.name == "brave":
        return {
            "method": "GET",
            "url": ENDPOINTS["brave"],
            "headers": {"X-Subscription-Token": service.key},
            "params": {"q": query, "count": RESULTS, "text_decorations": "false"},
        }
    return {
        "method": "POST",
        "url": ENDPOINTS["tavily"],
        "headers": {"Authorization": f"Bearer {service.key}"},
        "json": {"query": query, "max_results": RESULTS},
    }


async def _send(service: SearchService, request: dict[str, Any]) -> tuple[int, bytes]:
    """No redirect is followed, as it could carry the key to another host."""
    import httpx2

    from tertulia.tools.fetching import read_body

    headers = {"Accept": "application/json", "Accept-Encoding": "gzip"}
    try:
        async with (
            asyncio.timeout(SECONDS),
            httpx2.AsyncClient(headers=headers, timeout=None) as client,
            client.stream(**request) as response,
        ):
            return response.status_code, await read_body(response, _ANSWER_BYTES)
    except TimeoutError:
        cause = f"no answer in {SECONDS:g} seconds"
    except (httpx2.ProtocolError, httpx2.InvalidURL, ValueError, ImportError, OSError) as error:
        # Their text can quote a header, or a proxy's password.
        cause = type(error).__name__
    except httpx2.HTTPError as error:
        cause = str(error).rstrip(".") or type(error).__name__
    raise TertuliaError(f"Cannot search {service} ({cause}). Check the network and the service.")


def _refusal(service: SearchService, status: int, body: bytes) -> TertuliaError:
    """The body is never quoted, as it may repeat the key."""
    if service.name == "searxng":
        if status == 403:
            remedy = "Add json to search.formats in its settings.yml, and restart it."
            return InputError(f"{service} has its JSON format turned off. {remedy}")
        if status == 429:
            remedy = "Wait, or if it is yours set server.limiter to false in its settings.yml."
            return TertuliaError(f"{service} is limiting searches. {remedy}")
        if status < 500:
            remedy = "Check its address, with the name and password if it has a login."
            return InputError(f"{service} answered with status {status}. {remedy}")
    elif status in (401, 403) or b"SUBSCRIPTION_TOKEN_INVALID" in body:
        remedy = f"Give another with `tertulia tools search {service.name}`."
        return InputError(f"{service} refused the key. {remedy}")
    elif status in (402, 429, 432, 433):
        remedy = "Wait, or check your plan there."
        return TertuliaError(f"The rate limit or the quota at {service} is used up. {remedy}")
    return TertuliaError(f"{service} answered with status {status}. Try again later.")


def _results(service: SearchService, answer: Any) -> list[Result]:
    if service.name == "brave" and answer["type"] == "search":
        # With no results, there is no `web` at all.
        rows = (answer.get("web") or {"results": []})["results"]
    else:
        rows = answer["results"]
    found: dict[str, Result] = {}
    for row in rows:
        if origin(url := row.get("url") or ""):
            title, snippet = row.get("title") or url, row.get("content") or row.get("description")
            if service.name == "brave":
                title, snippet = html.unescape(title), html.unescape(snippet or "")
            found.setdefault(url, Result(_line(title, 200), url, _line(snippet or "", 1000)))
    if not found and (failed := answer.get("unresponsive_engines")):
        causes = _line(", ".join(": ".join(each) for each in failed), 300)
        raise TertuliaError(f"{service} found nothing, and engines failed ({causes}). Try later.")
    return list(found.values())[:RESULTS]


def _line(text: str, length: int) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= length else line[: length - 1] + "…"
