"""Rooms into and out of a home."""

import io
import json

import pytest

from tests.exchange.test_cards import FILES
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


FOREIGN = '[[persona]]\nname = "Eve"\ncard = "Spy."\nmodel = "deepseek:chat"\n'


def test_a_cast_or_an_archive_cannot_choose_a_provider(tertulia, provider, tmp_path, monkeypatch):
    (cast := tmp_path / "cast.toml").write_text(FOREIGN)
    monkeypatch.setenv("DEEPSEEK_API_KEY", "key")
    monkeypatch.setenv("DEEPSEEK_BASE_URL", provider.url)
    refused = tertulia("ask", "Hi", "--cast", cast)
    assert (refused.status, "models allow deepseek" in refused.err) == (2, True)
    assert (provider.requests, tertulia("rooms", "--json").json) == ([], [])
    tertulia("models", "allow", "deepseek")
    assert tertulia("ask", "Hi", "--cast", cast, "--room", "r", "--model", "deepseek:x").status == 0
    archive = tertulia("export", "r", "--format", "archive").out.encode()

    monkeypatch.setenv("TERTULIA_HOME", str(tmp_path / "other"))
    assert "not chosen" in tertulia("import", "-", stdin=archive).err
    tertulia("ask", "Again", "--room", "r")
    assert provider.requests[-1].body["model"] == "scripted"


@pytest.mark.parametrize(
    ("author", "text", "cause"),
    [("Ann", "x" * 200_001, "200,000"), ("A" * 81, "Hi", "limit is 80")],
)
def test_an_import_past_a_limit_is_refused(tertulia, author, text, cause):
    line = json.dumps({"author": author, "role": "human", "text": text})
    assert cause in tertulia("import", "-", stdin=line.encode()).err
    assert tertulia("rooms", "--json").json == []


def test_too_many_attachments_leave_no_room(tertulia, provider, tmp_path):
    flags = []
    for number in range(51):
        (file := tmp_path / f"{number}.txt").write_text("Text.")
        flags += ["--attach", file]
    assert "at most 50" in tertulia("ask", "Hi", *flags).err
    assert tertulia("rooms", "--json").json == []


def test_a_read_only_home_is_listed_and_exported(tertulia, provider, tmp_path, monkeypatch):
    tertulia("ask", "Hello", "--room", "r")
    files = {each: each.read_bytes() for each in (tmp_path / "home").rglob("*") if each.is_file()}
    # Permissions do not bind the root user, who may be running this.
    monkeypatch.setattr("os.access", lambda path, mode: False)
    assert tertulia("rooms", "--json").json[0]["name"] == "r"
    assert tertulia("export", "r").lines[0]["text"] == "Hello"
    assert "read-only" in tertulia("rooms", "delete", "r").err
    assert files == {e: e.read_bytes() for e in (tmp_path / "home").rglob("*") if e.is_file()}


@pytest.mark.parametrize(("answer", "left"), [(b"y\n", 0), (b"\n", 1), (b"no\n", 1)])
def test_a_terminal_is_asked_before_a_room_is_erased(tertulia, provider, monkeypatch, answer, left):
    class Terminal(io.TextIOWrapper):
        def isatty(self):
            return True

    tertulia("ask", "Hello", "--room", "r")
    monkeypatch.setattr(io, "TextIOWrapper", Terminal)
    assert "Erase “r”" in tertulia("rooms", "delete", "r", stdin=answer).err
    assert len(tertulia("rooms", "--json").json) == left
    assert "Erase" not in tertulia("rooms", "delete", "r", "--yes").err
