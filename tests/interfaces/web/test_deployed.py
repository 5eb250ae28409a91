"""The installed command, and a real nginx in front of the server."""

import os
import re
import shutil
import socket
import stat
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import httpx2
import pytest

from tertulia.models.base import Finish
from tests.interfaces.web.serving import PATIENCE, TOKEN, Seat, until
from tests.interfaces.web.test_turns import FIRST, REST, outcomes, said, speaking
from tests.provider_server import HANG, Reply

COMMAND = str(Path(sys.executable).with_name("tertulia"))
NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
# Buffering is left on, as it is by default.
NGINX_CONF = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
    scgi_temp_path tmp; uwsgi_temp_path tmp;
    server {
        listen unix:nginx.sock;
        location / {
            proxy_pass URL;
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-Proto https;
        }
    }
}
"""


@pytest.fixture
def run():
    with ExitStack() as stack:

        def run(*command, **options):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            process = stack.enter_context(subprocess.Popen(command, **pipes, **options))
            stack.callback(process.kill)
            return process

        yield run


def signed_in(process):
    url, token = re.search(r"(http://\S+)/\?token=(\S+)", process.stdout.readline()).groups()
    headers = {"Authorization": f"Bearer {token}"}
    return httpx2.Client(base_url=url, headers=headers, timeout=PATIENCE, trust_env=False)


def test_a_turn_outlives_a_killed_server_and_a_stop_is_clean(run, provider, tmp_path):
    provider.script(Reply([FIRST, HANG]), FIRST + REST)
    with signed_in(killed := run(COMMAND, "serve", "--port", "0", "--no-browser")) as first:
        seat = Seat(first, first.post("/api/rooms", json={}).json()["id"])
        seat.do("PATCH", "", {"producer": "rules"})
        seat.say("@Otis hello there")
        seat.when(speaking)
    killed.kill()
    killed.wait()
    # The bare command, with a browser that notes the link.
    (browser := tmp_path / "browser").write_text('#!/bin/sh\necho "$1" > "$0.link"\n')
    browser.chmod(0o700)
    server = run(COMMAND, "--port", "0", env=os.environ | {"BROWSER": str(browser)})
    with signed_in(server) as seat.client:
        assert seat.client.headers["authorization"] == first.headers["authorization"]
        after = seat.settled()
        assert (said(after), outcomes(after)) == (["@Otis hello there", FIRST + REST], ["answered"])
        noted = tmp_path / "browser.link"
        link = until(lambda: noted.exists() and noted.read_text().strip())
        token = tmp_path / "home" / "token"
        assert token.read_text().strip() not in link
        assert stat.S_IMODE(token.stat().st_mode) == 0o600
        assert httpx2.get(link, trust_env=False).status_code == 303
        with seat.events() as stream:
            next(stream)
            server.terminate()
            assert "gone" not in [name for name, _ in stream]
    assert (server.wait(PATIENCE), server.stderr.read()) == (0, "")


def test_a_port_in_use_is_explained(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        server = run(COMMAND, "serve", "--port", str(taken.getsockname()[1]))
        assert server.wait(PATIENCE) == 1
    assert "Choose another with --port" in server.stderr.read()


@pytest.mark.skipif(not NGINX, reason="nginx is not installed (apt-get install nginx-light)")
def test_a_reply_streams_through_nginx(run, served, owner, model, tmp_path, monkeypatch):
    # A socket's path must be short, so it is relative.
    monkeypatch.chdir(tmp_path)
    Path("nginx.conf").write_text(NGINX_CONF.replace("URL", served.url))
    nginx = run(NGINX, "-p", str(tmp_path), "-c", "nginx.conf", "-e", "stderr")

    def is_up():
        assert nginx.poll() is None, nginx.stderr.read()
        return Path("nginx.pid").exists()

    until(is_up)
    transport = httpx2.HTTPTransport(uds="nginx.sock")
    with httpx2.Client(base_url="http://rooms.example", transport=transport) as browser:
        browser.timeout = PATIENCE
        cookie = browser.get(f"/?token={TOKEN}").headers["set-cookie"]
        assert "Secure" in cookie
        page = {"cookie": cookie.split(";")[0], "origin": "https://rooms.example"}
        browser.headers.update(page | {"x-tertulia": "1"})
        seat, seen = Seat(browser, owner.id), []
        model.script([FIRST, gate := threading.Event(), REST, Finish()])
        with seat.events() as stream:
            next(stream)
            seat.say("@Anna should I renew?")
            for _, update in stream:
                seen += said(update)
                # The reply cannot end until its start has come through the proxy.
                if speaking(update):
                    gate.set()
                if outcomes(update):
                    break
    assert seen == ["@Anna should I renew?", FIRST + REST]
