"""A quick Chat Completions server for the speed benchmarks, which counts what it is sent.

It listens on a free loopback port, and prints that. GET /counts gives its tallies and clears them.
The model's name sets its behaviour: `m-300-880` waits 300 ms, and writes 880 characters.
"""

import asyncio
import json
import random
import re
import subprocess
import sys
from collections import Counter, deque
from contextlib import contextmanager, suppress
from itertools import cycle
from urllib.request import urlopen

NAMES = ["Ana", "Bo", "Cy", "Dee", "Eli"]
_RNG = random.Random(0)
_WORDS = [
    "".join(_RNG.choice("bdfgklmnprst") + _RNG.choice("aeiou") for _ in "123") for _ in range(5000)
]
_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: %s\r\nTransfer-Encoding: chunked\r\n\r\n"


def prose(characters):
    text = ""
    while len(text) < characters - 40:
        text += " ".join(_RNG.choices(_WORDS, k=12)).capitalize() + ". "
    return text.strip()


def shared_length(a, b):
    low, high = 0, min(len(a), len(b))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if a[:middle] == b[:middle] else (low, middle - 1)
    return low


class Script:
    def __init__(self):
        self.counts, self.sent, self.speakers = Counter(), deque(maxlen=24), cycle(NAMES)

    def answer(self, body):
        prompt = json.dumps(body["messages"], ensure_ascii=False)
        known = max((shared_length(prompt, each) for each in self.sent), default=0)
        self.sent.append(prompt)
        self.counts.update(calls=1, characters=len(prompt), uncached=len(prompt) - known)
        if body.get("response_format"):
            choice = {"terminate": False, "reason": "Next.", "final_message": None}
            return json.dumps(choice | {"next_speaker": next(self.speakers)})
        if "select the next role" in prompt:
            return next(self.speakers)
        return prose(int(body["model"].split("-")[2]))

    async def pieces(self, body):
        text = self.answer(body)
        await asyncio.sleep(int(body["model"].split("-")[1]) / 1000)
        head = {"id": "c", "created": 1, "model": body["model"]}
        usage = {"prompt_tokens": 100, "completion_tokens": 100, "total_tokens": 200}
        if not body.get("stream"):
            choice = {"index": 0, "message": {"role": "assistant", "content": text}}
            choices = [choice | {"finish_reason": "stop"}]
            yield json.dumps(
                head | {"object": "chat.completion", "choices": choices, "usage": usage}
            )
            return
        for piece in [*re.findall(r".{1,20}", text), None]:
            delta = {"role": "assistant", "content": piece} if piece else {}
            choices = [{"index": 0, "delta": delta, "finish_reason": None if piece else "stop"}]
            chunk = {"object": "chat.completion.chunk", "choices": choices}
            yield f"data: {json.dumps(head | chunk | ({} if piece else {'usage': usage}))}\n\n"
        yield "data: [DONE]\n\n"

    async def serve(self, reader, writer):
        def write(text):
            writer.write(b"%x\r\n%s\r\n" % (len(data := text.encode()), data))

        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                if size := re.search(rb"(?i)content-length: (\d+)", head):
                    body = json.loads(await reader.readexactly(int(size[1])))
                    kind = b"text/event-stream" if body.get("stream") else b"application/json"
                    writer.write(_HEAD % kind)
                    async for piece in self.pieces(body):
                        write(piece)
                        await writer.drain()
                else:
                    writer.write(_HEAD % b"application/json")
                    write(json.dumps(self.counts))
                    self.counts.clear()
                    self.sent.clear()
                write("")
        writer.close()


@contextmanager
def scripted_server():
    """Gives its URL."""
    with subprocess.Popen([sys.executable, __file__], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}/v1"
        finally:
            server.terminate()


def counts(url):
    with urlopen(f"{url}/counts") as response:
        return json.load(response)


async def main():
    server = await asyncio.start_server(Script().serve, "127.0.0.1", 0, backlog=2048)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
