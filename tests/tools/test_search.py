import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from tertulia.errors import InputError, TertuliaError
from tertulia.tools import search as searching
from tertulia.tools.search import Result, SearchService, search
from tests.web_site import Site

KEY, QUERY = "key-7c1f", "lease & buy 租"
ROWS = [{"title": f"T{n}", "url": f"https://a.test/{n}"} for n in range(12)]


def query_of(asked):
    return dict(parse_qsl(urlsplit(asked.path).query))


def searxng(asked):
    assert (asked.method, query_of(asked)) == ("GET", {"q": QUERY, "format": "json"})
    rows = [row | {"content": "It's\n cheap"} for row in ROWS]
    odd = [{"url": None, "kvmap": {}}, {"url": "magnet:?xt=1", "title": "T"}]
    return 200, {}, {"results": [*odd, rows[0], *rows], "unresponsive_engines": [["a", "timeout"]]}


def brave(asked):
    if (key := asked.headers["x-subscription-token"]) != KEY:
        return 422, {}, {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID", "detail": key}}
    assert (asked.method, asked.headers["accept"]) == ("GET", "application/json")
    assert query_of(asked) == {"q": QUERY, "count": "8", "text_decorations": "false"}
    rows = [row | {"description": "It&#x27;s cheap"} for row in ROWS[:8]]
    return 200, {}, {"type": "search", "web": {"results": rows}}


def tavily(asked):
    if (key := asked.headers["authorization"]) != f"Bearer {KEY}":
        return 401, {}, {"detail": {"error": f"Unauthorized: {key}"}}
    assert (asked.method, asked.headers["content-type"]) == ("POST", "application/json")
    assert json.loads(asked.body) == {"query": QUERY, "max_results": 8}
    return 200, {}, {"results": [row | {"content": "It's cheap"} for row in ROWS[:8]]}


@pytest.fixture
def site(monkeypatch, no_web):
    with Site({"/searxng/search": searxng, "/brave": brave, "/tavily": tavily}) as site:
        endpoints = {name: f"{site.url}/{name}" for name in ("brave", "tavily")}
        monkeypatch.setattr(searching, "ENDPOINTS", endpoints)
        yield site


def service(name, site):
    url = f"http://me:{KEY}@127.0.0.1:{site.port}/searxng/"
    return SearchService.of(name, url if name == "searxng" else KEY)


@pytest.mark.parametrize("name", ["searxng", "brave", "tavily"])
async def test_each_service_gives_eight_results(name, site):
    expected = [Result(f"T{n}", f"https://a.test/{n}", "It's cheap") for n in range(8)]
    assert await search(service(name, site), QUERY) == expected


@pytest.mark.parametrize("name", ["brave", "tavily"])
@pytest.mark.parametrize("key", ["wrong-9a", "wrong-9a\nb", "wrong-9aé"])
async def test_a_bad_key_is_named_but_not_shown(name, key, site):
    with pytest.raises(InputError, match="key") as raised:
        await search(bad := SearchService(name, key=key), QUERY)
    assert "wrong-9a" not in f"{raised.value} {bad} {bad!r}"


@pytest.mark.parametrize(
    ("name", "status", "body", "cause"),
    [
        ("searxng", 403, b"", "Add json to search.formats"),
        ("searxng", 429, b"", "server.limiter"),
        ("searxng", 200, b"<html>", "did not answer with search results"),
        ("searxng", 200, {"results": [], "unresponsive_engines": [["a", "CAPTCHA"]]}, "a: CAPTCHA"),
        ("brave", 429, KEY, "rate limit"),
        ("brave", 302, b"", "status 302"),
        ("brave", 200, {}, "did not answer with search results"),
        ("tavily", 432, KEY, "quota"),
        ("tavily", 500, KEY, "status 500"),
        ("tavily", 200, {"results": [1]}, "did not answer with search results"),
    ],
)
async def test_a_failure_names_its_cause(name, status, body, cause, site):
    site.pages = dict.fromkeys(site.pages, (status, {"Location": "/tavily"}, body))
    with pytest.raises(TertuliaError, match=cause) as raised:
        await search(service(name, site), QUERY)
    assert KEY not in str(raised.value)
    assert len(site.asked) == 1


async def test_finding_nothing_is_no_error(site):
    site.pages["/brave"] = (200, {}, {"type": "search"})
    assert await search(service("brave", site), QUERY) == []


async def test_a_query_gives_searxng_no_orders(site):
    site.pages["/searxng/search"] = (200, {}, {"results": []})
    await search(service("searxng", site), "!!g rent <900 :fr site:a.test")
    assert query_of(site.asked[0])["q"] == "! ! g rent < 900 : fr site:a.test"


@pytest.mark.parametrize("query", [" ", "a" * 401, "a " * 51])
async def test_an_empty_or_long_query_is_not_sent(query, site):
    with pytest.raises(InputError, match="at most 50 words"):
        await search(service("tavily", site), query)
    assert site.asked == []


async def test_a_slow_service_is_given_up(site, monkeypatch):
    monkeypatch.setattr(searching, "SECONDS", 0.05)
    site.pages["/brave"] = site.never
    with pytest.raises(TertuliaError, match="no answer in"):
        await search(service("brave", site), QUERY)
