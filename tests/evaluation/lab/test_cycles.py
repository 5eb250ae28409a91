"""The lab, through the command."""

import json
import re
from dataclasses import replace

import pytest

from tertulia.evaluation.lab import suites
from tertulia.evaluation.lab.engineering import _single_changes
from tertulia.evaluation.lab.entity import Entity, in_brief
from tertulia.evaluation.lab.folder import Folder, read_history
from tertulia.evaluation.lab.history import Candidate, Experiment
from tertulia.models.base import Fault, Finish, ModelError
from tertulia.models.registry import Registry
from tests.evaluation.lab.actors import WIDER, Actors, agent, is_staff
from tests.scripted import ScriptedModel, calling

DEVELOPMENT = suites.generated("development", "1 0", "standard")


@pytest.fixture
def actors():
    return Actors()


@pytest.fixture
def model(actors, monkeypatch):
    model = ScriptedModel(price=1e-6)
    model.respond = actors
    monkeypatch.setattr(Registry, "get", lambda self, spec: model)
    monkeypatch.setenv("TERTULIA_MODEL", model.spec)
    return model


@pytest.fixture
def folder(tertulia, tmp_path, model):
    assert tertulia("lab", "init", tmp_path / "agent", "--seed", 1).status == 0
    return tmp_path / "agent"


@pytest.fixture
def lab(tertulia, folder):
    return lambda command, *flags, **more: tertulia("lab", command, folder, *flags, **more)


def files(folder):
    return [(folder / name).read_bytes() for name in ("system.md", "config.json")]


def configure(folder, **settings):
    (folder / "config.json").write_text(json.dumps(settings))


def forgetful(prompt):
    """Its weakest family is memory."""
    known = (task for task in DEVELOPMENT if not task.setup and task.question in prompt)
    return next((f"ANSWER: {task.answers[0]}" for task in known), agent(prompt))


def test_memory_is_three_in_eight_until_top_k_is_raised(lab, folder):
    assert lab("eval", "--json").json["scores"]["memory"] == 37.5
    configure(folder, memory={"topK": 12})
    report = lab("eval", "--json").json
    assert (report["scores"]["memory"], report["version"]) == (100, 1)


def test_a_cycle_keeps_the_gain_and_shows_no_founder_a_hidden_task(lab, folder, model, actors):
    actors.agent, first = forgetful, files(folder)
    report = lab("cycle", "--json").json
    (cycle,) = report["experiments"]
    assert (cycle["objective"], cycle["outcome"], report["version"]) == ("memory", "kept", 1)
    assert (cycle["before"]["scores"]["memory"], report["scores"]["memory"]) == (37.5, 100)
    assert json.loads(files(folder)[1])["memory"]["topK"] == 12
    assert cycle["usage"]["calls"] == len(model.requests)

    shown = "\n".join(each.system + each.user for each in model.requests if is_staff(each))
    with Folder.opened(folder) as opened:
        hidden = [task for draw in (0, 1) for task in opened.suite("hidden", "standard", draw)]
        failed = [task for task in opened.suite("development", "standard") if task.setup]
    assert failed[0].answers[0] in shown
    assert not [t for t in hidden if t.question in shown and t.answers[0] in shown]
    assert not [t for t in hidden if t.setup and t.setup[0] in shown]

    assert '+    "topK": 12' in lab("history", 1).out
    assert lab("rollback", 0).status == 0
    assert files(folder) == first
    assert len(lab("history", "--json").json["versions"]) == 2


def test_deleting_the_room_of_a_cycle_names_its_lab(lab, tertulia):
    lab("cycle", "--size", "quick")
    (room,) = tertulia("rooms", "--json").json
    assert "The lab “agent” will lose" in tertulia("rooms", "delete", room["name"]).err


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        ({"../cases.csv": "x"}, "'../cases.csv' is wrong"),
        ({"config.json": {"memory.topK": 999}}, "from 0 to 50"),
        ({"config.json": {"model": "best"}}, "no setting"),
        ({"config.json": {"memory.topK": 3}}, "changes nothing"),
        ({"system.md": {"add": "word " * 400}}, "too large"),
        ({"system.md": {"remove": "absent", "add": "x"}}, "exactly once"),
        ({"system.md": {"add": "Be kind."}}, "no clear gain"),
        ("copy", "copies a test"),
        ("veto", "It overreaches"),
    ],
)
def test_a_bad_edit_leaves_the_agent_alone(lab, folder, actors, edit, why):
    if edit == "copy":
        failure = lab("eval", "--suite", "development", "--size", "quick", "--json").json
        edit = {"system.md": {"add": failure["failures"][0]["input"]}}
    actors.approves = edit != "veto"
    actors.edit, first = actors.edit if edit == "veto" else edit, files(folder)
    (cycle,) = lab("cycle", "--size", "quick", "--json").json["experiments"]
    assert cycle["outcome"] == "rejected"
    assert why in cycle["why"]
    assert files(folder) == first


def test_the_next_council_and_the_history_say_what_was_changed(lab, folder, actors):
    actors.edit = {"config.json": {"temperature": 0.5}, "system.md": {"add": "Be kind."}}
    first, second = lab("cycle", "--size", "quick", "--cycles", 2, "--json").json["experiments"]
    change = "temperature = 0.5; the prompt gains “Be kind.”"
    assert change not in first["question"]
    assert change in second["question"]
    (folder / "system.md").write_text("Be\nright.")
    assert lab("eval", "--size", "quick").status == 0
    shown = " ".join(lab("history").out.split())
    assert f"{change} It scored" in shown
    assert "edited: the prompt gains “Be right.”; the prompt loses “You are a" in shown


def test_an_edit_late_in_a_paragraph_is_what_the_history_quotes():
    start = "You help the customers of a bicycle shop, and cite its policy in each answer. " * 2
    old, new = (Entity.read(start + end, "{}") for end in ("Never guess.", "Say UNKNOWN."))
    assert in_brief(old, new) == "the prompt gains “Say UNKNOWN.”; the prompt loses “Never guess.”"


def test_giving_up_a_cycle_costs_nothing(lab, model):
    assert lab("cycle", "--abandon").status == 2
    model.respond = lambda request: ModelError(Fault.BAD_KEY, "Bad key.")
    assert lab("cycle", "--size", "quick").status == 1
    calls = len(model.requests)
    (cycle,) = lab("cycle", "--abandon", "--json").json["experiments"]
    assert (cycle["outcome"], len(model.requests)) == ("abandoned", calls)


@pytest.mark.parametrize("breaks_at", [10, 61, 64, 67, 68, 69, 110])
def test_a_failed_run_is_not_scored_and_resumes_without_paying_twice(lab, model, actors, breaks_at):
    answered = []

    def flaky(request):
        if len(answered) == breaks_at and is_down:
            return ModelError(Fault.NO_CREDIT, "There is no credit.")
        answered.append(request)
        return actors(request)

    actors.edit = WIDER | {"system.md": {"add": "Trust the latest."}}
    model.respond, is_down = flaky, True
    failed = lab("cycle", "--size", "quick", "--json")
    assert (failed.status, failed.json["experiments"][0]["outcome"]) == (1, "open")
    assert "no credit" in failed.err
    is_down = False
    (cycle,) = lab("cycle", "--size", "quick", "--json").json["experiments"]
    assert cycle["after"]["scores"]["memory"] == 100
    assert len(answered) == len(set(answered)) == cycle["usage"]["calls"]


@pytest.mark.parametrize(
    "failure", [ModelError(Fault.REFUSED, "It declined."), "", ["So", Finish(hit_cap=True)]]
)
def test_a_refusal_counts_neither_way(lab, model, failure):
    model.script(failure)
    report = lab("eval", "--size", "quick", "--json").json
    assert (report["tasks"], report["unscored"]) == (29, 1)


def test_a_budget_holds_over_several_cycles(lab):
    result = lab("cycle", "--cycles", 9, "--size", "quick", "--budget", 0.06, "--json")
    assert result.status == 1
    assert len(result.json["experiments"]) > 1
    assert 0.04 < result.json["usage"]["cost"] <= 0.06


def test_a_crash_between_the_two_files_is_made_good(lab, folder):
    configure(folder, formatRepair=True)
    with Folder.opened(folder) as opened:
        opened.history.current, opened.history.is_switching = 0, True
        opened.save()
    with Folder.opened(folder):
        assert json.loads(files(folder)[1])["formatRepair"] is False


def test_a_broken_file_is_named_and_a_rollback_sets_it_aside(lab, folder):
    (folder / "config.json").write_text('{"temperature": "warm"}')
    result = lab("eval")
    assert result.status == 2
    assert "temperature must be a number" in result.err
    assert lab("rollback", 5).status == lab("init").status == 2
    mended = lab("rollback", 0)
    assert mended.status == lab("eval", "--size", "quick").status == 0
    assert "warm" in (aside := next(folder.glob("history/*-config.json"))).read_text()
    assert aside.name in "".join(mended.err.split())


def test_own_cases_take_the_place_of_the_built_in_ones(lab, folder, model, actors):
    rows = "".join(f"Ticket {n},{'UNKNOWN' if n % 2 else 'refund'}\n" for n in range(30))
    (folder / "cases.csv").write_text(f"Question,Answer\n{rows}")
    report = lab("cycle", "--json").json
    assert [*report["scores"]] == ["cases", "efficiency"]
    shown = {t for r in model.requests if is_staff(r) for t in re.findall(r"Ticket \d+", r.user)}
    with Folder.opened(folder) as opened:
        hidden = {task.question for task in opened.suite("hidden", "standard")}
    assert shown
    assert len(hidden) == 20
    assert not shown & hidden


def test_a_chat_remembers_uses_tools_and_repairs_its_format(lab, folder, model):
    configure(folder, formatRepair=True, memory={"write": "extract"}, temperature=0.9)
    model.script("Noted.", "ANSWER: ok", "Omar's desk is F12.")
    assert lab("chat", "--json", stdin=b"Omar sits at F12.\n").json["answer"] == "ok"
    model.script([calling("calculator", expression="6*7")], "ANSWER: 42", "NONE")
    lab("chat", stdin=b"What is 6*7?\n")
    asked = model.requests[-2]
    assert "- Omar's desk is F12." in asked.user
    assert (asked.later[1].parts[0].text, asked.temperature) == ("42", 0.9)
    assert read_history(folder).current == 1


def test_a_small_engineer_can_change_only_what_the_decision_names():
    entity = Entity("Be brief.", Entity.first().settings)
    changes = _single_changes(entity, "Turn on format repair, and add date_calc.")
    assert [json.loads(json.loads(each)) for each in changes] == [
        {"tools": ["calculator", "date_calc"]},
        {"formatRepair": True},
    ]
    assert _single_changes(entity, "Tell it to check its sums.") == []


def test_a_small_model_edits_only_the_persons_prompt_and_cannot_judge(lab, folder, model, actors):
    model.traits = replace(model.traits, small=True)
    (folder / "system.md").write_text("Sort it.")
    (folder / "cases.csv").write_text("input,expected\n" + "".join(f"Q{n},a\n" for n in range(12)))
    with Folder.opened(folder) as opened:
        opened.history.experiments.append(Experiment(1, question="How?"))
        opened.history.experiments[0].candidates = [Candidate("Warm", "Raise the temperature.")]
        opened.save()
    (cycle,) = lab("cycle", "--json").json["experiments"]
    assert "only system.md may change" in cycle["why"]
    assert r'"{" "\"system.md\"" ": {' in model.requests[0].grammar
    (folder / "rubric.md").write_text("Be right.")
    assert "too small" in lab("eval").err
