import json

from tertulia.interfaces.cli.main import run
from tests.interfaces.web.serving import Served, until
from tests.scripted import edits


def test_the_command_prints_a_meeting_and_can_extend_and_export_it(provider, capsys, ideas):
    provider.respond = lambda seen: next(ideas)

    def meet(*arguments):
        assert run(["meet", *arguments, "--room", "m", "--json"]) == 0
        printed = capsys.readouterr()
        return json.loads(printed.out), printed.err

    report, progress = meet("What now?", "--turns", "3")
    assert (report["ended"], report["turns"], len(report["open"])) == ("turn_limit", 3, 3)
    assert progress.startswith("Up to 3 turns") and "Moderator: We start wide" in progress
    assert meet()[0]["turns"] == 3
    assert meet("--turns", "1")[0]["turns"] == 4
    assert run(["export", "m", "--format", "html"]) == 0
    assert 'id="turn-4"' in capsys.readouterr().out


def test_an_estimate_calls_no_model_and_leaves_no_room(provider, capsys):
    provider.respond = lambda seen: 1 / 0
    assert run(["meet", "What now?", "--turns", "8", "--estimate", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"turns": 8, "calls": 17, "cost": None}
    assert run(["rooms", "--json"]) == 0
    assert "room-" not in capsys.readouterr().out


def test_the_server_takes_a_panel_to_a_meeting_and_leaves_the_panel(model, ideas):
    model.respond = lambda request: next(ideas) if request.opening else edits()
    with Served(model) as served:
        owner = served.owner

        def room(room_id):
            return owner.get(f"/api/rooms/{room_id}").json()

        panel = owner.post("/api/rooms", json={}).json()["id"]
        owner.post(f"/api/rooms/{panel}/messages", json={"text": "@Otis We have one branch."})
        until(lambda: room(panel)["items"][-1]["kind"] == "outcome")
        new = {"topic": "Open another?", "turns": 2}
        meeting = owner.post(f"/api/rooms/{panel}/meeting", json=new).json()["id"]
        until(lambda: room(meeting)["room"]["meeting"]["ended"] == "turn_limit")
        assert room(panel)["room"]["meeting"] is None
        assert "one branch" in model.requests[1].user
        owner.post(f"/api/rooms/{meeting}/meeting/sittings", json={"turns": 1})
        until(lambda: len(room(meeting)["room"]["meeting"]["turns"]) == 3)
        refused = owner.post(f"/api/rooms/{meeting}/turns", json={"kind": "regenerate"})
        assert "stay on record" in refused.json()["error"]


def test_an_estimate_changes_no_room(provider, tertulia):
    tertulia("ask", "@Otis hello?", "--room", "r", "--budget", 0)
    before = tertulia("export", "r", "--format", "archive").out
    for command in (["meet"], ["council", "run"]):
        for room in ("r", "new"):
            flags = ("--room", room, "--estimate", "--mute", "Otis", "--brief", "b")
            assert tertulia(*command, "Why?", *flags).status == 0
    assert tertulia("export", "r", "--format", "archive").out == before
    assert [each["name"] for each in tertulia("rooms", "--json").json] == ["r"]
    assert tertulia("ask", "--retry", "--room", "r", "--budget", "none").status == 0


def test_a_mistyped_flag_is_no_topic(provider, tertulia):
    for command in (["meet"], ["council", "run"], ["ask"]):
        result = tertulia(*command, "--estimat")
        assert (result.status, "no option --estimat" in result.err) == (2, True)
