"""Downloads a link, without letting it lead into this machine or its network."""

import asyncio
import re
import socket
from collections.abc import AsyncIterator, Collection
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.request import getproxies, proxy_bypass

import httpx2

from tertulia.errors import InputError
from tertulia.files import FILE_BYTES

SECONDS = 30.0
REDIRECTS = 8
_TIMEOUT = httpx2.Timeout(None, connect=8)
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Tertulia)",
    "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate",
}
_NAT64 = ip_network("64:ff9b::/96")
_UNICAST = ip_network("2000::/3")
# Special ranges that some versions of Python call global.
_SPECIAL = [ip_network(each) for each in ("192.0.0.0/24", "192.88.99.0/24", "3fff::/20")]
_REMEDY = "Check the link, or save the page and attach it."


@dataclass(frozen=True)
class Fetched:
    data: bytes = field(repr=False)
    # The whole Content-Type, such as "text/html; charset=utf-8". Empty if none was sent.
    media_type: str
    # Where the redirects ended.
    url: str


async def resolve(host: str) -> list[str]:
    """The addresses of a name, or of an address in any spelling. Raises `OSError` if none."""
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(each[4][0]) for each in found]


async def fetch(
    url: str, *, may_be_private: bool = False, trusted: Collection[str] = ()
) -> Fetched:
    """Only a `trusted` host may be private, or with `may_be_private` the link's own host."""
    link = _parsed(url.strip())
    try:
        async with asyncio.timeout(SECONDS):
            return await _follow(link, may_be_private, {host_name(each) for each in trusted})
    except TimeoutError:
        cause = f"it took over {SECONDS:g} seconds"
    except httpx2.HTTPError as error:
        cause = str(error).rstrip(".") or type(error).__name__
    raise _failure(link, cause)


def host_name(text: str) -> str:
    """The one spelling of a host, given alone or in a link."""
    bare = f"[{text}]" if text.count(":") > 1 and "[" not in text else text
    try:
        return _host(_parsed(text if "://" in text else f"http://{bare}"))
    except InputError:
        raise InputError("That is not one host. Give a name such as wiki.local.") from None


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        inner = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if inner is None and ip not in _UNICAST:
            return False
        ip = inner or ip
    return ip.is_global and not ip.is_multicast and not any(ip in each for each in _SPECIAL)


async def read_body(response: httpx2.Response, limit: int) -> bytes:
    """Reads and decompresses up to a limit. Raises `httpx2.HTTPError`."""
    # httpx2 would pass on an encoding that it does not know as if it were the content.
    encoding = response.headers.get("content-encoding", "").lower()
    if encoding not in ("", "identity", "gzip", "deflate"):
        raise httpx2.DecodingError("it is compressed in a way that cannot be read")
    body, length = bytearray(), response.headers.get("content-length", "")
    too_large = httpx2.HTTPError(f"it is over the limit of {limit // 10**6} MB")
    if length.isdecimal() and int(length) > limit:
        raise too_large
    async for piece in response.aiter_bytes():
        body += piece
        if len(body) > limit:
            raise too_large
    return bytes(body)


async def _follow(link: httpx2.URL, may_be_private: bool, trusted: set[str]) -> Fetched:
    url = link
    # A name is resolved once, so it cannot be public at first and private after a redirect.
    addresses: dict[str, list[str]] = {}
    for _ in range(REDIRECTS + 1):
        host = _host(url)
        # The permission ends for good once a redirect leaves the link's host.
        may_be_private = may_be_private and host == _host(link)
        if host not in addresses:
            addresses[host] = await _addresses(url)
        if not (may_be_private or host in trusted or all(map(is_public, addresses[host]))):
            remedy = "If the host is yours, allow it with `tertulia tools trust HOST`."
            raise _failure(link, f"{host} is not a public address", remedy)
        async with _get(url, addresses[host]) as response:
            if response.is_success:
                data = await read_body(response, FILE_BYTES)
                return Fetched(data, response.headers.get("content-type", ""), str(url))
            if not response.has_redirect_location:
                status = response.status_code
                phrase = httpx2.codes.get_reason_phrase(status)
                raise _failure(link, f"the server answered {status} {phrase}".strip())
            try:
                url = _parsed(response.headers["location"], url)
            except InputError:
                raise _failure(link, "it redirects to something that is not a web page") from None
    raise _failure(link, f"it redirects more than {REDIRECTS} times")


async def _addresses(url: httpx2.URL) -> list[str]:
    try:
        found = await resolve(url.raw_host.decode())
    except (OSError, ValueError):
        found = []
    if not found:
        raise httpx2.ConnectError(f"the host {_host(url)} was not found")
    # IPv4 first, as many networks resolve IPv6 addresses that they cannot reach.
    return sorted(dict.fromkeys(found), key=lambda address: ":" in address)


@asynccontextmanager
async def _get(url: httpx2.URL, addresses: list[str]) -> AsyncIterator[httpx2.Response]:
    """Asks the first address that connects. A bare transport keeps no cookies and no logins."""
    for address in addresses:
        request = httpx2.Request(
            "GET",
            url.copy_with(host=address),
            headers={"Host": url.netloc.decode(), **_HEADERS},
            extensions={"sni_hostname": _host(url), "timeout": _TIMEOUT.as_dict()},
        )
        async with _transport(url, address) as transport:
            try:
                response = await transport.handle_async_request(request)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                if address == addresses[-1]:
                    raise
                continue
            async with aclosing(response):
                yield response
            return


def _transport(url: httpx2.URL, address: str) -> httpx2.AsyncHTTPTransport:
    """A proxy is only ever asked for a tunnel to the checked address.

    For plain http it would need the name, and would resolve it again, so that goes direct.
    """
    proxies = getproxies()
    proxy = proxies.get("https") or proxies.get("all")
    try:
        if proxy and url.scheme == "https" and is_public(address) and not proxy_bypass(_host(url)):
            return httpx2.AsyncHTTPTransport(proxy=proxy if "://" in proxy else f"http://{proxy}")
        return httpx2.AsyncHTTPTransport()
    except (ValueError, ImportError, OSError, httpx2.InvalidURL):
        # The error could quote the proxy's password.
        raise httpx2.ProxyError("HTTPS_PROXY, ALL_PROXY or SSL_CERT_FILE is unusable") from None


def _parsed(text: str, base: httpx2.URL | None = None) -> httpx2.URL:
    """A web address, without any name and password in it."""
    try:
        url = base.join(text) if base else httpx2.URL(text)
        is_host = re.fullmatch(r"[\w.:-]+", _host(url))
        if url.scheme in ("http", "https") and is_host and 0 <= (url.port or 0) < 2**16:
            return url.copy_with(userinfo=b"")
    except (httpx2.InvalidURL, ValueError):
        pass
    raise InputError("That is not a web address. Give one such as https://example.com/page.")


def _host(url: httpx2.URL) -> str:
    return url.raw_host.decode().lower().removesuffix(".")


def _failure(link: httpx2.URL, cause: str, remedy: str = _REMEDY) -> InputError:
    return InputError(f"Cannot read {str(link)[:200]}: {cause}. {remedy}")
