import json
import re

import pytest
from markdown_it import MarkdownIt
from prompt_toolkit.document import Document

from tertulia.exchange.casts.built_in import load_cast
from tertulia.interfaces.cli.keyboard import RoomCompleter
from tests.provider_server import error


def test_ask_prints_a_turn(tertulia, provider, cast_file):
    provider.script("Sleep on it.")
    flags = ("--cast", cast_file, "--room", "r", "--json", "--producer", "rules")
    result = tertulia("ask", "-", *flags, stdin=b"@doc ok?")
    turn = result.json
    assert (result.status, turn["room"], turn["status"]) == (0, "r", "answered")
    assert turn["replies"] == [{"author": "Dr. O'Neil", "text": "Sleep on it.", "trimmed": False}]
    assert turn["staging"]["addressed"] == ["Dr. O'Neil"]
    assert set(turn["staging"]) >= {"mode", "aside", "distress", "artifact", "dials", "why"}
    assert set(turn["staging"]["slots"][0]) >= {"persona", "size", "role", "sentences", "punch"}
    expected = {"calls": 1, "input_tokens": 10, "output_tokens": 5, "cost": None}
    assert turn["usage"].items() >= expected.items()


def test_five_failures_have_five_messages_and_lose_nothing(tertulia, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-planted-0123456789")
    answers = {
        "bad_key": error(401, "Incorrect API key: sk-planted-0123456789"),
        "no_credit": error(429, "Quota.", type="insufficient_quota"),
        "unknown_model": error(404, "The model does not exist.", code="model_not_found"),
        "rate_limit": error(429, "Slow down.", {"retry-after": 0}),
        "overflow": error(400, "Too long.", code="context_length_exceeded"),
    }
    messages = set()
    for fault, answer in answers.items():
        provider.respond = lambda seen, answer=answer: answer
        result = tertulia("ask", f"@Otis about {fault}", "--room", "r", "--json")
        (failure,) = result.json["failures"]
        assert (result.status, result.json["status"], failure["fault"]) == (1, "failed", fault)
        assert failure["message"] in result.err
        assert "sk-planted" not in result.out + result.err
        messages.add(failure["message"])
    assert len(messages) == len(tertulia("export", "r").lines) == 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", " "], "empty"),
        (["ask"], "message"),
        (["ask", "Hi", "--model", "gpt-4o"], "PROVIDER:NAME"),
        (["ask", "Hi", "--model", "opnai:x"], "Did you mean “openai:x”"),
        (["ask", "Hi", "--model", "local:nope"], "no local model"),
        (["ask", "Hi", "--cast", "missing.toml"], "missing.toml"),
        (["ask", "Hi", "--budget", "nan"], "budget"),
        (["ask", "Hi", "--history", "5"], "history"),
        (["ask", "Hi", "--producer", "clever"], "clever"),
        (["ask", "Hi", "--mute", "Gandalf"], "Gandalf"),
        (["ask", "Hi", "--as", ""], "name"),
        (["ask", "--retry", "--room", "nowhere"], "no room"),
        (["export", "nowhere"], "no room"),
        (["rooms", "delete", "nowhere"], "no room"),
        (["models", "add", "mine", "http://me:key@localhost/v1"], "no key"),
        (["models", "set", "openai:x", "--window", "5"], "window"),
        (["frobnicate"], "frobnicate"),
    ],
)
def test_bad_input_is_one_sentence_and_makes_no_room(tertulia, provider, arguments, cause):
    result = tertulia(*arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err
    assert tertulia("rooms", "--json").json == provider.requests == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_piped_chat_is_a_turn_a_line(tertulia, provider, encoding):
    typed = "@Otis one\u2028line\r\n\r\n/mute Dex\r\n/call Priya\r\n/cost\r\n/etc/hosts is 坏的\r\n"
    result = tertulia("chat", "--json", "--room", "r", stdin=typed.encode(encoding))
    assert [turn["replies"][0]["author"] for turn in result.lines[:2]] == ["Otis", "Priya"]
    assert (result.status, len(result.lines)) == (0, 3)
    said = [line["text"] for line in tertulia("export", "r").lines if line["role"] == "human"]
    assert said == ["@Otis one\u2028line", "/etc/hosts is 坏的"]


def test_chat_commands(tertulia, provider):
    typed = b"@Otis hi\n/why\n/sent Otis\n/name Mara\n/help\n/cast\n/nope\n/retry\n/quit\nunread\n"
    result = tertulia("chat", stdin=typed)
    assert (result.status, result.out) == (2, "Otis: Fine.\n\n" * 2)
    for shown in ("You asked Otis", provider.requests[0].user, "now Mara", "no command /nope"):
        assert shown in result.err


def test_a_chat_with_nothing_said_leaves_no_room(tertulia, provider):
    assert tertulia("chat").status == 0
    assert tertulia("rooms", "--json").json == []


def test_rooms_are_listed_renamed_and_deleted(tertulia, provider):
    name = tertulia("ask", "@Otis hi", "--json").json["room"]
    assert tertulia("rooms", "rename", name, "Δ 价格 a/b?").status == 0
    assert "2 messages  Δ 价格 a/b?" in tertulia("rooms").out
    assert tertulia("rooms", "delete", "Δ 价格 a/b?").status == 0
    assert tertulia("rooms", "--json").json == []


def test_in_a_markdown_export_text_stays_text(tertulia, provider):
    message = "@Otis <script>x</script> ![](http://a.example/p.png) \\<i>\n```\n<b>open"
    tertulia("ask", message, "--room", "<u>r</u>", "--as", "*M*")
    html = MarkdownIt().render(tertulia("export", "<u>r</u>", "--format", "md").out)
    assert not re.search("<(script|img|u|i|b|em)[ >]", html)
    assert "<code>&lt;b&gt;open" in html
    assert "<strong>Otis</strong>" in html


def test_stage_generates_no_voice(tertulia, provider, tmp_path):
    cast = [{"name": name, "card": "A lane."} for name in ("Ann", "Ann Lee", "李明")]
    cases = [
        {"cast": cast, "transcript": [{"author": "Mara", "role": "human", "text": text}]}
        for text in ("@Ann Lee, will it work?", "请问李明怎么看？")
    ]
    path = tmp_path / "cases.jsonl"
    path.write_text("\r\n".join(map(json.dumps, cases)) + "\r\n\r\n", "utf-8-sig", newline="")
    stagings = tertulia("stage", path, "--json", "--producer", "rules").lines
    assert [[slot["persona"] for slot in s["slots"]] for s in stagings] == [["Ann Lee"], ["李明"]]
    assert provider.requests == []

    path.write_text(json.dumps(cases[0]) + '\n{"cast": [{"name": "Ann"}]}')
    result = tertulia("stage", path, "--json")
    assert (result.status, result.out) == (2, "")
    assert "cases.jsonl, line 2, field “cast.0.card”" in result.err


def test_a_key_in_the_environment_chooses_nothing(tertulia, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-planted")
    result = tertulia("models", "--json")
    assert result.json["default"] == "local:smollm3-3b"
    assert "sk-planted" not in result.out


def test_a_default_is_checked_and_old_rooms_keep_their_model(tertulia, provider, monkeypatch):
    tertulia("ask", "@Otis hi", "--room", "old", "--no-echo-check")
    monkeypatch.delenv("TERTULIA_MODEL")
    assert tertulia("models", "add", "mine", provider.url).status == 0
    provider.script(error(404, "No such model.", code="model_not_found"))
    assert tertulia("models", "use", "mine:retired").status == 1
    assert tertulia("models", "--json").json["default"].startswith("local:")
    assert tertulia("models", "use", "mine:big").status == 0
    tertulia("models", "set", "mine:big", "--input-price", "1", "--output-price", "2")
    assert tertulia("ask", "@Otis hi", "--json").json["usage"]["cost"] == pytest.approx(20e-6)
    tertulia("ask", "@Otis hi", "--room", "old")
    assert [seen.model for seen in provider.requests[-2:]] == ["big", "scripted"]


def test_a_room_begun_on_ones_own_server_does_not_go_to_the_vendor(tertulia, provider, monkeypatch):
    tertulia("ask", "@Otis hi", "--room", "r")
    monkeypatch.delenv("OPENAI_BASE_URL")
    result = tertulia("ask", "@Otis hi", "--room", "r")
    assert (result.status, "OPENAI_BASE_URL" in result.err) == (2, True)


def test_a_printed_cast_can_be_used_as_ones_own(tertulia, tmp_path):
    (path := tmp_path / "mine.toml").write_text(tertulia("cast", "show", "chaguan").out, "utf-8")
    assert load_cast(str(path)) == load_cast("chaguan")
    assert "Marguerite" in tertulia("cast").out


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("hi @dr. o", ["Dr. O'Neil"]), ("@doc", ["Dr. O'Neil"]), ("问＠李", ["李明"]), ("me@a", [])],
)
def test_completion(cast_file, typed, offered):
    completer = RoomCompleter(lambda: [persona.card for persona in load_cast(cast_file).personas])
    assert [found.text for found in completer.get_completions(Document(typed), None)] == offered


def test_files_documents_and_company_in_a_chat(tertulia, provider, tmp_path):
    (notes := tmp_path / "my notes.txt").write_text("The rent is 900.")
    provider.script("Fine.", "# Plan\n\nPay it.")
    typed = (
        f"/attach @Otis={notes}\n@Otis hi\nMake it a doc.\n/save {tmp_path}\n"
        "/join Noor from design-review\n/leave Dex\n/continue 1\n/cast\n/detach my notes.txt\n"
    )
    result = tertulia("chat", "--room", "r", "--json", stdin=typed.encode())
    assert (result.status, len(result.lines)) == (0, 3)
    assert "The rent is 900." in provider.requests[0].user
    assert "File: my notes.txt (for Otis)" in result.err
    assert (tmp_path / "artifact-1-plan-v1.md").read_text() == "# Plan\n\nPay it.\n"
    assert tertulia("artifacts", "r", "--json").json == result.lines[1]["artifacts"]

    result = tertulia("ask", "Hi", "--attach", tmp_path / "missing.pdf")
    assert (result.status, len(tertulia("rooms", "--json").json)) == (2, 1)


@pytest.mark.parametrize("command", ["import", "stage", "review"])
def test_standard_input_has_a_files_limit(tertulia, command):
    result = tertulia(command, "-", stdin=b"a" * 32_000_001)
    assert (result.status, "over the limit of 32 MB" in result.err) == (2, True)


def test_a_full_disk_is_named_and_spoils_no_room(tertulia, provider, monkeypatch):
    for room in "ab":
        assert tertulia("ask", "@Otis hello?", "--room", room).status == 0
    before = [tertulia("export", room).out for room in "ab"]
    with monkeypatch.context() as full:
        # The file may not grow, and SQLite reports that as it does a full disk.
        full.setattr("tertulia.store.sqlite._PRAGMAS", ["max_page_count = 1"])
        result = tertulia("ask", "word " * 30_000, "--room", "a")
        assert (result.status, "disk is full" in result.err) == (1, True)
        assert [tertulia("export", room).out for room in "ab"] == before
    assert tertulia("ask", "@Otis again?", "--room", "a").status == 0
