"""A stand-in for Hugging Face that serves one repository, and can misbehave."""

import hashlib
import json
import os
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

COMMIT = "c" * 40
WEIGHTS = "model.safetensors"


def random_safetensors(shapes):
    header, data = {}, b""
    for name, shape in shapes.items():
        values = np.random.default_rng(0).normal(0, 0.1, shape).astype("<f2").tobytes()
        span = [len(data), len(data) + len(values)]
        header[name] = {"dtype": "F16", "shape": shape, "data_offsets": span}
        data += values
    encoded = json.dumps(header).encode()
    return len(encoded).to_bytes(8, "little") + encoded + data


class HubPages(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.requests.append(path)
        if hub.repo not in path:
            self.answer(404, b"{}", {"X-Error-Code": "RepoNotFound"})
        elif "/tree/" in path:
            self.answer(200, json.dumps([hub.entry(name) for name in hub.files]).encode())
        elif path.startswith("/api/"):
            self.answer(200, json.dumps({"id": hub.repo, "sha": COMMIT}).encode())
        elif "/resolve/" in path:
            self.answer(302, b"", {"Location": path.replace("/resolve/", "/storage/")})
        else:
            self.send_file(path.partition(f"{COMMIT}/")[2])

    def send_file(self, name):
        hub = self.server
        start = int(self.headers["Range"][6:-1]) if hub.honours_ranges else 0
        body, mishap = hub.files[name][start:], None
        if name == WEIGHTS:
            hub.starts.append(start)
            mishap = hub.mishaps.pop() if hub.mishaps else None
        sent = {"stall": body[:40_000], "drop": body[:40_000], "garble": body[::-1]}
        status = 206 if hub.honours_ranges else 200
        self.answer(status, sent.get(mishap, body), {"Content-Length": len(body)})
        if mishap == "stall":
            hub.released.wait()

    def answer(self, status, body, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Hub(ThreadingHTTPServer):
    def __init__(self, repo, files):
        super().__init__(("127.0.0.1", 0), HubPages)
        self.repo, self.files, self.claimed_sizes = repo, files, {}
        self.requests, self.starts, self.mishaps = [], [], []
        self.honours_ranges = True
        self.released = threading.Event()

    def entry(self, name):
        size = self.claimed_sizes.get(name, len(self.files[name]))
        lfs = {"size": size, "oid": hashlib.sha256(self.files[name]).hexdigest(), "pointerSize": 1}
        return {"type": "file", "path": name, "size": size, "oid": "0", "lfs": lfs}


@contextmanager
def serving(repo, files, tmp_path, monkeypatch):
    with Hub(repo, files) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name in [name for name in os.environ if name.startswith(("HF_", "HUGGING"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        monkeypatch.setenv("TERTULIA_CACHE", str(tmp_path / "my cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.released.set()
        server.shutdown()
