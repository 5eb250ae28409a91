"""The OpenAI-compatible endpoint."""

import hashlib
import json
import mimetypes
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import BaseModel, Field

from tertulia.engine.completions import Answer, ChatRequest, PanelText, Said, model_ids
from tertulia.engine.jobs import Job
from tertulia.engine.results import Event
from tertulia.engine.sent_files import SentFile, as_data_url
from tertulia.errors import InputError, NotFound, TertuliaError
from tertulia.interfaces.web.access import OwnedHome, TheSite

router = APIRouter(prefix="/v1", tags=["endpoint"])

_PULSE_SECONDS = 2.0
# A failure within this time is an HTTP status. Then the stream begins, or proxies give up.
_SECONDS_TO_BEGIN = 8.0
# An SDK waits up to 8 s before it tries again. After this, nobody is coming back.
_GRACE_SECONDS = 15
_WORDS = ("text", "input_text", "output_text", "refusal")


class ChatMessage(BaseModel):
    role: str
    content: str | list[dict[str, Any]] | None = None
    name: str | None = None

    @property
    def said(self) -> Said:
        parts = self.content if isinstance(self.content, list) else [{"text": self.content}]
        texts = [text for part in parts if isinstance(text := part.get("text"), str)]
        files = [
            _file(each) for each in parts if each.get("type", next(iter(each), "")) not in _WORDS
        ]
        return Said(self.role, "\n".join(texts), self.name, tuple(files))


def _file(part: dict[str, Any]) -> SentFile:
    match part:
        case {"image_url": {"url": str(url)} | str(url)}:
            return SentFile("picture", url)
        case {"file": {"file_data": str(content)} as file}:
            url = as_data_url(content)
            suffix = mimetypes.guess_extension(url[5:200].partition(";")[0]) or ""
            return SentFile(str(file.get("filename") or f"file{suffix}"), url)
    remedy = "Send a picture as image_url, or a file's content as file_data."
    kind = str(part.get("type", "untyped"))[:40]
    return SentFile("attachment", fault=f"This “{kind}” part cannot be read. {remedy}")


class Completion(BaseModel):
    """A chat request. Sampling settings and tools are accepted and ignored."""

    model: str
    messages: list[ChatMessage] = Field(max_length=5000)
    stream: bool | None = None
    stream_options: dict[str, Any] | None = None


@router.get("/models")
async def list_model_ids(live_home: OwnedHome) -> dict[str, Any]:
    return {"object": "list", "data": [_model(name) for name in model_ids(live_home.home)]}


@router.get("/models/{model:path}")
async def show_model_id(live_home: OwnedHome, model: str) -> dict[str, Any]:
    if model not in model_ids(live_home.home):
        raise NotFound(f"There is no model “{model}”. /v1/models lists them.")
    return _model(model)


@router.post("/chat/completions")
async def complete(
    live_home: OwnedHome, site: TheSite, request: Request, asked: Completion
) -> Response:
    headers, history = request.headers, [each.said for each in asked.messages]
    is_client_task = headers.get("x-openwebui-task", "") not in ("", "{{TASK}}")
    chat = ChatRequest(live_home.home, asked.model, history, is_client_task=is_client_task)
    once = headers.get("idempotency-key")
    key = hashlib.sha256(ascii((asked.model, chat.kind, history, once)).encode()).hexdigest()
    is_retry = bool(once) or headers.get("x-stainless-retry-count", "0") != "0"
    run = site.completions.latest(key)
    # The same request again is a wish for a new answer, unless a costly one is still due.
    if not run or not (is_retry or (chat.kind in ("meeting", "council") and not run.ended)):
        run = site.completions.start(chat.run, key)
    with run.wanted(_GRACE_SECONDS):
        await _wait(run, request, only_to_begin=bool(asked.stream))
    reply = _Reply(asked, chat.kind)
    if asked.stream and (not run.task.done() or not run.task.exception()):
        events = reply.stream(run)
        return StreamingResponse(events, 200, {"X-Accel-Buffering": "no"}, "text/event-stream")
    return JSONResponse(reply.whole(_outcome(run)))


def _model(name: str) -> dict[str, Any]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "tertulia"}


async def _wait(run: Job[Event, Answer], request: Request, *, only_to_begin: bool) -> None:
    deadline = time.monotonic() + _SECONDS_TO_BEGIN
    async with aclosing(run.follow(_PULSE_SECONDS)) as events:
        async for event in events:
            has_words = event and event.text and event.kind in ("draft", "reply")
            if only_to_begin and (has_words or time.monotonic() > deadline):
                return
            if not (event and event.kind == "draft") and await request.is_disconnected():
                raise HTTPException(499, "The client went away.")


def _outcome(run: Job[Event, Answer]) -> Answer:
    if run.task.cancelled():
        raise HTTPException(503, "This was stopped. Send it again.")
    try:
        return run.task.result()
    except InputError:
        raise
    except TertuliaError as error:
        raise HTTPException(502, str(error)) from None


class _Reply:
    def __init__(self, asked: Completion, kind: str) -> None:
        self._asked, self._kind = asked, kind
        mark, now = f"chatcmpl-{secrets.token_hex(12)}", int(time.time())
        self._head = {"id": mark, "created": now, "model": asked.model}

    def whole(self, answer: Answer) -> dict[str, Any]:
        message = {"role": "assistant", "content": answer.text}
        choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
        return self._head | {"object": "chat.completion", "choices": choices} | _usage(answer)

    async def stream(self, run: Job[Event, Answer]) -> AsyncIterator[str]:
        """Streams the answer. Notes, and a meeting's or council's talk, go as reasoning."""
        panel, is_panel = PanelText(), self._kind == "panel"
        with run.wanted(0 if is_panel else _GRACE_SECONDS):
            yield self._delta({"role": "assistant", "content": ""})
            async for event in run.follow(_PULSE_SECONDS):
                if event and is_panel and (added := panel.add(event)):
                    yield self._delta({"content": added})
                elif event and (event.kind == "note" if is_panel else event.kind != "draft"):
                    is_named = event.kind in ("reply", "note")
                    said = f"{event.author}: {event.text}" if is_named else event.text
                    yield self._delta({"reasoning_content": f"{said}\n\n"})
                elif not (event and is_panel and event.kind == "draft") or event.is_document:
                    yield ": working\n\n"
        try:
            answer = _outcome(run)
        except (HTTPException, InputError) as error:
            message = getattr(error, "detail", str(error))
            yield _data({"error": {"message": message, "type": "server_error"}})
            return
        if not panel.text:
            yield self._delta({"content": answer.text})
        yield self._delta({}, "stop")
        if (self._asked.stream_options or {}).get("include_usage"):
            yield self._chunk({"choices": []} | _usage(answer))
        yield "data: [DONE]\n\n"

    def _delta(self, delta: dict[str, str], finish: str | None = None) -> str:
        return self._chunk({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    def _chunk(self, fields: dict[str, Any]) -> str:
        return _data(self._head | {"object": "chat.completion.chunk"} | fields)


def _data(value: object) -> str:
    return f"data: {json.dumps(value)}\n\n"


def _usage(answer: Answer) -> dict[str, Any]:
    read, written = answer.spending.input_tokens, answer.spending.output_tokens
    return {
        "usage": {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        }
    }
