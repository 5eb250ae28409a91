import gc
import io
import os
import re
import socket
import ssl
import sys
from functools import cache

import pytest
from hypothesis import HealthCheck, settings

from tertulia.engine.home import Home
from tertulia.interfaces.cli.main import run
from tertulia.material.recall.finder import Finder
from tertulia.models import caller
from tertulia.producer.readers.base import RulesReader
from tertulia.store import sqlite
from tertulia.tools import fetching, search
from tests.commands import Result
from tests.postgres import Postgres, programs
from tests.provider_server import ProviderServer
from tests.scripted import CAST, ScriptedClassifiers, ScriptedModel, offline

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("TERTULIA_TEST_EXAMPLES", 150)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

_SETTINGS = ("TERTULIA_MODEL", "TERTULIA_DATABASE_URL", "TERTULIA_TIMEOUT", "OLLAMA_HOST")


# Before `-m` chooses among them.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        for need in {"browser", "postgres"}.intersection(item.fixturenames):
            item.add_marker(need)


def pytest_collection_finish():
    # What is imported by now stays to the end, so the collector need not go through it again.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def shortcuts():
    """Certificates are read once, and no write waits for the disk, as no test cuts the power."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ssl, "create_default_context", cache(ssl.create_default_context))
        patch.setattr(sqlite, "_PRAGMAS", (*sqlite._PRAGMAS, "synchronous = OFF"))
        yield


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch, request):
    """No test sees the developer's rooms or keys, and only a marked one loads a real encoder."""
    if not request.node.get_closest_marker("real_model"):
        monkeypatch.setattr("tertulia.engine.home.Classifiers", ScriptedClassifiers)
        monkeypatch.setattr("tertulia.engine.home.Finder", lambda: Finder(offline))
        monkeypatch.setattr("tertulia.review.transcript.load_encoder", offline)
    for name in list(os.environ):
        if name in _SETTINGS or name.endswith(("_API_KEY", "_BASE_URL")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("TERTULIA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TERTULIA_LOCAL_PORTS", "none")
    monkeypatch.setattr(caller, "BACKOFF", (0, 0))


@pytest.fixture(autouse=True)
def no_web(monkeypatch):
    """A link resolves only if it is to loopback, and no search service has an address."""

    async def resolve(host):
        if not re.fullmatch(r"localhost|::1|127(\.\d+){3}", host):
            raise socket.gaierror(f"Tests do not resolve {host}")
        return ["127.0.0.1" if host == "localhost" else host]

    monkeypatch.setattr(fetching, "resolve", resolve)
    monkeypatch.setattr(search, "ENDPOINTS", dict.fromkeys(search.ENDPOINTS, ""))
    monkeypatch.delenv("SEARXNG_URL", raising=False)


@pytest.fixture
def cast_file(tmp_path):
    path = tmp_path / "cast.toml"
    path.write_text(CAST, encoding="utf-8")
    return str(path)


@pytest.fixture
def model():
    return ScriptedModel()


@pytest.fixture
async def home(model):
    async with Home(readers=[RulesReader()]) as home:
        home.models.add(model)
        yield home


@pytest.fixture
async def reading_home(model):
    """A home with every reader, for rooms whose producer is the model."""
    async with Home() as home:
        home.models.add(model)
        yield home


@pytest.fixture
async def room(home, model, cast_file):
    return await home.enter("test", cast_file, model=model.spec, seed=1, producer="rules")


@pytest.fixture
def provider(monkeypatch):
    """A scripted server that is the default model, for tests of the installed command."""
    with ProviderServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("TERTULIA_MODEL", "openai:scripted")
        yield server


@pytest.fixture
def tertulia(capsys, monkeypatch):
    """The command, in this process."""

    def tertulia(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        status = run([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return tertulia


@pytest.fixture(scope="session")
def postgres():
    if not programs():
        pytest.skip("PostgreSQL is not installed")
    with Postgres() as server:
        yield server


@pytest.fixture
def database_url(postgres, isolated, monkeypatch):
    monkeypatch.setenv("TERTULIA_DATABASE_URL", url := postgres.new_database())
    return url
