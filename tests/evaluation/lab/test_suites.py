"""Tasks, their checks, and the rule that keeps a change."""

import random

import pytest

from tertulia.errors import InputError
from tertulia.evaluation.lab import suites
from tertulia.evaluation.lab.cases import read_cases
from tertulia.evaluation.lab.scoring import Result, needs, rule_on, scores_of
from tertulia.evaluation.lab.tasks import Task

TASKS = suites.generated("hidden", "seed", "standard")


def results(chance, rng, tokens=500, tasks=TASKS):
    replies = [f"ANSWER: {t.answers[0] if rng.random() < chance(t) else '?'}" for t in tasks]
    return [
        Result(task, reply, 100 * task.accepts(reply), used=(tokens, 1))
        for task, reply in zip(tasks, replies, strict=True)
    ]


def test_suites_repeat_by_seed_and_never_share_a_task():
    assert suites.generated("hidden", "seed", "standard") == TASKS
    hidden, shown = (
        {task.key for seed in "abc" for task in suites.generated(side, seed, "thorough")}
        for side in ("hidden", "development")
    )
    assert len(hidden) > 1400
    assert not hidden & shown


def test_a_memory_task_has_sixteen_facts_in_eight_conversations_with_corrections():
    for task in (each for each in TASKS if each.family == "memory"):
        told = " ".join(task.setup)
        assert (len(task.setup), told.count(" is "), told.count("Correction")) == (8, 20, 4)
        last = told.rpartition(task.question[len("What is ") : -1])[2]
        assert last.startswith(f" is {task.answers[0]}.")


def test_the_weights():
    only_memory = results(lambda task: task.family == "memory", random.Random(0))
    assert scores_of("m", only_memory).capability == 18 + 10


@pytest.mark.parametrize(
    ("answer", "reply", "is_right"),
    [
        ("1200", "So:\n**ANSWER:** $1,200.00", True),
        ("Tuesday", "ANSWER: Monday\nNo, wait.\nAnswer: tuesday.", True),
        ("Yes", "ANSWER: **Yes**.", True),
        ("42", "**ANSWER: 42**", True),
        ("42", "ANSWER:\n`42`", True),
        ("A*", "ANSWER: A*", True),
        ("12", "12", False),
        ("12", "ANSWER: 12 or 13", False),
        ("12", "ANSWER: -12", False),
        ("007", "ANSWER: 7", False),
        ("1" * 30, f"ANSWER: {'1' * 29}2", False),
    ],
)
def test_an_answer_is_checked_exactly(answer, reply, is_right):
    assert Task("f", "q", (answer,)).accepts(reply) is is_right


@pytest.mark.parametrize("size", ["quick", "standard"])
@pytest.mark.parametrize("skill", [0.1, 0.5, 0.9])
def test_a_change_with_no_effect_is_seldom_kept(size, skill):
    rng, tasks = random.Random(1), suites.generated("hidden", "seed", size)

    def run():
        return results(lambda _: skill, rng, tasks=tasks)

    assert sum(rule_on(run(), run()).keeps for _ in range(100)) <= 10


def test_a_gain_is_refused_if_a_family_falls_or_it_is_a_trifle():
    rng = random.Random(0)
    before = results(lambda task: task.family == "planning", rng, tokens=1300)
    assert rule_on(before, results(lambda _: True, rng, tokens=1400)).keeps
    traded = rule_on(before, results(lambda task: task.family != "planning", rng))
    assert (traded.keeps, traded.gain.sign) == (False, 1)
    assert "planning fell" in traded.why
    assert not rule_on(before, results(lambda task: task.family == "planning", rng)).keeps


def test_recent_attempts_lower_the_need():
    scores = {"memory": 40, "planning": 60}
    assert [*needs(scores, [])] == ["memory", "planning"]
    assert [*needs(scores, ["memory"])] == ["planning", "memory"]


@pytest.mark.parametrize(
    "text",
    [
        "".join(f'{{"input": "Q{n}", "expected": {n}}}\n' for n in range(3)),
        '[{"Question": "Q0", "Answer": 0}, {"prompt": "Q1", "output": "1"},\n'
        '{"input": "Q2", "expected_output": ["2"]}]',
        "My cases\r\n\r\nQuestion;Answer\r\nQ0;0\r\n;\r\nQ1;1\r\nQ2;2\r\n",
    ],
)
def test_cases_as_people_save_them(text):
    assert read_cases(text, "f") == [Task("cases", f"Q{n}", (str(n),)) for n in range(3)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("input,expected\nA,1\nB,\n", "row 3 has no expected answer"),
        ("input,expected\nA,1\nA,2\n", "row 3 repeats an input"),
        ('{"input": "A", "expected": 1}\n{"input"', "line 2"),
        ("input,expected,match\nA,1,fuzzy\n", "match must be"),
        ("input,expected\nA,1\n", "at least 3"),
    ],
)
def test_a_malformed_case_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read_cases(text, "f")


def test_a_case_keeps_its_side_when_more_are_added():
    cases = [Task("cases", f"Q{n}", ("a",)) for n in range(30)]
    few = suites.dealt(cases[:9], {})
    every = suites.dealt(cases, few)
    assert few.items() <= every.items()
    assert [*every.values()].count("development") == 10


def test_contains_means_whole_words():
    task = Task("f", "q", ("valid",), "contains")
    assert [task.accepts(f"ANSWER: It is {word}.") for word in ("valid", "invalid")] == [
        True,
        False,
    ]


def test_a_small_family_can_veto():
    tasks = [Task("ab"[n < 4], str(n), ("1",)) for n in range(60)]
    before, after = (
        results(lambda t, f=f: t.family == f, random.Random(0), tasks=tasks) for f in "ba"
    )
    assert "b fell by 100" in rule_on(before, after).why


def test_a_contained_number_is_the_whole_number():
    task = Task("cases", "How many?", ("3",), "contains")
    replies = ["-3.5", "3.5", "13", "-3", "3,000", "about 3.", "3.0 eggs"]
    assert [task.accepts(f"ANSWER: {each}") for each in replies] == [False] * 5 + [True] * 2


@pytest.mark.parametrize("delimiter", ";\t|")
def test_a_decimal_comma_reads_alike_with_any_delimiter(delimiter):
    text = "input;expected\na;1\nb;2,5\nc;2".replace(";", delimiter)
    case = read_cases(text, "cases.csv")[1]
    assert [case.matches(each) for each in ("2,5", "2.5", "25")] == [True, True, False]
    with pytest.raises(InputError, match=r"row 3.*decimal comma. Write 1.234 or 1234"):
        read_cases(text.replace("2,5", "1,234"), "cases.csv")


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A", "#NAME?", "#WERT!", "#¡VALOR!", "Err:502"])
def test_a_spreadsheets_error_is_no_case(error):
    for row in (f"d,{error}", f"{error},4"):
        with pytest.raises(InputError, match=r"row 5: .* is a spreadsheet's error"):
            read_cases(f"input,expected\na,1\nb,2\nc,3\n{row}", "f")


@pytest.mark.parametrize(
    "row", [",Total,6", "Total,,6", "TOTAL:,3,", ",Grand total,#REF!", ",Summe,6", ",合计,6"]
)
def test_a_row_of_totals_is_left_out_with_a_notice(row):
    text, notices = f"id,input,expected\n1,Total of 1 and 1,2\n2,sum,Summe\n3,#help!,3\n{row}", []
    cases = read_cases(text, "f", warn=notices.append)
    assert [case.question for case in cases] == ["Total of 1 and 1", "sum", "#help!"]
    assert notices == ["f, row 5 is a total, so it is left out."]
