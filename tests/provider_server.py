"""A scripted model server on loopback that streams Chat Completions and Anthropic Messages.

    with ProviderServer() as server:
        os.environ.update(server.environment)            # OPENAI_BASE_URL, ANTHROPIC_BASE_URL
        server.script("Hello.", Reply(["Slow ", 0.1, "words."]), error(429, "Slow down."))
        server.respond = lambda seen: f"I am {seen.model}."     # once the script has run out
        ...
        assert "Hello" in server.requests[1].user

Like the strictest real servers, it answers 400 to a `name`, a blank message, roles out of order,
too many cache marks, or a usage request with no stream. `pages` holds what it says of its models.
"""

import json
import select
import socket
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

# As a step of a reply: send only keep-alives until the client leaves.
HANG = object()

KEY = "sk-proj-Zq81mXv04TbnW7eKd93LpQ"
BOTH = pytest.mark.parametrize("spec", ["openai:m", "anthropic:claude-haiku-4-5"])


@dataclass
class Reply:
    """A stream. Each step is text, a pause in seconds, HANG, or a dict sent as a raw event."""

    steps: object = "Fine."
    # "stop", "length" or "content_filter" (translated for Anthropic); None sends no finish marker.
    finish: str | None = "stop"
    # Input and output tokens, or None to report none.
    usage: tuple | None = (10, 5)
    # Break the connection in place of ending the HTTP body.
    drop: bool = False
    # The dollars charged, as OpenRouter reports them.
    cost: float | None = None


@dataclass
class Call:
    """As a step of a reply: a tool call."""

    name: str
    arguments: dict


@dataclass
class Body:
    """An answer that is not a stream: JSON, or a string sent as it is."""

    status: int
    content: object
    headers: dict = field(default_factory=dict)


def error(status, message, headers=None, **fields):
    """An error in the usual shape, as in `error(429, "No credit.", type="insufficient_quota")`."""
    return Body(status, {"error": {"message": message, **fields}}, headers or {})


@dataclass
class Seen:
    """One request. Header names are in lower case."""

    path: str
    headers: dict
    body: dict
    # Set when the client leaves before its reply is complete.
    disconnected: threading.Event = field(default_factory=threading.Event)

    @property
    def anthropic(self):
        return self.path.partition("?")[0].endswith("/messages")

    @property
    def model(self):
        return self.body["model"]

    @property
    def system(self):
        first = self.body["messages"][0]
        return _text(first["content"] if first["role"] == "system" else self.body.get("system", ""))

    @property
    def user(self):
        return _text(self.body["messages"][-1]["content"])


class ProviderServer:
    def __init__(self, respond=lambda seen: Reply()):
        # Takes a Seen and returns a string, a Reply or a Body.
        self.respond = respond
        self.requests = []
        # By path, a JSON object or a Body. Requests for these are kept apart, in `lookups`.
        self.pages, self.lookups = {}, []
        self._script = deque()
        self._stopping = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Exchange)
        self._http.owner = self
        self.origin = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.origin}/v1"
        self.environment = {"OPENAI_BASE_URL": self.url, "ANTHROPIC_BASE_URL": self.origin}

    def script(self, *answers):
        """Queue one answer for each of the next requests."""
        self._script.extend(answers)

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._http.shutdown()
        self._http.server_close()

    def _answer(self, seen):
        if "messages" not in seen.body:
            self.lookups.append(seen)
            page = self.pages.get(seen.path.partition("?")[0], Body(404, "404 page not found"))
            return page if isinstance(page, Body | Reply) else Body(200, page)
        self.requests.append(seen)
        if not seen.path.partition("?")[0].endswith(("/v1/chat/completions", "/v1/messages")):
            return Body(404, "404 page not found")
        if complaint := _complaint(seen):
            return error(400, complaint, type="invalid_request_error")
        try:
            answer = self._script.popleft()
        except IndexError:
            answer = self.respond(seen)
        return Reply(answer) if isinstance(answer, str) else answer


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        try:
            size = int(self.headers.get("content-length", 0))
            body = json.loads(self.rfile.read(size)) if size else {}
        except (OSError, ValueError):
            # The client left while it was still sending.
            self.close_connection = True
            return
        seen = Seen(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        answer = self.server.owner._answer(seen)
        try:
            if isinstance(answer, Body):
                self._send_body(answer)
            else:
                self._send_stream(answer, _messages if seen.anthropic else _completions, seen)
        except OSError:
            seen.disconnected.set()

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in {"connection": "close", **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _send_body(self, answer):
        plain = isinstance(answer.content, str)
        data = (answer.content if plain else json.dumps(answer.content)).encode()
        kind = "text/html" if plain else "application/json"
        self._begin(
            answer.status, {"content-type": kind, "content-length": len(data), **answer.headers}
        )
        self.wfile.write(data)

    def _send_stream(self, reply, dialect, seen):
        self._begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        steps = [reply.steps] if isinstance(reply.steps, str) else reply.steps
        for step in dialect(steps, reply, seen.body.get("model")):
            if step is HANG:
                while not self.server.owner._stopping.is_set():
                    self._write(": still here\n\n")
                    self._pause(0.02)
            elif isinstance(step, dict):
                name = f"event: {step['type']}\n" if seen.anthropic else ""
                self._write(f"{name}data: {json.dumps(step)}\n\n")
            elif isinstance(step, str):
                self._write(f"data: {step}\n\n")
            else:
                self._pause(step)
        if not reply.drop:
            self._write("")

    def _write(self, text):
        data = text.encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _pause(self, seconds):
        readable, _, _ = select.select([self.connection], [], [], seconds)
        if readable and not self.connection.recv(1, socket.MSG_PEEK):
            raise ConnectionResetError


def _completions(steps, reply, model):
    head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": model}

    def chunk(delta, finish=None):
        return {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield chunk({"role": "assistant", "content": ""})
    for step in steps:
        if isinstance(step, Call):
            function = {"name": step.name, "arguments": json.dumps(step.arguments)}
            call = {"index": 0, "id": "call_1", "type": "function", "function": function}
            yield chunk({"reasoning_content": "A sum."})
            yield chunk({"tool_calls": [call]})
        else:
            yield chunk({"content": step}) if isinstance(step, str) else step
    if reply.finish:
        yield chunk({}, reply.finish)
        if reply.usage:
            read, written = reply.usage
            usage = {"prompt_tokens": read, "completion_tokens": written}
            usage |= {} if reply.cost is None else {"cost": reply.cost}
            yield {**head, "choices": [], "usage": {**usage, "total_tokens": read + written}}
        yield "[DONE]"


def _messages(steps, reply, model):
    read, written = reply.usage or (0, 0)
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": model, "content": []}
    usage = {"input_tokens": read, "output_tokens": min(written, 1)}
    yield {"type": "message_start", "message": {**message, "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}
    for step in steps:
        delta = {"type": "text_delta", "text": step}
        event = {"type": "content_block_delta", "index": 0, "delta": delta}
        if isinstance(step, Call):
            block = {"type": "tool_use", "id": "call_1", "name": step.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
            yield {"type": "content_block_start", "index": 1, "content_block": block}
            yield {"type": "content_block_delta", "index": 1, "delta": delta}
            yield {"type": "content_block_stop", "index": 1}
        else:
            yield event if isinstance(step, str) else step
    if reply.finish:
        reasons = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
        delta = {"stop_reason": reasons.get(reply.finish, reply.finish)}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": written}}
        yield {"type": "message_stop"}


def _complaint(seen):
    messages = seen.body["messages"]
    roles = [message["role"].replace("tool", "user") for message in messages]
    if roles[:1] == ["system"] and not seen.anthropic:
        del roles[0]
    if roles != ["user", "assistant"] * (len(roles) // 2) + ["user"]:
        return "The turns are out of order."
    if any("name" in message for message in messages):
        return "A message has a name."
    if any(not text.strip() for message in messages for text in _blocks(message["content"])):
        return "A message is blank."
    blocks = [b for m in messages if isinstance(m["content"], list) for b in m["content"]]
    if sum("cache_control" in block for block in blocks) > 4:
        return "A maximum of 4 blocks with cache_control may be provided."
    if "stream_options" in seen.body and not seen.body.get("stream"):
        return "The 'stream_options' parameter is only allowed when 'stream' is enabled."
    if seen.anthropic and "max_tokens" not in seen.body:
        return "The output limit is missing."
    return None


def _blocks(content):
    if isinstance(content, str):
        return [content]
    return [block["text"] for block in content or () if block["type"] == "text"]


def _text(content):
    return "".join(_blocks(content))
