"""A client for the llama.cpp server in a worker."""

import json
import re
import secrets
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Any

import httpx2

from tertulia.models.request import Request


class ServerError(Exception):
    """The server refused a request."""


class ServerGoneError(Exception):
    """The connection to the server broke."""


@dataclass(frozen=True)
class Facts:
    window: int
    parameters: int
    # In bytes.
    size: int


class LlamaServer:
    def __init__(self, address: str, key: str) -> None:
        self._address, self._key = address, key

    async def facts(self) -> Facts:
        (model,) = (await self._ask("/v1/models"))["data"]
        meta = model["meta"]
        return Facts(min(meta["n_ctx"], meta["n_ctx_train"]), meta["n_params"], meta["size"])

    async def prompt_tokens(self, request: Request, *, fold_system: bool) -> list[int]:
        """The request in the model's chat template. Only the template can yield control tokens."""
        mark = secrets.token_hex(8)
        texts = {f"{mark}S": request.system, f"{mark}U": request.user}
        frame = ""
        if request.system and not fold_system:
            try:
                frame = await self._frame(system=f"{mark}S", user=f"{mark}U")
            except ServerError:
                frame = ""
        if f"{mark}S" not in frame:  # The template has no system role.
            texts[f"{mark}U"] = f"{request.system}\n\n{request.user}".lstrip()
            frame = await self._frame(user=f"{mark}U")
        # A space belongs to the token after it, which the model has yet to choose.
        texts[f"{mark}O"] = request.opening.rstrip(" ")
        tokens: list[int] = []
        for index, piece in enumerate(re.split(f"({mark}[SUO])", f"{frame}{mark}O")):
            # Lone surrogates, as from undecodable arguments, have no UTF-8 form.
            text = texts.get(piece, piece).encode(errors="replace").decode()
            body = {"content": text, "parse_special": piece not in texts, "add_special": index == 0}
            if text or index == 0:
                tokens += (await self._ask("/tokenize", body))["tokens"]
        return tokens

    async def complete(self, body: dict[str, Any]) -> AsyncGenerator[dict[str, Any], None]:
        """Yields the server's events. Closing the connection is what cancels the call."""
        streamed = {"stream": True, "return_progress": True, "timings_per_token": True}
        try:
            async with (
                self._client() as client,
                client.stream("POST", "/completion", json=body | streamed) as response,
            ):
                if response.is_error:
                    _checked(json.loads(await response.aread()))
                pending = b""
                # Not `aiter_lines`: it also splits at U+2028, which a reply may hold.
                async for piece in response.aiter_bytes():
                    *lines, pending = (pending + piece).split(b"\n")
                    for line in lines:
                        if line.startswith(b"data: {"):
                            yield _checked(json.loads(line.removeprefix(b"data: ")))
        except httpx2.TransportError as error:
            raise ServerGoneError from error

    async def save(self, name: str) -> None:
        await self._ask("/slots/0?action=save", {"filename": name})

    async def restore(self, name: str) -> None:
        await self._ask("/slots/0?action=restore", {"filename": name})

    async def _frame(self, **turns: str) -> str:
        body = {
            "messages": [{"role": role, "content": text} for role, text in turns.items()],
            "chat_template_kwargs": {"enable_thinking": False},
        }
        frame: str = (await self._ask("/apply-template", body))["prompt"]
        # Some templates open a thought whatever they are asked.
        return f"{frame}\n</think>\n\n" if frame.rstrip().endswith("<think>") else frame

    async def _ask(self, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        try:
            async with self._client() as client:
                response = await client.request("POST" if body else "GET", path, json=body)
        except httpx2.TransportError as error:
            raise ServerGoneError from error
        return _checked(response.json())

    def _client(self) -> httpx2.AsyncClient:
        # Plain HTTP on loopback: no proxy applies, and loading certificates would only cost time.
        return httpx2.AsyncClient(
            base_url=self._address,
            headers={"Authorization": f"Bearer {self._key}"},
            timeout=None,
            trust_env=False,
            verify=False,
        )


def _checked(answer: dict[str, Any]) -> dict[str, Any]:
    if "error" in answer:
        raise ServerError(answer["error"]["message"])
    return answer
