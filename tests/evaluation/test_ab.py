"""Replays, through the command."""

import json
import re

import pytest

from tertulia.evaluation.ab.study import Pair, Side, Studies, Study
from tertulia.exchange.transcripts.message import Message
from tests import judges
from tests.provider_server import Reply

WALL = " ".join(f"Point {n} is about the matter numbered {n * 7}." for n in range(30))


@pytest.fixture
def talk(tmp_path):
    rows = [
        {"author": author, "role": role, "text": f"{text} {n}?"}
        for n in range(8)
        for author, role, text in (("Sam", "human", "Buy lot"), ("Anna", "persona", "Why lot"))
    ]
    (path := tmp_path / "talk.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture
def ab(tertulia, provider, talk):
    def ab(*flags, judge=judges.sound, a="off", b="rules"):
        provider.respond = lambda s: judge(s.user) if judges.is_judging(s.system) else WALL
        return tertulia("ab", talk, "--a", a, "--b", b, *flags)

    return ab


def test_the_fence_wins_with_a_judge_that_likes_it_short(ab, provider):
    report = ab("--judge", "openai:judge", "--json").json
    assert report["pairs"] == 8
    assert report["measures"]["turn_total"]["reading"] == "lower in B"
    assert report["measures"]["win_rate"]["b"] > 0.7
    asked = " ".join(s.user for s in provider.requests if judges.is_judging(s.system))
    assert "producer" not in asked


def test_an_unreliable_judge_gives_no_win_rate(ab):
    shown = ab("--judge", "openai:judge", judge=judges.first_always).out
    assert "unreliable" in shown
    assert "Win rate" not in shown
    assert "Concision" not in shown


def test_identical_arms_and_no_room_left_behind(ab, tertulia):
    assert ab("--json", a="rules").json["verdict"] == "no clear difference"
    assert tertulia("rooms", "--json").json == []


def test_a_longer_run_pays_only_for_the_new_turns(ab, provider, tertulia):
    assert ab("--turns", 3, "--name", "n", "--json").json["pairs"] == 3
    calls = len(provider.requests)
    ab("--turns", 3, "--name", "n")
    assert len(provider.requests) == calls
    assert ab("--name", "n", "--json").json["pairs"] == 8
    assert "compares other settings" in ab("--name", "n", b="local").err
    assert tertulia("ab", "--name", "n", "--delete").status == 0
    assert "no comparison called" in tertulia("ab", "--name", "n").err


def test_edited_prompts_reach_their_arm_alone(ab, provider, tmp_path):
    (tmp_path / "own" / "en").mkdir(parents=True)
    (tmp_path / "own" / "en" / "rules.j2").write_text("Speak like a pirate.")
    ab("--turns", 2, a="rules", b=f"rules,prompts={tmp_path / 'own'}")
    pirates = ["pirate" in seen.system + seen.user for seen in provider.requests]
    assert 0 < sum(pirates) < len(pirates)


@pytest.mark.parametrize(
    ("arm", "cause"),
    [("colour=red", "not a setting"), ("producer=wise", "Choose from"), ("prompts=x", "copies")],
)
def test_a_bad_arm_costs_nothing(ab, provider, arm, cause):
    result = ab(b=arm)
    assert result.status != 0
    assert cause in result.err
    assert not provider.requests


@pytest.mark.parametrize(
    ("text", "status", "cause"),
    [
        (b"Hi.\n{% if", 2, "rules.j2, line 2"),
        (b"caf\xe9", 2, "UTF-8"),
        (b"{{ nope }}", 1, "'nope'"),
    ],
)
def test_a_faulty_template_is_named(ab, tmp_path, text, status, cause):
    (folder := tmp_path / "own" / "en").mkdir(parents=True)
    (folder / "rules.j2").write_bytes(text)
    result = ab(b=f"prompts={folder.parent}")
    said = " ".join(result.err.split())
    assert (result.status, cause in said, "unexpected went" in said) == (status, True, False)


def test_a_changed_template_is_a_new_comparison(ab, tmp_path):
    (folder := tmp_path / "own" / "en").mkdir(parents=True)
    names = set()
    for text in ("Rhyme.", "Whisper."):
        (folder / "rules.j2").write_text(text)
        names.add(ab("--turns", 1, "--json", b=f"prompts={folder.parent}").json["name"])
    assert len(names) == 2


def test_a_refused_turn_is_left_out(ab, provider):
    provider.script(Reply([], finish="content_filter"))
    shown = ab("--parallel", 1).out
    assert "Over 7 pairs" in shown
    assert "1 turns are left out" in shown


def test_the_panel_is_compared_with_one_assistant_on_a_list_of_questions(
    tertulia, provider, tmp_path
):
    (questions := tmp_path / "questions.txt").write_text("Make it a doc.\r\n\r\nRent or buy?\r\n")
    provider.respond = lambda s: "Rent." if "helpful assistant" in s.system else f"# Plan\n\n{WALL}"
    flags = "--a", "assistant", "--cast", "kitchen-table", "--json"
    report = tertulia("ab", "--questions", questions, *flags).json
    assert (report["pairs"], report["measures"]["turn_total"]["a"]) == (2, 5)
    # Half of the panel's turns are a document, which counts as read.
    assert report["measures"]["turn_total"]["b"] > len(WALL) / 2
    plain = [s for s in provider.requests if "helpful assistant" in s.system]
    assert sorted(s.user for s in plain) == ["Make it a doc.", "Rent or buy?"]
    assert not any("Walter" in s.system for s in plain)
    assert "one plain assistant" in tertulia("ab").out


def test_an_assistant_takes_no_panel_settings_and_no_live_rooms(ab, tertulia):
    assert "only a model" in ab(a="assistant,debate=4").err
    assert tertulia("experiment", "start", "x", "--b", "assistant").status == 2


def test_no_name_tells_the_judge_which_side_is_the_assistant(ab, provider):
    ab("--judge", "openai:judge", "--turns", 1, a="assistant")
    asked = [s.user for s in provider.requests if judges.is_judging(s.system) and "lot" in s.user]
    turns = [each.partition("</conversation>")[2] for each in asked if "Point 0" in each]
    assert turns
    assert all("#1: " in each and not re.search("Assistant:|Anna:", each) for each in turns)


async def test_no_name_tells_a_person_which_side_is_the_assistant(home):
    panel = [Message("Ann Lee", "Rent."), Message("Bo", "Ann is wrong about Annecy.")]
    sides = Side([Message("Assistant", "Hire an Assistant.")], 0), Side(panel, 0)
    kept, study = Studies(home.store), Study("s", ({"assistant": "on"}, {}), "secret")
    await kept.keep(study, "key", Pair([], sides=sides))
    (pair,) = await kept.awaiting_votes(study)
    assert sorted([pair.left, pair.right], key=len) == [
        [Message("#1", "Hire an Assistant.")],
        [Message("#1", "Rent."), Message("#2", "#1 is wrong about Annecy.")],
    ]
