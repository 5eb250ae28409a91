"""The real server, in a thread of the test's process."""

import asyncio
import json
import threading
import time
from collections import defaultdict
from concurrent.futures import Future
from contextlib import aclosing, contextmanager
from unittest.mock import patch

import httpx2
import uvicorn.server

from tertulia.engine.home import Home
from tertulia.engine.live.live_home import LiveHome
from tertulia.interfaces.web.access import Site
from tertulia.interfaces.web.app import create_app
from tertulia.interfaces.web.credentials import Credentials
from tertulia.interfaces.web.server import Server, listen
from tertulia.producer.readers.base import RulesReader
from tests.scripted import ScriptedModel

TOKEN = "owner-token-of-the-tests"
# Only a failing test waits this long.
PATIENCE = 60

_RULES = [RulesReader()]
# Building an app's routes takes longer than most tests, so a stopped server's app is used again.
_IDLE_APPS = defaultdict(list)


class GatedModel(ScriptedModel):
    """A step of a reply may also be a `threading.Event`, at which the reply waits."""

    async def stream(self, request):
        async with aclosing(super().stream(request)) as steps:
            async for step in steps:
                if not isinstance(step, threading.Event):
                    yield step
                    continue
                while not step.is_set():  # noqa: ASYNC110
                    await asyncio.sleep(0.005)


class _HurriedAsyncio:
    """For uvicorn, which otherwise sleeps a tenth of a second twice each time that it stops."""

    def __getattr__(self, name):
        return getattr(asyncio, name)

    async def sleep(self, seconds):
        await asyncio.sleep(min(seconds, 0.02))


uvicorn.server.asyncio = _HurriedAsyncio()


@contextmanager
def _server_for(site, allowed_hosts):
    idle = _IDLE_APPS[tuple(allowed_hosts)]
    app = idle.pop() if idle else create_app(site, allowed_hosts)
    app.state.site = site
    with patch("tertulia.interfaces.web.server.create_app", return_value=app):
        server = Server(site, allowed_hosts)
    yield server
    idle.append(app)


class Served:
    def __init__(self, model=None, *, pace=None, readers=_RULES, allowed_hosts=()):
        self.model, self.port = model, 0
        self._pace, self._readers, self._allowed_hosts = pace, readers, allowed_hosts
        self._clients = []

    def __enter__(self):
        self.start()
        self.url = f"http://127.0.0.1:{self.port}"
        self.owner = self.client(TOKEN)
        return self

    def __exit__(self, *_):
        self.stop()
        for client in self._clients:
            client.close()

    def start(self):
        started = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(started)))
        self._thread.start()
        started.result(PATIENCE)

    def stop(self):
        self.server.should_exit = True
        self._thread.join(PATIENCE)
        assert not self._thread.is_alive()

    def restart(self):
        self.stop()
        self.start()

    def client(self, token=None, url=None):
        client = httpx2.Client(
            base_url=url or self.url,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            limits=httpx2.Limits(max_keepalive_connections=0),
            timeout=PATIENCE,
            trust_env=False,
            verify=False,
        )
        self._clients.append(client)
        return client

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(PATIENCE)

    def save_cast(self, name, toml):
        path = self.home.path / "casts" / f"{name}.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(toml, encoding="utf-8")

    async def _serve(self, started):
        self._loop = asyncio.get_running_loop()
        try:
            async with Home(readers=self._readers) as self.home:
                if self.model:
                    self.home.models.add(self.model)
                    self.home.models.set_default(self.model.spec)
                async with LiveHome(self.home, self._pace) as self.live_home:
                    self.credentials = Credentials(TOKEN, self.home.path)
                    site = Site(self.live_home, self.credentials)
                    with (
                        _server_for(site, self._allowed_hosts) as self.server,
                        listen("127.0.0.1", self.port) as listener,
                    ):
                        self.port = listener.getsockname()[1]
                        started.set_result(None)
                        await self.server.serve([listener])
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)


def until(probe):
    """The first result that is true."""
    began = time.monotonic()
    while not (result := probe()):
        waited = time.monotonic() - began
        assert waited < PATIENCE, "It never happened."
        # To ask often slows the server that is being waited for.
        time.sleep(min(0.01 + waited / 4, 0.1))
    return result


class Seat:
    """One person's use of one room, over HTTP."""

    def __init__(self, client, room_id):
        self.client, self.id, self.path = client, room_id, f"/api/rooms/{room_id}"

    def send(self, method, path="", body=None, **options):
        return self.client.request(method, self.path + path, json=body, **options)

    def do(self, method, path="", body=None, **options):
        response = self.send(method, path, body, **options)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def look(self, **query):
        return self.do("GET", params=query)

    def say(self, text, **fields):
        return self.do("POST", "/messages", {"text": text, **fields})["id"]

    def when(self, condition):
        def probe():
            response = self.send("GET")
            # A guest who looks this often is told to slow down.
            return response.status_code != 429 and condition(now := response.json()) and now

        return until(probe)

    def settled(self):
        return self.when(lambda now: now["live"]["phase"] == "idle")

    def ask(self, text):
        self.say(text)
        return self.settled()

    @contextmanager
    def events(self, headers=None, **query):
        """The stream, as pairs of a name and its data."""
        with self.client.stream("GET", f"{self.path}/events", params=query, headers=headers) as got:
            assert got.status_code == 200
            yield _parsed(got)


def _parsed(response):
    pending = b""
    for piece in response.iter_bytes():
        *blocks, pending = (pending + piece).split(b"\n\n")
        for block in blocks:
            fields = dict(line.split(b": ", 1) for line in block.split(b"\n"))
            yield fields[b"event"].decode(), json.loads(fields[b"data"])
