"""Who gets in, and what they can see and do once in."""

import json
import re

import pytest
from fastapi.routing import APIRoute

from tertulia.interfaces.web import rate_limit
from tertulia.models.base import Fault, ModelError
from tertulia.room import events
from tests.interfaces.web.serving import TOKEN, Seat, until
from tests.scripted import HANG

# The secret in an invite's address is its own proof.
OPEN_TO_ALL = {
    ("GET", "/health"),
    ("HEAD", "/health"),
    ("GET", "/words/{language}"),
    ("GET", "/invite/{secret}"),
    ("GET", "/api/invites/{secret}"),
    ("POST", "/api/invites/{secret}"),
}
OPEN_TO_ANY_GUEST = {("GET", "/"), ("GET", "/api/me")}
OPEN_TO_ITS_GUESTS = {("GET", "/rooms/{room}"), ("GET", "/rooms/{room}/councils/{number}")} | {
    (method, f"/api/rooms/{{room}}{path}")
    for method, paths in {
        "GET": [
            "",
            "/items",
            "/avatars/{persona}",
            "/events",
            "/artifacts/{number}/{version}",
            "/councils/{number}/view",
        ],
        "POST": ["/messages", "/turns", "/stop", "/typing"],
        "PUT": ["/messages/{item}", "/me", "/ratings/{item}"],
        "DELETE": ["/instructions/{instruction}"],
    }.items()
    for path in paths
}


def every_route(app):
    def walk(routes):
        for route in routes:
            if isinstance(route, APIRoute):
                yield from ((method, route.path) for method in route.methods)
            elif hasattr(route, "original_router"):
                yield from walk(route.original_router.routes)
            else:
                assert route.path in ("/static", "/static/record", "/static/report")

    found = set(walk(app.routes))
    documented = {
        (m.upper(), path.replace("{model}", "{model:path}") if "/v1" in path else path)
        for path, ms in app.openapi()["paths"].items()
        for m in ms
    }
    assert found > documented
    return found


def statuses(client, routes, room):
    def status(method, path):
        address = re.sub(r"{\w+}", "1", path.replace("{room}", room))
        with client.stream(method, address, json=None if method == "GET" else {}) as response:
            return response.status_code

    return {route: status(*route) for route in routes}


@pytest.fixture
def unlimited(monkeypatch):
    monkeypatch.setattr(rate_limit.Allowances, "spend", lambda *_: None)


def test_every_route_refuses_whoever_has_no_right_to_it(served, owner, new_room, invite, unlimited):
    routes = every_route(served.server.app)
    guest, outsider = invite(owner, "Mara"), invite(new_room(), "Tom")
    before = owner.ask("@Anna what now?")
    closed = routes - OPEN_TO_ALL
    for stranger in (served.client(), served.client("a-wrong-token")):
        assert statuses(stranger, closed, owner.id) == dict.fromkeys(closed, 401)
    closed -= OPEN_TO_ANY_GUEST
    assert statuses(outsider.client, closed, owner.id) == dict.fromkeys(closed, 403)
    assert statuses(outsider.client, closed, "no-such-room") == dict.fromkeys(closed, 403)
    closed -= OPEN_TO_ITS_GUESTS
    assert statuses(guest.client, closed, owner.id) == dict.fromkeys(closed, 403)
    assert {401, 403}.isdisjoint(statuses(guest.client, OPEN_TO_ITS_GUESTS, owner.id).values())
    assert guest.send("POST", "/turns", {"kind": "regenerate"}).status_code == 403
    assert set(statuses(served.client(), OPEN_TO_ALL, owner.id).values()) <= {200, 400, 404}
    assert owner.look()["seq"] == before["seq"]


def test_nothing_private_reaches_a_guest(served, owner, new_room, invite, model, unlimited):
    new_room(name="room-of-badger-1")
    guest, anna = invite(owner, "Mara"), owner.look()["room"]["personas"][0]["id"]
    owner.do("PATCH", "", {"brief": "I owe stoat-2.", "budget": None})
    query = {"name": "vole-3.txt", "persona": anna}
    owner.do("POST", "/files", params=query, content=b"The code is shrew-4.")
    live = served.run(served.live_home.enter(owner.id))
    private = [
        events.Committed(anna, 1, "Which?", "marten-5"),
        events.Conferred("weasel-6"),
        events.Withheld(anna, "Anna", "ferret-7", "repeat", dropped=True),
        events.Noticed("It is in vole-3.txt.", urgent=True),
    ]
    model.script(ModelError(Fault.BAD_KEY, "mink-8 refused the key."), "A fine answer.")
    with guest.events() as stream:
        seen = [next(stream)]
        owner.ask("@Anna what now?")
        owner.ask("@Anna and now?")
        opened = events.TurnOpened(live.state.asked, "off", 0, live.state.turns[-1].staging)
        last = served.run(live.room.log(opened, *private, events.TurnClosed("failed", "sable-9")))
        while seen[-1][1]["seq"] < last:
            seen.append(next(stream))
    shown = json.dumps(seen)
    for method, path in every_route(served.server.app):
        if method == "GET" and not path.endswith("/events"):
            address = re.sub(r"{\w+}", "1", path.replace("{room}", owner.id))
            shown += guest.client.get(address, params={"before": last + 1}).text
    secrets = ["heron-4417", "otter-9920", "lynx-3051", "badger-1", "stoat-2", "vole-3", "shrew-4"]
    secrets += ["marten-5", "weasel-6", "ferret-7", "mink-8", "sable-9"]
    assert "A fine answer." in shown
    assert [secret for secret in (*secrets, TOKEN, model.spec) if secret in shown] == []
    owners = json.dumps([owner.look(), owner.do("GET", "/backstage")])
    assert [secret for secret in secrets if secret not in owners] == ["badger-1"]


def test_a_guest_is_not_told_why_a_moderator_failed(owner, invite, model, unlimited):
    guest = invite(owner, "Mara")
    owner.do("POST", "/meeting", {"topic": "Should we move?", "turns": 4})
    notices = [item["text"] for item in owner.settled()["items"] if item["kind"] == "notice"]
    assert any(model.spec in notice for notice in notices)
    assert model.spec not in json.dumps(guest.look())


def test_the_server_says_who_wrote_a_message(owner, invite):
    guest = invite(owner, "Anna")
    assert guest.send("POST", "/messages", {"text": "Hi", "author": "Ola"}).status_code == 400
    assert "already called Ola" in guest.send("PUT", "/me", {"name": "ola"}).json()["error"]
    mine = owner.say("@Will hello there")
    assert guest.send("PUT", f"/messages/{mine}", {"text": "I resign."}).status_code == 400
    guest.say("@Will hello from me")
    people = [i["name"] for i in owner.settled()["items"] if i.get("role") == "human"]
    assert people == ["Ola", "Anna (guest)"]


def test_the_owner_sees_which_guest_stopped_a_turn(owner, invite, model):
    guest = invite(owner, "Mara")
    model.script([HANG])
    owner.say("@Anna what now?")
    until(lambda: model.requests)
    guest.do("POST", "/stop")
    assert owner.settled()["items"][-1]["why"] == "Mara stopped this turn."


def test_a_guest_cannot_take_the_name_of_an_owner_who_has_not_spoken(served, new_room):
    link = new_room(you=None).do("POST", "/invites")["path"].replace("/invite", "/api/invites")
    assert served.client().post(link, json={"name": "User"}).status_code == 400


def test_revoking_an_invite_ends_its_guests_access_and_no_other(served, owner, invite):
    mara, tom = invite(owner, "Mara"), invite(owner, "Tom")
    first, _ = owner.do("GET", "/invites")
    assert first["guests"] == ["Mara"]
    with mara.events() as stream:
        next(stream)
        owner.do("DELETE", f"/invites/{first['id']}")
        owner.say("@Anna now that she has gone")
        rest = list(stream)
    assert rest[-1][0] == "gone"
    assert "has gone" not in json.dumps(rest)
    served.restart()
    assert (mara.send("GET").status_code, tom.send("GET").status_code) == (401, 200)
    assert served.client().get(first["path"]).status_code == 404


def test_a_branch_does_not_let_the_guests_in(owner, invite):
    guest = invite(owner, "Mara")
    branch = owner.do("POST", "/branches", {"through": owner.say("@Anna what now?")})
    assert Seat(guest.client, branch["id"]).send("GET").status_code == 403


def test_a_guest_who_floods_is_slowed_and_can_still_look(owner, invite, monkeypatch):
    monkeypatch.setattr(rate_limit, "monotonic", lambda: 0.0)
    guest = invite(owner, "Mara")
    sent = [guest.send("POST", "/messages", {"text": "@Ola hello"}) for _ in range(11)]
    assert [response.status_code for response in sent] == [201] * 10 + [429]
    assert guest.send("GET").status_code == 200
    monkeypatch.setattr(rate_limit, "monotonic", lambda: 1.0 + int(sent[-1].headers["retry-after"]))
    assert guest.say("@Ola hello again")


def test_a_token_is_traded_for_a_cookie_that_writes_only_from_our_pages(served):
    browser = served.client()
    assert browser.get("/?token=wrong").status_code == 401
    arrival = browser.get(f"/settings?token={TOKEN}")
    assert (arrival.status_code, arrival.headers["location"]) == (303, "/settings")
    cookie = arrival.headers["set-cookie"]
    assert ("HttpOnly" in cookie, "SameSite" in cookie, TOKEN in cookie) == (True, True, False)
    assert "script-src 'self';" in browser.get("/settings").headers["content-security-policy"]

    def create(**headers):
        return browser.post("/api/rooms", json={}, headers=headers).status_code

    ours = {"x-tertulia": "1"}
    assert create() == 403
    assert create(**ours, origin="http://127.0.0.1:1") == create(**ours, origin="null") == 403
    assert (
        create(**ours, origin=served.url) == create(**ours, origin="https://rooms.example") == 201
    )


def test_the_ticket_given_to_the_browser_works_once(served):
    link = f"/?token={served.credentials.new_ticket()}"
    assert [served.client().get(link).status_code for _ in range(2)] == [303, 401]
    assert served.client().get("/?token=").status_code == 401


def test_only_known_host_names_are_served(served):
    def get(host):
        return served.owner.get("/health", headers={"host": host})

    for host in ("localhost:1", "[::1]:80", "192.0.2.7", "Rooms.Example"):
        assert get(host).status_code == 200
    for host in ("localhost.other.example", "127.0.0.1.other.example", "[", ""):
        assert get(host).status_code == 403
    assert "--allow-host other.example" in get("other.example:80").json()["error"]


def test_a_refusal_page_shows_markup_as_text(served):
    page = served.owner.get("/health", headers={"accept": "text/html", "origin": "<b>bold</b>"})
    assert ("&lt;b&gt;bold" in page.text, "<b>" in page.text) == (True, False)


@pytest.mark.parametrize("declared", [True, False])
def test_a_body_past_the_limit_is_refused(owner, monkeypatch, declared):
    monkeypatch.setattr("tertulia.interfaces.web.guard._BODY_BYTES", 100)
    body = json.dumps({"text": "word " * 100}).encode()
    headers = {"content-type": "application/json"}
    sent = owner.send("POST", "/messages", content=body if declared else [body], headers=headers)
    assert sent.status_code == 413
    assert owner.send("POST", "/files?name=a.txt", content=body).status_code == 201
