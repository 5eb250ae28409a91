"""`tertulia serve` as a process of its own, for the load and chaos benchmarks."""

import asyncio
import os
import socket
import subprocess
import sys
from contextlib import suppress

import httpx2

TOKEN = "a-token-for-benchmarks-alone"


class Server:
    def __init__(self, home, provider, database=""):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self._environment = os.environ | {
            "TERTULIA_HOME": str(home),
            "TERTULIA_TOKEN": TOKEN,
            "TERTULIA_DATABASE_URL": database,
            "TERTULIA_MODEL": "openai:m-300-400",
            "TERTULIA_CONCURRENCY": "256",
            "OPENAI_BASE_URL": provider,
        }
        self.client = httpx2.AsyncClient(
            base_url=f"http://127.0.0.1:{self.port}/api",
            headers={"Authorization": f"Bearer {TOKEN}"},
            limits=httpx2.Limits(max_keepalive_connections=0),
            timeout=60,
        )

    async def start(self):
        command = [
            sys.executable,
            "-m",
            "tertulia",
            "serve",
            "--no-browser",
            "--port",
            str(self.port),
        ]
        self.process = subprocess.Popen(command, env=self._environment, stdout=subprocess.DEVNULL)  # noqa: ASYNC220
        while self.process.poll() is None:
            with suppress(httpx2.TransportError):
                return await self.client.get("/me")
            await asyncio.sleep(0.2)
        # The database may be restarting.
        return await self.start()

    def kill(self):
        self.process.kill()
        self.process.wait()

    async def new_room(self):
        room = (await self.client.post("/rooms", json={})).raise_for_status().json()["id"]
        (await self.client.patch(f"/rooms/{room}", json={"producer": "rules"})).raise_for_status()
        return room
