"""The installed command, in processes of its own."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tertulia.engine.home import Home
from tests.provider_server import HANG, Reply
from tests.real_model import smallest_model

COMMAND = str(Path(sys.executable).with_name("tertulia"))


def start(*arguments, **environment):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    if arguments[0] != "export" and "--model" not in arguments:
        arguments += ("--producer", "rules")
    return subprocess.Popen([COMMAND, *arguments], env=os.environ | environment, **pipes)


def finish(process, stdin=b""):
    out, err = process.communicate(stdin, timeout=600)
    assert b"Traceback" not in err
    return out


def hang(provider):
    called = threading.Event()
    provider.respond = lambda seen: "Fine." if called.is_set() else called.set() or Reply([HANG])
    return called


async def state_of(name):
    async with Home() as home:
        return (await home.open(name)).state


async def test_processes_that_share_a_room_answer_each_message_once(provider):
    provider.respond = lambda seen: Reply([0.05, "Fine."])
    chats = [
        start("chat", "--room", "r", "--json", "--no-echo-check", "--as", name)
        for name in ("Mara", "Tom", "Eve")
    ]
    for chat in chats:
        chat.stdin.write(b"@Otis one\n@Otis two\n@Otis three\n")
        chat.stdin.flush()
    reported = [json.loads(line) for chat in chats for line in finish(chat).splitlines()]
    assert [turn["status"] for turn in reported] == ["answered"] * 9
    state = await state_of("r")
    answered = [line for turn in state.turns for line in turn.messages]
    assert answered == [line for line in state.lines if line.role == "human"]
    assert len(answered) == 9
    assert [len(turn.replies) for turn in state.turns] == [1] * len(provider.requests)


async def test_a_killed_turn_loses_no_message_and_is_closed(provider):
    called = hang(provider)
    doomed = start("ask", "@Otis first", "--room", "r")
    assert called.wait(120)
    doomed.kill()
    finish(doomed)
    assert finish(start("ask", "@Otis second", "--room", "r")).strip() == b"Otis: Fine."
    assert "User: @Otis first" in provider.requests[-1].user
    assert [turn.status for turn in (await state_of("r")).turns] == ["failed", "answered"]


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_stops_the_turn_and_the_chat_goes_on(provider):
    called = hang(provider)
    chat = start("chat", "--json")
    chat.stdin.write(b"@Otis first\n")
    chat.stdin.flush()
    assert called.wait(120)
    chat.send_signal(signal.SIGINT)
    assert provider.requests[0].disconnected.wait(120)
    turns = map(json.loads, finish(chat, b"@Otis second\n").splitlines())
    assert [turn["status"] for turn in turns] == ["stopped", "answered"]


def test_a_cp1252_console_cannot_crash_it_or_lose_text(provider):
    text = "Δ 价格 🙂 a/b?"
    provider.respond = lambda seen: f"Café {text}"
    legacy = {"PYTHONIOENCODING": "cp1252"}
    shown = finish(start("ask", "-", "--room", "r", **legacy), f"@Otis {text}".encode())
    assert shown.decode("cp1252").startswith("Otis: Café ?")
    turn = json.loads(finish(start("ask", "@Otis again", "--room", "r", "--json", **legacy)))
    assert turn["replies"][0]["text"] == f"Café {text}"
    assert text in finish(start("export", "r", **legacy)).decode().split("\n")[0]


@pytest.mark.real_model
def test_a_real_model_answers_within_its_ceilings():
    asking = start(
        *("ask", "@Otis @Dex Raise money or bootstrap?", "--json", "--seed", "1"),
        *("--model", f"local:{smallest_model()}"),
    )
    turn = json.loads(finish(asking))
    assert (asking.returncode, turn["status"], turn["usage"]["cost"]) == (0, "answered", 0)
    ceilings = {slot["persona"]: slot["sentences"][1] for slot in turn["staging"]["slots"]}
    assert len(turn["replies"]) + len(turn["passed"]) >= 2
    for reply in turn["replies"]:
        assert 0 < len(reply["text"]) < 240 * ceilings[reply["author"]] + 500
    # Sampled words differ between processors, but later seats always reuse the first one's prefix.
    assert turn["usage"]["cached_tokens"] > 0
