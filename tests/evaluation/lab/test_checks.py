"""How a reply is marked, and what an edit must keep."""

import random

import pytest

from tertulia.errors import InputError
from tertulia.evaluation.lab.cases import read_cases
from tertulia.evaluation.lab.checks import mark_reply, read_score
from tertulia.evaluation.lab.contract import Contract, change_of_form
from tertulia.evaluation.lab.scoring import Result
from tertulia.evaluation.lab.tasks import Task

FIELDS = '{"total": 12.5, "paid": true, "shop": {"city": "Köln"}, "tags": ["a"]}'
LABELS = [Task("cases", f"Q{n}", (label,)) for n, label in enumerate(["billing", "bug"] * 5)]
PROMPT = "You sort mail for {shop}. Be calm.\n- billing: money\n- bug: faults\n"
PROMPT += "Reply with only one word.\n"


@pytest.mark.parametrize(
    ("match", "expected", "reply", "score"),
    [
        ("exact", "billing", "billing", 100),
        ("exact", "billing", "**Billing**.", 100),
        ("exact", "billing", "billing or bug", 0),
        ("exact", "billing", "ANSWER: billing", 0),
        ("exact", "a\nb", "a\n\nb", 100),
        ("verbatim", "Ab", "ab", 0),
        ("contains", "Paris", "Hm.\nIt is Paris.", 100),
        ("pattern", r"^INV-\d{4}$", "INV-0042", 100),
        ("pattern", r"^INV-\d{4}$", "INV-42", 0),
        ("json", FIELDS, FIELDS.replace("12.5", '12.50, "more": 1'), 100),
        ("json", FIELDS, f"```json\n{FIELDS.replace('Köln', 'köln')}\n```", 100),
        ("json", FIELDS, FIELDS.replace("true", "1"), 75),
        ("json", FIELDS, '{"total": "12.5", "tags": ["a"]}', 25),
        ("json", FIELDS, f"Here: {FIELDS}", 0),
    ],
)
def test_a_whole_reply_is_marked(match, expected, reply, score):
    task = Task("cases", "Q", (expected,), match)
    assert mark_reply(task, reply, may_have_line=False).score == score


def test_a_reply_that_is_the_expected_answer_never_fails():
    rng = random.Random(0)
    pieces = ["ANSWER: ", "a", "Ü", "1", ",", ".", " ", "*", "`", "\n", "$", "-", "是", '"', "0"]
    for _ in range(2000):
        answer = "".join(rng.choices(pieces, k=rng.randint(1, 6))).strip() or "a"
        task = Task("cases", "Q", (answer,), rng.choice(["exact", "verbatim", "contains"]))
        assert mark_reply(task, answer, may_have_line=rng.random() < 0.5).score == 100, task


def test_an_expected_object_is_checked_by_its_fields():
    text = "".join(f'{{"input": "Q{n}", "expected": {FIELDS}}}\n' for n in range(3))
    assert {case.match for case in read_cases(text, "f")} == {"json"}


@pytest.mark.parametrize(
    ("row", "cause"),
    [("A,(,pattern", "pattern is faulty"), ("A,x,json", "as JSON"), ("A,,rubric", "no rubric")],
)
def test_a_case_that_cannot_be_checked_is_named(row, cause):
    with pytest.raises(InputError, match=f"row 2.*{cause}"):
        read_cases(f"input,expected,match\n{row}", "f")


def test_a_scorer_prints_a_share_and_a_reason():
    marks = [read_score(each) for each in ("1", "0.25\nToo long.", "PASS", "False", "0.0")]
    assert [each.score for each in marks] == [100, 25, 100, 0, 0]
    assert marks[1].why == "Too long."
    for output in ("", "85", "1.5", "nan", "-1"):
        with pytest.raises(InputError, match="from 0 to 1"):
            read_score(output)


@pytest.mark.parametrize(
    ("old", "new", "breach"),
    [
        ("Be calm.", "A refund is billing.", ""),
        ("{shop}", "us", "drops the placeholder {shop}"),
        ("Be calm.", "Greet {name}.", "adds the placeholder {name}"),
        ("Be calm.", "{{ cycler.x }}", "adds the placeholder"),
        ("Be calm.", 'Like {"a": 1}.', "adds {"),
        ("- bug: faults", "- defect: faults", "drops “bug”"),
        ("only one word", "a reason and a word", "changes “Reply with only one word.”"),
        ("Be calm.", "End with ANSWER: the word.", "ANSWER line"),
        ("You sort", "You file", "changes “You sort”"),
    ],
)
def test_an_edit_keeps_what_the_caller_relies_on(old, new, breach):
    contract = Contract.of(PROMPT, PROMPT, LABELS, ["You sort"])
    found = contract.breach_in(PROMPT.replace(old, new))
    assert breach in found
    assert bool(found) == bool(breach)


@pytest.mark.parametrize(
    ("old", "new", "form"),
    [
        ("bug", "Billing.", ""),
        ("bug", "It is billing.", "a bare answer"),
        ("bug", "unsure", "a bare answer"),
        ("It may be a bug.", "billing", ""),
        ('{"kind": "bug"}', '{"kind": "billing"}', ""),
        ('{"kind": "bug"}', '{"kind": "bug", "why": "x"}', "JSON"),
        ('{"kind": "bug"}', '```\n{"kind": "bug"}\n```', "JSON"),
        ("Dear Ann, we are sorry.", '{"letter": "Dear Ann"}', "text"),
    ],
)
def test_the_replies_keep_their_form(old, new, form):
    before = [Result(task, old, 0) for task in LABELS]
    found = change_of_form(PROMPT, before, [Result(LABELS[0], new, 0), *before[1:]])
    assert form in found
    assert bool(found) == bool(form)
