"""A web server on loopback that answers as a test tells it to, and notes what it was asked."""

import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Asked:
    method: str
    path: str
    headers: Message
    body: bytes


class Site:
    """`pages` maps a path to (status, headers, body), or to a function from `Asked` to that."""

    def __init__(self, pages=None, tls=None):
        self.pages, self.asked = pages or {}, []
        self.closing = threading.Event()
        site = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                sent = self.rfile.read(int(self.headers.get("content-length", 0)))
                site.asked.append(asked := Asked(self.command, self.path, self.headers, sent))
                page = site.pages.get(self.path.partition("?")[0], (404, {}, b""))
                status, headers, body = page(asked) if callable(page) else page
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

            do_GET = do_POST = do_CONNECT = answer

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def never(self, _):
        """A page that does not answer while the test runs."""
        self.closing.wait()
        return 200, {}, b""
