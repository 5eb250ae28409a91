"""The HTTP client under the SDKs: it decides which headers leave, and sees raw failures first."""

import json
from contextlib import aclosing, suppress
from typing import Any

import httpx2

from tertulia.models.base import ModelError
from tertulia.models.hosted import diagnosis
from tertulia.models.hosted.endpoint import Endpoint
from tertulia.models.hosted.rejection import Rejection

# The model's deadline bounds everything but connecting.
TIMEOUT = httpx2.Timeout(None, connect=10)
_BODY_LIMIT, _LIST_LIMIT = 2_000_000, 20_000_000
# The SDKs add headers from the environment, whichever server they are pointed at.
_HARMLESS_HEADERS = {
    "accept",
    "accept-encoding",
    "anthropic-beta",
    "anthropic-version",
    "connection",
    "content-length",
    "content-type",
    "host",
    "user-agent",
}


class Transport(httpx2.AsyncClient):
    def __init__(self, endpoint: Endpoint) -> None:
        try:
            # `CallLimiter` limits the connections.
            limits = httpx2.Limits(max_connections=None, max_keepalive_connections=64)
            super().__init__(base_url=endpoint.url, timeout=TIMEOUT, limits=limits)
        except (ValueError, ImportError, OSError, httpx2.InvalidURL) as error:
            raise diagnosis.unusable_network(endpoint, str(error)) from None
        self._endpoint = endpoint

    async def fetch(self, url: str, body: object) -> dict[str, Any]:
        """The JSON object at one of the server's own URLs, or an empty one after any failure."""
        with suppress(ModelError, httpx2.HTTPError, ValueError, RecursionError):
            request = self.build_request("POST" if body else "GET", url, json=body)
            response = await self._open(request)
            found = json.loads(await _read(response, _LIST_LIMIT))
            if response.is_success and isinstance(found, dict):
                return found
        return {}

    async def _open(self, request: httpx2.Request) -> httpx2.Response:
        for name in set(request.headers) - _HARMLESS_HEADERS:
            del request.headers[name]
        request.headers.update(self._endpoint.headers)
        request.url = request.url.copy_merge_params(self._endpoint.query)
        try:
            # A redirect could carry the key to another host.
            return await super().send(request, stream=True, follow_redirects=False)
        except httpx2.TransportError as error:
            raise diagnosis.unreachable(self._endpoint, str(error)) from None

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response = await self._open(request)
        kind = response.headers.get("content-type", "").partition(";")[0]
        if response.is_success and kind not in ("application/json", "text/html"):
            return response
        body = await _read(response, _BODY_LIMIT)
        if not response.is_success:
            raise Rejection(response.status_code, body, response.headers)
        return httpx2.Response(200, text=self._as_stream(body, response), request=request)

    def _as_stream(self, body: str, response: httpx2.Response) -> str:
        """Make sense of a 200 that does not call itself a stream."""
        if body.lstrip().startswith(("data:", "event:", ":")):
            return body
        try:
            whole = json.loads(body)
        except ValueError:
            raise diagnosis.garbled(self._endpoint, body) from None
        match whole:
            case {"choices": [{"message": dict(message)} as choice, *_]} if not whole.get("error"):
                for index, call in enumerate(message.get("tool_calls") or ()):
                    call["index"] = index
                choice.update(delta=message, finish_reason=choice.get("finish_reason") or "stop")
                return f"data: {json.dumps(whole)}\n\n"
        raise Rejection(200, whole, response.headers)


async def _read(response: httpx2.Response, limit: int) -> str:
    body = bytearray()
    async with aclosing(response):
        async for piece in response.aiter_bytes():
            body += piece
            if len(body) > limit:
                break
    return body.decode(errors="replace")
