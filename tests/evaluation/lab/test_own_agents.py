"""The person's own prompts, rubrics, programs and scorers, through the command."""

import json
import re
import shlex
import shutil
import sys

import psutil
import pytest

from tests.evaluation.lab.actors import is_staff
from tests.founders import ballot, honest, proposal, role_of, round_of, titles_in

PROMPT = "Sort the ticket: billing or bug. Reply with only one word.\n"
CASES = "input,expected\n" + "".join(
    f"{kind} {n},{label}\n"
    for kind, label in (("Charge", "billing"), ("Refund", "billing"), ("Crash", "bug"))
    for n in range(10)
)
BOT = """import sys, pathlib
prompt = (pathlib.Path(__file__).resolve().parent / "prompts/Sort.txt").read_text()
kind = sys.stdin.read().split()[0]
pathlib.Path("log").write_text(kind)
print("billing" if kind + " is billing" in prompt else "bug")
"""
PYTHON = shlex.quote(sys.executable) + " -S"


class Staff:
    """The council ranks its proposals in this order, and the engineer adds each as it stands."""

    def __init__(self):
        self.file, self.judge = "system.md", lambda reply: 10 * ("billing" in reply)
        self.plans = {
            "Prompts": "Be calm.",
            "Teaches": "Charge is billing.",
            "Finds": "Charge is billing. Refund is billing.",
        }

    def __call__(self, seen):
        said = seen.user
        if not is_staff(seen):
            return "billing" if f"{said.split()[0]} is billing" in seen.system else "bug"
        if said.startswith("Mark an agent's"):
            mark = self.judge(re.search(r"replied:\n  (.*)", said)[1])
            return json.dumps({"findings": "It names no desk.", "mark": mark})
        if "You are the engineer" in said:
            return json.dumps({self.file: {"add": re.search(r"experiment:\n  (.*)", said)[1]}})
        if "Review that edit" in said:
            return '{"findings": "None.", "approve": true}'
        match round_of(said):
            case "proposal":
                return proposal(
                    str([*self.plans].index(role_of(said))), change=self.plans[role_of(said)]
                )
            case "ballot":
                return ballot([9 - int(each) for each in titles_in(said)])
            case "revision":
                return json.dumps(json.loads(honest(said)) | {"change": self.plans["Prompts"]})
        return honest(said)


@pytest.fixture
def staff(provider):
    provider.respond = Staff()
    return provider.respond


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine.md").write_text(PROMPT)
    (tmp_path / "mine.csv").write_text(CASES)
    return tmp_path / "agent"


@pytest.fixture
def lab(tertulia, folder, staff, monkeypatch):
    monkeypatch.chdir(folder.parent)
    return lambda command, *flags, **more: tertulia("lab", command, folder, *flags, **more)


@pytest.fixture
def program(lab, folder, staff):
    (folder / "prompts").mkdir(parents=True)
    (folder / "prompts/Sort.txt").write_bytes(PROMPT.replace("\n", "\r\n").encode())
    (folder / "bot.py").write_text(BOT)
    (folder / "config.json").write_text("mine")
    staff.file = "prompts/Sort.txt"
    flags = ["--program", f"{PYTHON} bot.py", "--prompt-file", staff.file, "--cases", "mine.csv"]
    assert lab("init", *flags).status == 0
    return folder / staff.file


def init(lab, *flags):
    made = lab("init", "--prompt", "mine.md", "--cases", "mine.csv", *flags)
    assert made.status == 0, made.err


def told(result):
    return " ".join((result.out + result.err).split())


@pytest.mark.parametrize("has_cases_at_first", [True, False])
def test_the_prompt_is_sent_as_it_is(lab, folder, provider, has_cases_at_first):
    init(lab) if has_cases_at_first else lab("init", "--prompt", "mine.md")
    (folder / "cases.csv").write_text(CASES)
    report = lab("eval", "--suite", "development", "--json").json
    lab("chat", stdin=b"Crash 1\nCrash 2\n")
    assert len(provider.requests) == 12
    for seen in provider.requests:
        assert (seen.system, seen.body.get("tools")) == (PROMPT, None)
        assert re.fullmatch(r"\w+ \d", seen.user)
    assert {(each["expected"], each["reply"]) for each in report["failures"]} == {
        ("billing", "bug")
    }
    assert report["capability"] == 100 - 10 * len(report["failures"])


def test_a_template_is_filled_from_the_cases_but_never_with_the_answer(lab, folder, provider):
    (folder.parent / "mine.md").write_text("For {{ shop_name }}: {input} {expected}")
    (folder.parent / "mine.csv").write_text("input,expected,Shop name\na,x,A\n{text},y,B\nc,z,C\n")
    init(lab)
    lab("eval"), lab("eval", "--suite", "development")
    assert "For B: {text} {expected}" in [seen.user for seen in provider.requests]


def test_only_the_best_candidate_meets_the_hidden_cases(lab, folder, provider, staff):
    init(lab)
    (cycle,) = lab("cycle", "--json").json["experiments"]
    assert [each["decision"] for each in cycle["candidates"]] == [*staff.plans.values()]
    scores = [each["development"]["capability"] for each in cycle["candidates"]]
    assert cycle["development"]["capability"] == scores[0] < scores[1] < scores[2] == 100
    assert (cycle["outcome"], cycle["after"]["capability"]) == ("kept", 100)
    assert (folder / "system.md").read_text() == f"{PROMPT}{staff.plans['Finds']}\n"
    prompts = [seen.system for seen in provider.requests if not is_staff(seen)]
    assert sorted(map(prompts.count, set(prompts))) == [10, 10, 30, 30]

    again = lab("cycle", "--json")
    assert (again.status, again.json["usage"]["calls"], len(again.json["experiments"])) == (0, 0, 1)
    assert "even a perfect version" in again.json["stopped"]


@pytest.mark.parametrize(("wrong", "calls", "why"), [(0, 10, "scores 100"), (1, 30, "short on 1")])
def test_no_council_sits_when_no_gain_is_possible(lab, folder, provider, wrong, calls, why):
    init(lab)
    right = dict(row.split(",") for row in CASES.splitlines())
    # The first is a development case, and the last a hidden one.
    provider.respond = lambda seen: (
        "no" if wrong and len(provider.requests) in (1, 30) else right[seen.user]
    )
    assert why in told(lab("cycle", "--parallel", 1))
    assert len(provider.requests) == calls


def test_a_gain_that_changes_the_form_of_replies_is_not_kept(lab, folder, provider, staff):
    init(lab, "--match", "contains")
    provider.respond = lambda seen: (
        staff(seen) + (" for sure" if not is_staff(seen) and seen.system != PROMPT else "")
    )
    (cycle,) = lab("cycle", "--json").json["experiments"]
    assert (cycle["outcome"], cycle["candidate"]) == ("rejected", None)
    assert cycle["candidates"][2]["development"]["capability"] == 100
    assert "no longer a bare answer" in cycle["candidates"][2]["why"]


def test_a_rubrics_judge_is_checked_against_the_persons_marks(lab, folder, provider, staff):
    (folder.parent / "mine.csv").write_text(re.sub(",.*", "", CASES))
    (folder.parent / "good.md").write_text("Name the desk.")
    marks = "input,reply,mark\na,billing,5\nb,billing too,4\nc,no,1\nd,billing no,2\n"
    (folder.parent / "marks.csv").write_text(marks)
    init(lab, "--rubric", "good.md", "--marks", "marks.csv", "--judge", "openai:judge")
    report = lab("cycle", "--json").json
    (cycle,) = report["experiments"]
    assert (cycle["outcome"], cycle["before"]["capability"]) == ("kept", 0)
    assert cycle["after"]["judge"] == {"model": "openai:judge", "marks": 4, "agreement": 75}
    assert "Name the desk." in cycle["question"]
    assert "Why: It names no desk." in cycle["question"]
    assert "better 75% of the time" in told(lab("history"))

    staff.judge, calls = lambda reply: 7, len(provider.requests)
    refused = lab("eval", "--judge", "openai:lazy")
    assert (refused.status, len(provider.requests) - calls) == (2, 4)
    assert "better 50% of the time" in told(refused)


def test_a_program_is_improved_in_a_copy_and_restored_byte_for_byte(lab, folder, program):
    program.chmod(0o644)
    first = program.read_bytes(), program.stat().st_mode
    (cycle,) = lab("cycle", "--json").json["experiments"]
    assert (cycle["outcome"], cycle["after"]["capability"]) == ("kept", 100)
    assert "Refund is billing." in program.read_text()
    assert lab("chat", "--json", stdin=b"Refund $(touch x); 1\n").json["reply"] == "billing"
    assert lab("rollback", 0).status == 0
    assert (program.read_bytes(), program.stat().st_mode) == first
    assert (folder / "config.json").read_text() == "mine"
    assert not [name for name in ("log", "x", "system.md") if (folder / name).exists()]
    (folder / "bot.py").write_text("print('other')")
    assert lab("eval", "--json").json["capability"] == 0
    assert "without its prompt files" in lab("cycle", "--json").json["stopped"]


@pytest.mark.parametrize("file", ["lab.toml", "bot.py", "cases.csv", "../mine.md"])
def test_an_edit_reaches_only_the_prompt_files(lab, folder, program, staff, file):
    staff.file, first = file, (folder / file).read_bytes()
    (cycle,) = lab("cycle", "--json", "--candidates", 1).json["experiments"]
    assert "only prompts/Sort.txt may change" in cycle["why"]
    assert (folder / file).read_bytes() == first


@pytest.mark.parametrize(
    ("command", "file", "cause"),
    [
        ("python bot.py", "bot.py", "never edits code"),
        ("python bot.py", "../mine.md", "must be inside"),
        ("python bot.py", "rubric.md", "belongs to the lab"),
        ("sh run.txt", "run.txt", "run as a command"),
        ("python bot.py | tee log", "a.txt", "no shell"),
        ("python bot.py", "absent.txt", "Cannot read"),
    ],
)
def test_a_program_that_cannot_be_set_up_leaves_nothing(lab, folder, command, file, cause):
    made = lab("init", "--cases", "mine.csv", "--program", command, "--prompt-file", file)
    assert (made.status, folder.exists()) == (2, False)
    assert cause in told(made)


def test_a_copied_or_changed_lab_runs_no_command_until_allowed(lab, tertulia, folder, program):
    copy = shutil.copytree(folder, folder.parent / "copy")
    for command in ("eval", "cycle", "chat"):
        assert "lab allow" in told(tertulia("lab", command, copy, stdin=b"Hi\n"))
    options = folder / "lab.toml"
    options.write_text(options.read_text().replace('"-S"', '"-SE"'))
    assert lab("chat", stdin=b"Hi\n").status == 2
    assert "-SE bot.py" in told(lab("allow"))
    assert lab("chat", stdin=b"Hi\n").status == 0


def test_a_program_that_fails_or_hangs_is_not_scored(lab, folder, program, monkeypatch):
    monkeypatch.setenv("MY_KEY", "opensesame")
    (folder / "bot.py").write_text("import os; raise KeyError(os.environ['MY_KEY'])")
    assert "status 1: “KeyError: '…'”" in told(lab("eval"))
    pids = folder.parent / "pids"
    pids.touch()
    note = f"print(os.getpid(), file=open({str(pids)!r}, 'a'), flush=True)"
    (folder / "bot.py").write_text(f"import os, time; {note}; time.sleep(60)")
    with (folder / "lab.toml").open("a") as options:
        options.write("seconds = 0.3\n")
    assert "took over 0.3 seconds" in told(lab("eval"))
    assert not [pid for pid in pids.read_text().split() if psutil.pid_exists(int(pid))]


def test_the_persons_scorer_marks_each_reply(lab, folder):
    init(lab, "--scorer", f"{PYTHON} score.py")
    (folder / "score.py").write_text(
        "import json, sys; case = json.load(sys.stdin)\n"
        "print(1 if case['reply'] == case['expected'] else '0.5 Half of ' + case['input'])"
    )
    failure = lab("eval", "--suite", "development", "--json").json["failures"][0]
    assert (failure["score"], failure["why"]) == (50, f"Half of {failure['input']}")
    (folder / "score.py").write_text("1 / 0")
    assert "nothing was scored" in told(lab("eval"))
