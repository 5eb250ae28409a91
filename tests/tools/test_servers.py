import asyncio
import json
import socket
from contextlib import asynccontextmanager

import psutil
import pytest
import uvicorn

from tertulia.errors import InputError, TertuliaError
from tertulia.tools import servers as module
from tertulia.tools.config import ToolConfig
from tertulia.tools.servers import Servers
from tests.mcp_shop import definition, shop
from tests.web_site import Site

ENV = {"SHOP_TOKEN": "token-7c1f", "REGION": "north-east"}


@pytest.fixture
def config():
    return ToolConfig(None)


@pytest.fixture
async def servers(config):
    yield (servers := Servers(config))
    await servers.close()


async def about(servers):
    return json.loads(await servers.call("shop", "about", {}))


async def test_one_process_serves_every_task(config, servers, tmp_path, monkeypatch, capfd, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", "ours")
    config.add_servers(definition(env=ENV, cwd=str(tmp_path)), "test")
    # The task that asks first is cancelled while the server starts.
    first = asyncio.create_task(servers.tools("shop"))
    await asyncio.sleep(0)
    first.cancel()
    seen, again = await asyncio.gather(about(servers), about(servers))
    assert seen == again
    assert (seen["cwd"], seen["env"]["REGION"]) == (str(tmp_path.resolve()), "north-east")
    assert (seen["env"]["SHOP_TOKEN"], seen["env"].get("OPENAI_API_KEY")) == ("[hidden]", None)

    add = (await servers.tools("shop"))[0]
    assert (add.server, add.name, add.description) == ("shop", "add", "Adds two numbers.")
    assert add.schema["required"] == ["a", "b"]
    assert await servers.call("shop", "add", {"a": 2, "b": 3}) == "5"
    assert await servers.call("shop", "picture", {}) == "[image of type image/png, not shown]"
    assert (await servers.call("shop", "add", {"a": "x"})).startswith("Error: ")
    assert (await servers.call("shop", "sell", {})).startswith("Error: shop has no tool “sell”")
    failed = await servers.call("shop", "fail", {})
    assert failed.startswith("Error: ") and failed.endswith("no stock in [hidden]")
    with monkeypatch.context() as patch:
        patch.setattr(module, "CALL_SECONDS", 0.5)
        assert "no answer in 0.5 seconds" in await servers.call("shop", "wait", {})
        patch.setattr(module, "RESULT_CHARACTERS", 2)
        patch.setattr(module, "CALL_SECONDS", 60)
        long = await servers.call("shop", "add", {"a": 12000, "b": 345})
        assert long == "12\n[3 more characters are left out]"

    pid = (await about(servers))["pid"]
    waiting = asyncio.create_task(servers.call("shop", "wait", {}))
    await about(servers)
    await asyncio.create_task(servers.close())
    assert (await waiting).startswith("Error: ")
    assert not psutil.pid_exists(pid)
    assert "chatter" not in "".join(capfd.readouterr()) + caplog.text


async def test_a_server_restarts_but_a_call_is_not_repeated(config, servers, tmp_path):
    config.add_servers(definition(), "test")
    crashed = await servers.call("shop", "crash", {"note": str(tmp_path / "note")})
    assert crashed.startswith("Error: ") and "may still have acted" in crashed
    one, other = await asyncio.gather(about(servers), about(servers))
    assert one["pid"] == other["pid"]
    assert (tmp_path / "note").read_text() == "ran"

    config.add_servers(definition(env=ENV), "test")
    assert (await about(servers))["env"]["REGION"] == "north-east"
    config.add_servers(definition(env=ENV, disabled=True), "test")
    with pytest.raises(InputError, match="is disabled"):
        await servers.tools("shop")
    config.remove_server("shop")
    assert (await servers.call("shop", "about", {})).startswith("Error: There is no MCP server")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"command": "no-such-program"}, "no-such-program"),
        ({"cwd": "no-such-folder"}, "no-such-folder"),
        (
            {"args": ["-c", "import os; exit('bad ' + os.environ['SHOP_TOKEN'])"]},
            r"it said: bad \[hidden\]",
        ),
    ],
)
async def test_a_server_that_cannot_start_says_why(fields, cause, config, servers):
    config.add_servers(definition(env=ENV, **fields), "test")
    with pytest.raises(TertuliaError, match=f"“shop” cannot start .*{cause}"):
        await servers.tools("shop")


async def test_a_silent_server_is_given_up(config, servers, monkeypatch):
    monkeypatch.setattr(module, "START_SECONDS", 0.1)
    config.add_servers(definition(args=["-c", "import sys; sys.stdin.read()"]), "test")
    with pytest.raises(TertuliaError, match=r"no answer in 0\.1 seconds"):
        await servers.tools("shop")


@asynccontextmanager
async def serving(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, interface="asgi3"))
        task = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await task


@pytest.mark.parametrize(("kind", "path"), [("http", "/mcp"), ("sse", "/sse")])
async def test_a_server_at_a_url_gets_its_headers(kind, path, config, servers):
    inner, logins = shop().sse_app() if kind == "sse" else shop().streamable_http_app(), set()

    async def app(scope, receive, send):
        if scope["type"] == "http":
            logins.add(dict(scope["headers"]).get(b"authorization"))
        await inner(scope, receive, send)

    async with serving(app) as url:
        entry = {"type": kind, "url": url + path, "headers": {"Authorization": "Bearer 7c1f"}}
        config.add_servers(json.dumps({"servers": {"shop": entry}}), "test")
        result = await servers.call("shop", "add", {"a": 2, "b": 3})
        await servers.close()
    assert (result, logins) == ("5", {b"Bearer 7c1f"})


@pytest.mark.parametrize("kind", ["http", "sse"])
@pytest.mark.parametrize(("status", "cause"), [(401, "refused the login with 401"), (500, "")])
async def test_a_refusal_shows_no_key(kind, status, cause, config, servers):
    error = {"jsonrpc": "2.0", "id": 1, "error": {"code": -32000, "message": "bad 7c1f"}}
    with Site({"/path-7c1f": (status, {"Content-Type": "application/json"}, error)}) as site:
        headers = {"Authorization": "Bearer 7c1f"}
        entry = {"type": kind, "url": f"{site.url}/path-7c1f?k=query-9a", "headers": headers}
        config.add_servers(json.dumps({"servers": {"shop": entry}}), "test")
        with pytest.raises(TertuliaError, match=f"cannot start .*{cause}") as raised:
            await servers.tools("shop")
    assert not any(each in str(raised.value) for each in ("7c1f", "query-9a"))
