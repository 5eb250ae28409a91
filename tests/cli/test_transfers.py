"""Rooms into and out of a home."""

import json

import pytest

from tests.casts.test_cards import FILES
from tests.founders import honest

TALK = "Speaker;Text\r\nUser;Café or pub?\r\nAnn;The café.\r\nBo;The pub.\r\nUser;Why?\r\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_imported_transcript_goes_on(tertulia, provider, tmp_path, encoding):
    (file := tmp_path / "lunch.csv").write_bytes(TALK.encode(encoding))
    assert [tertulia("import", file, "--json").json["room"] for _ in "12"] == ["lunch", "lunch 2"]
    assert tertulia("import", file, "--room", "lunch").status == 2
    assert not provider.requests
    turn = tertulia("ask", "@Bo which pub?", "--room", "lunch", "--json").json
    assert [reply["author"] for reply in turn["replies"]] == ["Bo"]
    assert "Ann: The café." in provider.requests[-1].user
    lines = tertulia("export", "lunch").lines
    assert {line["author"] for line in lines if line["role"] == "human"} == {"User"}


def test_an_archive_restores_a_room_whole(tertulia, provider, tmp_path, monkeypatch):
    provider.respond = lambda seen: honest(seen.user)
    for name in ("text", "v1", "older"):
        (tmp_path / name).write_bytes(FILES[name])
        tertulia("cast", "import", tmp_path / name, "--name", "inn")
    (notes := tmp_path / "notes.txt").write_text("The roof leaks.")
    tertulia("ask", "Hi", "--room", "r", "--cast", "inn", "--attach", notes, "--brief", "Broke.")
    assert tertulia("council", "run", "Mend it?", "--room", "r").status == 0
    archive = tertulia("export", "r", "--format", "archive").out
    assert len(json.loads(archive)["cards"]) == 3

    monkeypatch.setenv("TERTULIA_HOME", str(tmp_path / "other"))
    monkeypatch.setenv("TERTULIA_MODEL", "openai:another")
    assert "talks to openai:scripted" in tertulia("import", "-", stdin=archive.encode()).err
    assert tertulia("export", "r", "--format", "archive").out == archive
    cut = tertulia("import", "-", stdin=archive[:-40].encode())
    assert (cut.status, "damaged archive" in cut.err) == (2, True)


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion(tertulia, shell):
    assert "producer-model" in tertulia("completion", shell).out
