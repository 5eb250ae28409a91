"""Casts, models and keys."""

import asyncio
import stat

import pytest

from tertulia.engine.home import Home
from tertulia.exchange.casts.built_in import built_in_casts
from tertulia.models.caller import Caller
from tertulia.models.probe import probe
from tertulia.room.signals import Progress
from tests.interfaces.web.serving import Seat, Served, until
from tests.provider_server import ProviderServer, error
from tests.scripted import ScriptedModel, personas

KEY = "sk-planted-0123456789abcdef"
PERSONA = {"name": "Ada", "card": 'Says "hi".', "profile": "One.\nTwo ''' \\.", "ceiling": 2}


def finished(served, started):
    assert started.status_code == 202, started.text
    path = f"/api/jobs/{started.json()['id']}"
    return until(lambda: (job := served.owner.get(path).json())["state"] != "running" and job)


def choose(served, **choice):
    return finished(served, served.owner.put("/api/models/default", json=choice))


def check_from_another_process(spec):
    async def check():
        async with Home() as home:
            await probe(home.models.get(spec), Caller.unlogged(lambda _: None))

    asyncio.run(check())


def test_a_cast_is_saved_read_used_and_deleted(served, new_room):
    cast = {"style": "fiction", "examples": ["Who is there?"], "personas": [PERSONA]}
    assert served.owner.put("/api/casts/我的 cast", json=cast).status_code == 204
    read = served.owner.get("/api/casts/我的 cast").json()
    assert read["personas"][0] | PERSONA == read["personas"][0]
    assert served.owner.put("/api/casts/copy", json=read).status_code == 204
    assert served.owner.get("/api/casts/copy").json() == read
    assert new_room(cast="copy").look()["room"]["examples"] == ["Who is there?"]
    assert served.run(served.home.enter("by-name", "copy")).state.cast.style == "fiction"
    assert served.owner.delete("/api/casts/copy").status_code == 204
    listed = served.owner.get("/api/casts").json()
    assert [each["name"] for each in listed] == [*built_in_casts(), "test", "我的 cast"]
    assert all(each["examples"] for each in listed if each["built_in"])


def test_a_bad_cast_names_its_field_and_replaces_nothing(served):
    before = served.owner.get("/api/casts/test").json()
    refused = served.owner.put("/api/casts/test", json={"personas": [PERSONA, PERSONA]})
    assert refused.json()["error"].startswith("Persona 2, field “name”")
    assert served.owner.get("/api/casts/test").json() == before
    for name in ("Founders", "a.b", "..%5Cb", "x" * 300):
        assert served.owner.put(f"/api/casts/{name}", json=before).status_code == 400


def test_a_cast_is_never_read_from_a_path(served, owner, cast_file):
    for cast in (cast_file, "../../cast", "../casts/test"):
        assert served.owner.post("/api/rooms", json={"cast": cast}).status_code == 404
        assert owner.send("POST", "/personas", {"cast": cast, "name": "Anna"}).status_code == 404


def test_a_cast_is_drafted_from_a_description(served, model):
    model.script(personas("Bea"))
    wish = {"description": "A bakery", "size": 1}
    job = finished(served, served.owner.post("/api/cast-drafts", json=wish))
    assert [(each["name"], each["card"]) for each in job["cast"]["personas"]] == [
        ("Bea", "Baker: ovens.")
    ]


def test_a_download_shows_progress_and_can_be_cancelled(served):
    class Downloading(ScriptedModel):
        async def prepare(self, progress):
            progress(Progress("Downloading", 5, 10))
            await asyncio.Event().wait()

    served.home.models.add(Downloading("local:slow"))
    job = served.owner.put("/api/models/default", json={"model": "local:slow"}).json()
    progress = until(lambda: served.owner.get("/api/models").json()["job"]["progress"])
    assert progress == {"label": "Downloading", "done": 5, "total": 10}
    served.owner.delete(f"/api/jobs/{job['id']}")
    models = served.owner.get("/api/models").json()
    assert (models["job"]["state"], models["default"]) == ("failed", "openai:scripted")


def test_a_key_is_checked_kept_private_and_used_everywhere(capfd):
    with ProviderServer() as provider, Served() as served:
        assert served.owner.get("/api/me").json()["first_run"]
        choice = {"model": "mine:big", "key": KEY, "url": provider.url}
        provider.script(error(401, f"Incorrect API key provided: {KEY}."))
        refused = choose(served, **choice)
        assert "rejected the API key" in refused["error"]
        assert served.owner.get("/api/me").json()["first_run"]
        assert not (keys := served.home.path / "keys.json").exists()

        assert choose(served, **choice)["state"] == "done"
        assert stat.S_IMODE(keys.stat().st_mode) == 0o600
        seat = Seat(served.owner, served.owner.post("/api/rooms", json={}).json()["id"])
        provider.script(error(401, f"Incorrect API key provided: {KEY}."))
        seat.ask("@Otis hello there")
        check_from_another_process("mine:big")
        assert {seen.headers["authorization"] for seen in provider.requests} == {f"Bearer {KEY}"}

        paths = ("/api/models", seat.path, f"{seat.path}/backstage", f"{seat.path}/export")
        shown = [refused["error"], *(served.owner.get(path).text for path in paths)]
        assert '"key":"saved"' in shown[1]
        served.owner.delete("/api/models/keys/mine")
        seat.ask("@Otis and now?")
        assert "authorization" not in provider.requests[-1].headers
    assert KEY not in "".join((*shown, *capfd.readouterr()))
    files = [path for path in served.home.path.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in files)


def test_a_saved_key_goes_only_to_the_server_that_it_was_checked_against(provider, monkeypatch):
    with ProviderServer() as other, Served() as served:
        assert choose(served, model="openai:big", key=KEY)["state"] == "done"
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        check_from_another_process("openai:big")
        assert KEY not in str(other.requests[0].headers)


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ({"model": "opnai:big"}, "Did you mean"),
        ({"model": "openai:big", "key": "two words"}, "holds a space"),
        ({"model": "anthropic:big", "key": KEY}, "ANTHROPIC_API_KEY is set"),
        ({"model": "local:smollm2-135m", "key": KEY}, "goes with a hosted model"),
        ({"model": "openai:big", "url": "http://127.0.0.1:9/v1"}, "cannot name a server"),
    ],
)
def test_a_bad_choice_is_explained(served, provider, monkeypatch, choice, cause):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", provider.origin)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "from-the-environment")
    assert cause in choose(served, **choice)["error"]
    assert provider.requests == []
