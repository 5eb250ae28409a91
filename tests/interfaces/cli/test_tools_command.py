import json

from tertulia.tools import search
from tests.mcp_shop import definition
from tests.web_site import Site

FOUND = (200, {}, {"results": [{"title": "T", "url": "https://a.test/"}]})


def test_a_service_is_saved_only_if_it_answers(tertulia, monkeypatch):
    with Site({"/search": (403, {}, b""), "/tavily": FOUND}) as site:
        refused = tertulia("tools", "search", "searxng", site.url)
        assert refused.status == 2 and "search.formats" in refused.err
        assert tertulia("tools", "--json").json["search"] is None
        site.pages["/search"] = FOUND
        assert tertulia("tools", "search", "searxng", site.url).status == 0
        assert f"SearXNG at {site.url}" in tertulia("tools").out

        monkeypatch.setitem(search.ENDPOINTS, "tavily", f"{site.url}/tavily")
        assert "Set TAVILY_API_KEY" in tertulia("tools", "search", "tavily").err
        given = tertulia("tools", "search", "tavily", "tvly-7c1f")
        assert given.status == 2 and "7c1f" not in given.err
        monkeypatch.setenv("TAVILY_API_KEY", "tvly-7c1f")
        assert tertulia("tools", "search", "tavily").out.startswith("Tavily answers.")
    assert tertulia("tools", "--json").json["search"] == "tavily"
    tertulia("tools", "search", "off")
    assert "Search: off" in tertulia("tools").out


def test_a_server_is_added_checked_allowed_and_removed(tertulia):
    assert tertulia("tools", "add", "-", stdin=definition().encode()).out.startswith("Added shop.")
    assert tertulia("tools", "allow", "shop", "add").status == 0
    assert "Adds two numbers. (runs without asking)" in tertulia("tools", "check", "shop").out
    assert tertulia("tools", "--json").json["servers"]["shop"]["allowed"] == ["add"]
    assert [tertulia("tools", "revoke", "shop", "add").status for _ in range(2)] == [0, 2]
    assert [tertulia("tools", "remove", "shop").status for _ in range(2)] == [0, 2]


def test_a_listing_shows_no_key(tertulia, tmp_path):
    local = {"command": "run", "args": ["--key=7c1f"], "env": {"K": "7c1f"}, "disabled": True}
    remote = {"url": "https://me:7c1f@a.test/7c1f?k=7c1f", "headers": {"K": "7c1f"}}
    (file := tmp_path / "mcp.json").write_text(json.dumps({"servers": {"a": local, "b": remote}}))
    tertulia("tools", "add", file)
    shown = tertulia("tools").out
    assert "run (disabled)" in shown and "https://a.test (asks before each call)" in shown
    assert "7c1f" not in shown + tertulia("tools", "--json").out


def test_a_host_is_trusted_under_one_spelling(tertulia):
    for host in ("Wiki.test", "http://wiki.test:81/a", "wiki.test:81", "::1", "[::1]"):
        assert tertulia("tools", "trust", host).status == 0
    assert tertulia("tools", "trust", "*.test").status == 2
    assert tertulia("tools", "--json").json["trusted_hosts"] == ["::1", "wiki.test"]
    assert [tertulia("tools", "untrust", "WIKI.test").status for _ in range(2)] == [0, 2]
