"""All that is around the talk: the list, paging, branches, dials, files, artifacts and ratings."""

import asyncio
import json
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tertulia.engine.home import Home
from tertulia.engine.live import live_home
from tertulia.room import events
from tests.interfaces.web.serving import Seat, until


def texts(page):
    return [item["text"] for item in page["items"] if item["kind"] == "message"]


def log(served, seat, *new):
    return served.run(served.run(served.live_home.enter(seat.id)).room.log(*new))


def test_rooms_are_named_listed_and_searched(served, new_room):
    def found(query):
        return [room["name"] for room in served.owner.get("/api/rooms", params={"q": query}).json()]

    first, second = new_room(), new_room()
    first.ask('@Anna is 100% "safe"?')
    second.ask('@Anna is 100% "safe"?')
    second.ask("@Will 房租 too?")
    names = ['is 100% "safe"? (2)', 'is 100% "safe"?']
    assert found("") == found('% "SAFE') == names
    assert (found("房租"), found("author"), found("1_0")) == (names[:1], [], [])
    first.do("PATCH", "", {"name": "Leases"})
    assert (found("leas"), first.look()["room"]["name"]) == (["Leases"], "Leases")
    assert second.send("PATCH", "", {"name": "Leases"}).status_code == 400
    assert served.owner.post("/api/rooms", json={"name": "Leases"}).status_code == 400


@pytest.mark.parametrize("elsewhere", [False, True])
def test_deleting_a_room_tells_its_viewers_and_leaves_no_trace(served, owner, invite, elsewhere):
    async def erase():
        async with Home() as home:
            await home.erase("test")

    guest = invite(owner, "Mara")
    owner.ask("@Anna remember pelican-77")
    with owner.events() as stream:
        next(stream)
        asyncio.run(erase()) if elsewhere else owner.do("DELETE")
        assert list(stream)[-1][0] == "gone"
    assert (owner.send("GET").status_code, guest.send("GET").status_code) == (404, 401)
    files = [path for path in served.home.path.rglob("*") if path.is_file()]
    served.stop()
    assert not any(b"pelican-77" in path.read_bytes() for path in files if path.exists())


def test_a_long_room_comes_a_page_at_a_time(served, owner):
    start = owner.look()["seq"]
    log(served, owner, *(events.PersonaSpoke("p", "Anna", str(number)) for number in range(120)))
    page = owner.look(after=start)
    assert (page["reset"], len(page["items"])) == (True, 50)
    seen = texts(page)
    while page["more"]:
        page = owner.do("GET", "/items", params={"before": page["items"][0]["id"]})
        seen = texts(page) + seen
    assert seen == [str(number) for number in range(120)]


def test_an_idle_room_leaves_memory_and_comes_back_whole(served, owner, monkeypatch):
    before = owner.ask("@Anna what now?")
    live = served.run(served.live_home.enter(owner.id))
    monkeypatch.setattr("tertulia.engine.live.online._PRESENT_SECONDS", 0)
    monkeypatch.setattr(live_home, "_IDLE_SECONDS", 0)
    monkeypatch.setattr(live_home, "_KEPT_ROOMS", 0)
    until(lambda: live.is_closed)
    assert owner.look()["items"] == before["items"]


def test_a_branch_ends_at_its_message(owner):
    question, first, *_ = owner.ask("@Anna @Will what now?")["items"]
    at_reply = Seat(owner.client, owner.do("POST", "/branches", {"through": first["id"]})["id"])
    branch = at_reply.settled()
    assert texts(branch) == [question["text"], first["text"]]
    assert (branch["room"]["name"], branch["items"][-1]["status"]) == ("test (2)", "answered")
    anew = Seat(owner.client, owner.do("POST", "/branches", {"through": question["id"]})["id"])
    assert first["text"] not in texts(anew.settled())
    assert anew.look()["items"][-1]["answers"] == question["id"]


def test_dials_and_the_budget_are_set_and_freed(owner):
    owner.do("PATCH", "", {"debate": 0, "budget": 2.5})
    owner.do("PATCH", "", {"brief": "I rent."})
    room = owner.look()["room"]
    assert room["dials"]["debate"] == {"level": 0, "auto": False, "suggestion": None}
    assert room["settings"]["budget"] == 2.5
    owner.do("PATCH", "", {"debate": "auto", "budget": None})
    room = owner.look()["room"]
    assert (room["dials"]["debate"]["auto"], room["settings"]["budget"]) == (True, None)
    assert "0 to 4" in owner.send("PATCH", "", {"debate": 9}).json()["error"]


def test_personas_are_muted_and_come_and_go(owner):
    anna, will, *_ = (persona["id"] for persona in owner.look()["room"]["personas"])
    owner.do("PATCH", f"/personas/{anna}", {"presence": "muted"})
    owner.do("DELETE", f"/personas/{will}")
    owner.do("POST", "/personas", {"cast": "founders", "name": "Otis"})
    seated = {each["name"]: each["presence"] for each in owner.look()["room"]["personas"]}
    assert (seated["Anna"], seated["Otis"], "Will" in seated) == ("muted", "active", False)


def test_ratings_are_kept_for_each_person(served, owner, invite):
    question, reply, end = (item["id"] for item in owner.ask("@Anna what now?")["items"])
    for item, rating in ((reply, "up"), (reply, None), (end, "helped")):
        owner.do("PUT", f"/ratings/{item}", {"rating": rating})
    assert owner.send("PUT", f"/ratings/{question}", {"rating": "up"}).status_code == 404
    served.restart()
    assert owner.look()["room"]["ratings"] == {str(end): "helped"}
    assert invite(owner, "Mara").look()["room"]["ratings"] == {}


def test_an_upload_is_its_bytes_whatever_its_name_says(owner, model, tmp_path):
    (other := tmp_path / "o.txt").write_text("The code is tapir-12.")
    name = owner.do("POST", "/files", params={"name": str(other)}, content=b"Rent is 900.")["name"]
    owner.ask("@Anna what is the rent?")
    sent = model.requests[-1].user
    assert ("Rent is 900." in sent, "tapir-12" in sent) == (True, False)
    owner.do("DELETE", "/files", params={"name": name})
    assert owner.look()["room"]["files"] == []
    picture = owner.send("POST", "/files?name=a.png", content=b"\x89PNG\r\n")
    assert "is a damaged picture" in picture.json()["error"]


def test_downloads_are_plain_text_under_a_plain_name(served, owner):
    title = '../<b>"Plan"\r\nSet-Cookie: a=b'
    log(served, owner, *(events.ArtifactWritten(1, v, "p", title, f"<i>{v}</i>") for v in (1, 2)))
    assert owner.look()["room"]["artifacts"] == [{"number": 1, "title": title, "versions": 2}]
    assert owner.do("GET", "/artifacts/1/1")["html"] == "<p>&lt;i&gt;1&lt;/i&gt;</p>\n"
    assert owner.send("GET", "/artifacts/1/3").status_code == 404
    owner.do("PATCH", "", {"name": f"计划 {title}"})
    for path in ("/artifacts/1/2?download=true", "/export?format=md"):
        headers = owner.send("GET", path).headers
        assert headers["content-type"] == "text/plain; charset=utf-8"
        named = r"""attachment; filename(="|\*=UTF-8'')[\w%-]+\.md"?"""
        assert re.fullmatch(named, headers["content-disposition"])


def test_backstage_shows_an_earlier_turn_and_what_was_sent(owner):
    end = owner.ask("@Anna what now?")["items"][-1]["id"]
    owner.ask("@Will and you?")
    backstage = owner.do("GET", "/backstage", params={"turn": end})
    assert [slot["persona"] for slot in backstage["turn"]["staging"]["slots"]] == ["Anna"]
    sent = {each["name"]: each["user"] for each in backstage["sent"]}
    assert ("heron-4417" in sent["Anna"], "heron-4417" in sent["Will"]) == (True, False)


def test_no_text_in_any_field_breaks_the_server(served, owner):
    @settings(max_examples=20)
    @given(st.text(st.characters(), max_size=30))
    @example("\ud800\x00\x1b[1m<b>")
    @example("9" * 5000)
    def check(text):
        requests = [
            ("POST", "/api/rooms", {"cast": "test", "name": text, "you": text, "brief": text}),
            ("POST", "/api/rooms", {"cast": text}),
            ("PATCH", owner.path, {"model": f"local:{text}"}),
            ("PATCH", owner.path, {"debate": text, text: 1}),
            ("PUT", f"{owner.path}/me", {"name": text}),
            ("POST", f"{owner.path}/messages", {"text": text}),
            ("POST", f"{owner.path}/turns", {"kind": "call", "personas": [text]}),
            ("POST", f"{owner.path}/turns", {"kind": text}),
            ("POST", f"{owner.path}/personas", {"cast": "founders", "name": text}),
            ("PUT", "/api/casts/mine", {"personas": [{"name": text, "card": text}]}),
            ("GET", owner.path, None),
        ]
        for method, path, body in requests:
            headers = {"content-type": "application/json"}
            response = served.owner.request(method, path, content=json.dumps(body), headers=headers)
            assert response.status_code < 500, (method, path)
            assert response.is_success or response.json()["error"]

    check()


def test_a_branch_keeps_a_budget_that_was_set_after_its_message(owner):
    sent = owner.ask("@Anna what now?")["items"][-2]["id"]
    owner.do("PATCH", "", {"budget": 1})
    branch = owner.do("POST", "/branches", {"through": sent})
    assert owner.client.get(f"/api/rooms/{branch['id']}").json()["room"]["settings"]["budget"] == 1


def test_half_a_character_in_a_models_name_is_no_server_error(owner):
    sent = {"content": rb'{"model": "openai:a\ud800"}'}
    headers = {"content-type": "application/json"}
    assert owner.client.post("/api/rooms", headers=headers, **sent).status_code < 500
    assert owner.send("PATCH", headers=headers, **sent).status_code < 500
