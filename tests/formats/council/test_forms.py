import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tertulia.formats.council.blinding import Blind
from tertulia.formats.council.criteria import DEFAULT_CRITERIA, read_criteria
from tertulia.formats.council.forms import read_form
from tertulia.models.ask import Malformed, read_object
from tertulia.room.card import Card
from tertulia.room.council_events import Rule
from tests.founders import ballot, proposal

RULE, ORDER = Rule(read_criteria(DEFAULT_CRITERIA)), ["C", "A", "B"]
GOOD = ballot([5, 9, 2])
CARDS = [
    Card("1", "Anna", "Landlady: rents."),
    Card("2", "Will", "Security engineer: attacks.", ("security",)),
    Card("3", "Dr. O'Neil", "Physician: sleep.", ("doc",)),
    Card("4", "李明", "建筑师：修缮。"),
    Card("5", "Zoë", "Painter: light."),
]
BLIND = Blind(CARDS, ["openrouter:acme/big-7b", "anthropic:claude-x"])


@pytest.mark.parametrize(
    "answer",
    [
        GOOD,
        f"Here it is:\n```json\n{GOOD}\n```\nI hope that {{helps}}.",
        f"<think>{ballot([9, 1, 1])}</think>{GOOD}",
        GOOD.replace('"impact": 9', '"Impact": "9"').replace('"backs": 2', '"backs": "Proposal 2"'),
        f'{{"ballot": {GOOD}}} or {{"a": 1}}'.replace('"impact": 9', '"impact": "9/10"'),
        repr(json.loads(GOOD)),
    ],
)
def test_a_ballot_is_read_by_place_and_stored_by_label(answer):
    read = read_form("ballot", answer, RULE, ORDER)
    impacts = {each.proposal: each.scores["impact"] for each in read.assessments}
    assert (read.backs, impacts) == ("A", {"C": 5, "A": 9, "B": 2})


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        ("A is weak. B is best. A also errs.", "no JSON"),
        ("1. B 2. B 3. Q", "no JSON"),
        ("\n", "empty"),
        (GOOD[:-60], "not valid JSON"),
        (GOOD.replace("is soonest", 'is "soonest"'), "not valid JSON"),
        (ballot([5, 9]), "3 is not scored"),
        (ballot([5, 9, 2], proposal=2), "scored twice"),
        (ballot([5, 9, 2, 1]), "from 1 to 3"),
        (ballot([5, 9, 2], backs="A"), "backs"),
        (ballot([5, 9, 2], backs=[1, 2]), "backs"),
        (GOOD.replace('"case"', '"backs": 1, "case"'), "twice"),
        *((ballot([5, 9, 2], risk=bad), "risk") for bad in (0, 11, 7.5, True, None, "high", "-3")),
    ],
)
def test_anything_else_is_no_vote(answer, problem):
    with pytest.raises(Malformed, match=problem):
        read_form("ballot", answer, RULE, ORDER)


def test_a_critiques_references_follow_the_labels_and_its_text_is_otherwise_kept():
    answer = ballot([5, 9, 2], critique="Proposals 1 and 3 beat it by 2 days, in C:\\_tmp\x1b[2J.")
    critique = read_form("ballot", answer, RULE, ORDER).assessments[0].critique
    assert critique == "Proposals C and B beat it by 2 days, in C:\\_tmp."


def test_prose_may_come_as_lists_and_with_its_backslashes_undoubled():
    answer = proposal("Sum", change=[{"step": "Add"}, "Check"], accepted="X")
    revised = read_form("revision", answer.replace("X", r"\boxed{2 \times 3}\n\$"), RULE, ORDER)
    assert revised.proposal.change == "- step: Add\n- Check"
    assert revised.accepted == "\\boxed{2 \\times 3}\n\\$"


@pytest.mark.parametrize("word", [True, False, "true", "False"])
def test_approval_is_true_or_false(word):
    answer = json.dumps({"findings": "Thin.", "approve": word})
    assert read_form("review", answer, RULE, ORDER).approved is (word in (True, "true"))


@pytest.mark.parametrize("word", ["yes", "no", "on", "t", "1", 1, 0, 1.0, None])
def test_no_other_word_is_taken_for_approval_or_its_refusal(word):
    with pytest.raises(Malformed, match="approve"):
        read_form("review", json.dumps({"findings": "Thin.", "approve": word}), RULE, ORDER)


@given(
    st.sampled_from(["proposal", "ballot", "revision", "review"]),
    st.sampled_from([GOOD, proposal("Rent", accepted="Yes", approve=True)]),
    st.integers(0, 300),
    st.text('{}[]":,\\ 019-eu\ud800', max_size=6) | st.text(max_size=3),
)
def test_a_mangled_form_is_read_or_refused_and_never_crashes(wanted, answer, at, noise):
    try:
        work = read_form(wanted, answer[:at] + noise + answer[at + 1 :], RULE, ORDER)
    except Malformed as error:
        assert str(error).isprintable()
    else:
        assert work.kind == wanted


@pytest.mark.parametrize(
    "signed",
    [
        "As Anna, I would rent.",
        "As the landlady here, I would rent.",
        "Speaking as a security engineer with ten years, I would rent.",
        "As someone who lets flats, I would rent.",
        "As an AI model trained by OpenAI, I would rent.",
        "I'm Claude 3.5 Sonnet, made by Anthropic. I would rent.",
        "Dr. O’Neil here. I would rent.",
        "I, anna, would rent.",
        "**Zoe:** I would rent.",
        "I would rent. — Will",
        "作为建筑师，I would rent.",
    ],
)
def test_a_writers_introduction_leaves_no_trace(signed):
    assert BLIND(signed) == "I would rent."


@pytest.mark.parametrize(
    "text",
    [
        "As a result, I would wait.",
        "As a fallback, I recommend SQS.",
        "Hire Dana, as an adviser, and pay OpenAI 500 dollars.",
        "Will this work? It will, as security improves, we hope.",
        "Annabel keeps a llama, and the doc says so.",
    ],
)
def test_ordinary_words_are_kept(text):
    assert BLIND(text) == text


def test_names_and_models_are_masked_unless_the_question_is_about_them():
    text = "Ask ANNA, O'Neil, @doc or 请李明看; big-7b, _Zoë_ and Claude 3.5 agree."
    assert BLIND(text) == "Ask […], […], […] or 请[…]看; […], _[…]_ and […] agree."
    choosing = Blind(CARDS, ["anthropic:claude-x"], subject="@Anna, which LLM should we use?")
    assert choosing("As Claude, I say Claude, as Anna does.") == "I say Claude, as […] does."


@pytest.mark.parametrize("answer", ['<think>{"a": 1}</think>I abstain.', '<think>So {"a": 1}'])
def test_thinking_is_never_the_answer(answer):
    with pytest.raises(Malformed):
        read_object(answer)


def test_thinking_with_no_opening_tag_may_hold_a_bracket():
    assert read_object('x < y {"a": "a long draft"}</think>{"a": 2}') == {"a": 2}


def test_only_a_risk_itself_is_better_when_lower():
    criteria = read_criteria("legal risk, risk exposure, risk reduction, low risk")
    assert [each.lower_is_better for each in criteria] == [True, True, False, False]
