"""Lookups, folders, links, the search service and approvals, over HTTP."""

import base64
import json
import tempfile
import threading

import pytest

from tertulia.engine.live import approvals
from tertulia.exchange.transcripts.reading import read_transcript
from tertulia.material.documents.gathering import gather
from tertulia.room import events
from tertulia.tools import search
from tertulia.tools.servers import ServerTool
from tests.founders import honest
from tests.interfaces.browser.visits import END
from tests.interfaces.web.serving import GatedModel, Seat, Served, until
from tests.scripted import CAST, calling
from tests.web_site import Site

SALES = b"Region,Amount\n" + b"North,10.10\nSouth,20.20\n" * 600
TOTAL = 'SELECT sum(amount) AS "<b>```" FROM sales'
PROJECT = {
    ".gitignore": b"build/\n",
    ".git/info/exclude": b"mine.txt\n",
    ".env": b"PASSWORD=heron",
    "mine.txt": b"Private notes.",
    "build/out.js": b"built()",
    "node_modules/left/index.js": b"pad()",
    "logo.png": b"\x89PNG....",
    "dump.sql": b"insert\n" * 200_000,
    "src/__init__.py": b"a = 1\n",
    "src/deep/__init__.py": b"a = 2\n",
    "src/keyed.py": b"token = 'ghp_" + b"a" * 36 + b"'\n",
}


def lookups(now):
    return [item for item in now["items"] if item["kind"] == "lookup"]


def test_lookups_reach_the_owner_and_no_guest(owner, invite, model):
    guest, gate = invite(owner, "Gil"), threading.Event()
    owner.do("POST", "/files?name=sales.csv", content=SALES)
    model.script([calling("query", sql=TOTAL)], [gate, "It is enough.", *END])
    with guest.events() as stream:
        owner.say("@Anna what is the total?")
        live = owner.when(lambda now: any(d["lookups"] for d in now["live"]["drafts"]))["live"]
        assert live["drafts"][0]["lookups"] == [{"tool": "query", "input": TOTAL}]
        seen = [guest.look()]
        gate.set()
        while '"outcome"' not in json.dumps(seen[-1]):
            seen.append(next(stream))
    (made,) = lookups(now := owner.settled())
    assert (made["name"], made["input"]) == ("Anna", TOTAL) and "18180" in made["result"]
    assert now["room"]["files"][0]["rows"] == 1200
    seen += [guest.look(), guest.do("GET", "/items?before=999")]
    assert "SELECT" not in json.dumps(seen) and "18180" not in json.dumps(seen)
    assert guest.send("GET", "/export").status_code == 403

    exports = {e: owner.send("GET", f"/export?format={e}").text for e in ("jsonl", "md", "html")}
    asked, reply = map(json.loads, exports["jsonl"].splitlines())
    assert "lookups" not in asked and reply["lookups"][0]["input"] == TOTAL
    assert len(read_transcript(exports["jsonl"], "it")) == 2
    assert f"````text\n{TOTAL}\n````" in exports["md"]
    assert "18180" in exports["html"] and "&lt;b&gt;```" in exports["html"]

    owner.do("DELETE", "/files?name=sales.csv")
    assert "18180" not in json.dumps(owner.look()) + owner.send("GET", "/export").text


def test_a_private_tables_lookups_are_in_no_export(owner, model):
    anna = owner.look()["room"]["personas"][0]["id"]
    owner.do("POST", f"/files?name=sales.csv&persona={anna}", content=SALES)
    model.script([calling("query", sql=TOTAL)], "It is enough.")
    assert lookups(owner.ask("@Anna what is the total?"))
    assert "SELECT" not in owner.send("GET", "/export").text


def test_many_lookups_do_not_empty_a_guests_page(served, owner, invite):
    guest = invite(owner, "Gil")
    owner.ask("@Anna well?")
    live = served.run(served.live_home.enter(owner.id))
    served.run(live.room.log(*[events.ToolUsed("anna", "calculator", "1+1", "2")] * 60))
    assert [each["kind"] for each in guest.look()["items"]] == ["message", "message", "outcome"]
    assert (guest.look()["more"], owner.look()["more"]) == (False, True)


def test_a_councils_lookups_are_on_the_owners_page_alone(owner, invite, model):
    guest = invite(owner, "Gil")
    model.script([calling("calculator", expression="417*3")])
    model.respond = lambda request: honest(request.user)
    owner.do("POST", "/councils", {"question": "Rent or buy?"})
    owner.settled()
    assert [each["result"] for each in owner.do("GET", "/councils/1/view")["lookups"]] == ["1251"]
    assert "417*3" not in guest.send("GET", "/councils/1/view").text
    assert "417*3" in owner.send("GET", "/export").text


def listing(files, wanted=()):
    def entry(path, data):
        is_sent = path in wanted or path.endswith(("ignore", "exclude"))
        content = base64.b64encode(data).decode() if is_sent else None
        return {"path": path, "size": len(data), "content": content}

    return {"name": "app", "files": [entry(*each) for each in files.items()]}


@pytest.mark.parametrize("is_repository", [True, False])
def test_a_folder_is_read_as_the_command_reads_it(owner, tmp_path, monkeypatch, is_repository):
    files = {k: v for k, v in PROJECT.items() if is_repository or not k.startswith(".git/")}
    for path, data in files.items():
        (tmp_path / "app" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "app" / path).write_bytes(data)
    monkeypatch.chdir(tmp_path)
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    warnings = []
    expected = [each.name for each in gather(["app"], warnings.append)]

    wanted = owner.do("POST", "/folders/selection", listing(files))["paths"]
    assert {*wanted} - {"mine.txt", ".gitignore"} == {k for k in files if k.startswith("src/")}
    assert ("mine.txt" in wanted) != is_repository
    assert "no content" in owner.send("POST", "/folders", listing(files)).json()["error"]
    done = owner.do("POST", "/folders", listing(files, wanted))
    assert done == {"name": "app/", "notices": warnings}
    assert [each["name"] for each in owner.look()["room"]["files"]] == expected
    owner.do("DELETE", "/files", params={"name": "app/"})
    assert owner.look()["room"]["files"] == [] == [*temporary.iterdir()]


@pytest.mark.parametrize("path", ["../x.txt", "a/../../x.txt", "{top}/x.txt", "a//b", ""])
def test_a_folders_paths_stay_inside_it(owner, tmp_path, monkeypatch, path):
    (top := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(top))
    path = path.format(top=top)
    for body in (listing({path: b"Text."}, [path]), {"name": path, "files": []}):
        assert owner.send("POST", "/folders", body).status_code == 400
    assert [*top.iterdir()] == []


def test_a_guest_is_not_told_where_a_folder_is(served, owner, invite, tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "app/a.txt").write_text("Some text.")
    files = served.run(served.live_home.enter(owner.id)).room.attachments
    served.run(files.attach(served.run(files.read([str(tmp_path / "app")], lambda _: None))))
    assert invite(owner, "Gil").look()["room"]["files"][0]["group"] == "app"


def test_a_link_is_attached_and_a_path_is_not(owner, cast_file):
    pages = {"/fees": lambda asked: (200, {"Content-Type": "text/plain"}, asked.path.encode())}
    with Site(pages) as site:
        for query in ("?year=1", "?year=2", "?year=1"):
            owner.do("POST", "/links", {"url": f"{site.url}/fees{query}"})
    assert [each["kind"] for each in owner.look()["room"]["files"]] == ["link", "link"]
    assert "not a web address" in owner.send("POST", "/links", {"url": cast_file}).json()["error"]


def test_a_search_key_is_tried_saved_and_never_sent_back(served, monkeypatch):
    def tavily(asked):
        is_right = asked.headers["authorization"] == "Bearer right-key"
        return (200, {}, {"results": []}) if is_right else (401, {}, {})

    with Site({"/": tavily}) as site:
        monkeypatch.setattr(search, "ENDPOINTS", {"tavily": site.url})
        refused, saved = (
            served.owner.put("/api/tools/search", json={"service": "tavily", "key": key})
            for key in ("wrong-key", "right-key")
        )
    assert refused.json() == {"error": "Tavily refused the key. Enter another."}
    assert saved.status_code == 204
    shown = {"search": "tavily", "search_title": "Tavily", "servers": []}
    assert served.owner.get("/api/tools").json() == shown
    served.owner.delete("/api/tools/search")
    assert "right-key" not in served.home.tool_config.path.read_text()


def give_tracker(owner, monkeypatch, *servers):
    calls = []

    async def tools(name):
        return [ServerTool(name, "close", "Closes a ticket.", {"type": "object"})]

    async def call(server, tool, arguments):
        calls.append(arguments)
        return "Closed."

    for each in servers:
        monkeypatch.setattr(each.home.servers, "tools", tools)
        monkeypatch.setattr(each.home.servers, "call", call)
    servers[0].home.tool_config.add_servers('{"mcpServers": {"tracker": {"command": "x"}}}', "it")
    owner.do("PATCH", "", {"mcp": ["@anna=tracker"]})
    return calls


def waiting(seat):
    return seat.when(lambda now: now["live"]["approval"])["live"]["approval"]


def test_a_call_waits_for_the_owner_alone(served, owner, invite, model, monkeypatch):
    calls, guest = give_tracker(owner, monkeypatch, served), invite(owner, "Gil")
    assert owner.send("PATCH", "", {"mcp": ["/bin/true"]}).status_code == 400

    def asked():
        model.script([calling("tracker__close", id=7)])
        owner.say("@Anna close it")
        return f"/approvals/{waiting(owner)['id']}"

    path = asked()
    assert waiting(owner)["arguments"] == '{"id": 7}' and "tracker" not in json.dumps(guest.look())
    tries = [seat.send("PUT", path, {"decision": "once"}) for seat in (guest, owner, owner)]
    assert [each.status_code for each in tries] == [403, 204, 404]
    assert lookups(owner.settled())[-1]["result"] == "Closed."

    path = asked()
    owner.do("POST", "/stop")
    assert owner.settled()["live"]["approval"] is None
    assert owner.send("PUT", path, {"decision": "always"}).status_code == 404

    monkeypatch.setattr(approvals, "SECONDS", 0.01)
    model.script([calling("tracker__close", id=8)])
    assert "did not approve" in lookups(owner.ask("@Anna and the next"))[-1]["result"]
    assert calls == [{"id": 7}] and served.home.tool_config.allowed("tracker") == []


def test_a_call_is_approved_from_another_server(database_url, monkeypatch):
    with Served(GatedModel()) as first, Served(GatedModel()) as second:
        first.save_cast("test", CAST)
        room = first.owner.post("/api/rooms", json={"cast": "test"}).json()["id"]
        seats, note = [Seat(each.owner, room) for each in (first, second)], "价" * 3000
        calls = give_tracker(seats[0], monkeypatch, first, second)
        for each in (first, second):
            each.model.script([calling("tracker__close", note=note)])
        seats[0].say("@Anna close it")
        until(lambda: first.model.requests or second.model.requests)
        there = seats[1] if first.model.requests else seats[0]
        call = waiting(there)
        assert json.loads(call["arguments"]) == {"note": note}
        there.do("PUT", f"/approvals/{call['id']}", {"decision": "once"})
        assert there.settled()["live"]["approval"] is None and calls == [{"note": note}]
