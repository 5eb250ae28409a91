import json
import sys

import pytest

from tertulia.errors import InputError
from tertulia.tools.config import ToolConfig
from tertulia.tools.search import SearchService


@pytest.fixture
def config(tmp_path):
    return ToolConfig(tmp_path / "home")


def listing(key="mcpServers", **servers):
    return json.dumps({key: servers})


def test_a_saved_service_or_off_comes_before_the_variables(config, monkeypatch):
    assert config.search_service() is None
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-1")
    assert config.search_service() == SearchService("tavily", key="tvly-1")
    other = ToolConfig(config.path.parent)
    other.set_search(SearchService("brave", key="b-1"))
    assert config.search_service() == SearchService("brave", key="b-1")
    assert sys.platform == "win32" or config.path.stat().st_mode & 0o777 == 0o600
    other.set_search(None)
    assert config.search_service() is None
    assert "b-1" not in config.path.read_text()


def test_a_changed_or_removed_server_loses_its_allowed_tools(config):
    first = {"command": "a", "env": {"PORT": 80}, "autoApprove": ["write"]}
    assert config.add_servers(listing(a=first, b=first), "f") == ["a", "b"]
    config.allow("a", "read")
    config.allow("b", "read")
    config.add_servers(listing("servers", a=first, b=first | {"env": {"PORT": 81}}), "f")
    assert (config.allowed("a"), config.allowed("b")) == (["read"], [])
    assert config.servers()["a"].env == {"PORT": "80"}
    config.remove_server("a")
    config.add_servers(listing(a=first), "f")
    assert not config.is_allowed("a", "read")


def test_a_program_runs_in_the_folder_where_it_was_added(config, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config.add_servers(listing(a={"command": "a"}, b={"command": "b", "cwd": "sub"}), "f")
    assert [each.cwd for each in config.servers().values()] == [
        f"{tmp_path}",
        f"{tmp_path / 'sub'}",
    ]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("7c1f", "either a"),
        ({"command": "a", "url": "http://a.test/7c1f"}, "either a"),
        ({"command": "a", "args": "7c1f"}, "faulty “args”"),
        ({"command": "a", "env": {"K": ["7c1f"]}}, "faulty “env”"),
        ({"command": "a", "env": {"K": "${input:7c1f}"}}, "Write the values"),
        ({"command": "a", "envFile": ".env"}, "Write the values"),
        ({"url": "ws://a.test/7c1f"}, "starts with http"),
        ({"url": "http://a.test", "headers": {"K": "7c1f\n"}}, "malformed"),
    ],
)
def test_a_faulty_server_is_refused_with_its_whole_file(entry, cause, config):
    with pytest.raises(InputError, match=f"In f, the server “bad” .*{cause}") as raised:
        config.add_servers(listing(good={"command": "a"}, bad=entry), "f")
    assert "7c1f" not in str(raised.value)
    assert config.servers() == {}


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"mcpServers": {}}', "[" * 5000, "// a\n{}"])
def test_a_file_with_no_servers_is_refused(text, config):
    with pytest.raises(InputError, match=r"^f (is not JSON|lists no MCP servers)"):
        config.add_servers(text, "f")


def test_a_damaged_file_is_not_quoted_or_overwritten(config):
    config.trust("wiki.test")
    config.path.write_text('{"search": "7c1f"}')
    with pytest.raises(InputError, match="is damaged") as raised:
        config.trust("other.test")
    assert "7c1f" not in str(raised.value)
    assert "7c1f" in config.path.read_text()
