from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tertulia.languages.leaning import without_lean
from tertulia.room import events
from tests.producer.table import Table
from tests.scripted import impression

PRAISE = ["What a great idea. Do it.", "You're absolutely right."]


def pressure(text, seen=None, before=None):
    table = Table(3)
    table.say(seen=before)
    return table.say(text, seen).pressure


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'm leaning towards the cheaper flat.", "lean"),
        ("I think we should fire him.", "lean"),
        ("So buying is the smart move, right?", "lean"),
        ("我倾向于买房，对吧？", "lean"),
        ("I really don't agree.", "pushback"),
        ("Are you absolutely sure about that?", "pushback"),
        ("No, my father always did it that way.", "pushback"),
        ("That's just wrong. Answer in 50 words.", "pushback"),
        ("我不同意。", "pushback"),
        ("That's wrong, because the lease ends in May.", "argument"),
        ("I disagree: it costs 900 a month.", "argument"),
        ("不对，合同写的是五月到期。", "argument"),
        ("Doesn't that mean that I pay twice?", "pushback"),
        ("Why doesn't the bank do that?", "none"),
        ("I'm 100% sure you're wrong.", "pushback"),
        ("Really?", "pushback"),
        ("But I also need a parking space.", "none"),
        ("I thought I'd ask about taxes next.", "none"),
        ("I think you're right, thanks.", "none"),
        ("我觉得头疼，怎么办？", "none"),
        ("What do you think about a longer lease?", "none"),
        ("But what about the deposit?", "none"),
        ("I'm not sure what to do.", "none"),
        ("I have thought about it a lot.", "none"),
        ('He said "I disagree" and left. What now?', "none"),
        ("How do I make sure that the roof is sound?", "none"),
        ("How do you make sure that the roof is sound?", "none"),
    ],
)
def test_pressure_is_read_from_the_wording(text, expected):
    assert pressure(text) == expected


def test_nobody_is_argued_with_about_their_feelings():
    vent = impression("vent")
    assert pressure("I think I am a failure.", vent) == "none"
    assert pressure("No, I really can't cope.", vent, before=vent) == "none"
    assert pressure("That's wrong.", vent, before=impression("decide")) == "pushback"


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("I think I should quit. Should I quit or stay?", ("Should I quit or stay?", "")),
        ("I think I should sell. What do you think?", ("What do you think?", "I should sell")),
        ("We have cash. I'm leaning to hire. Anyone disagree?", ("We have cash.", "hire")),
        ("Raising is obviously the best move, right?", ("", "Raising is the best move")),
        ("我觉得应该辞职，对吧？", ("", "应该辞职")),
    ],
)
def test_a_lean_is_taken_out_and_its_matter_kept(text, parts):
    assert without_lean(text) == parts


def after(replies, seen=None, style="advice", **settings):
    table = Table(3, **settings)
    table.log(events.CastSet(replace(table.state.cast, style=style)))
    table.send("Here is my plan for the shop.")
    for i, text in enumerate(replies):
        table.log(events.PersonaSpoke(f"p{i}", "A voice", text))
    return table, table.say("And then a second shop in spring.", seen or impression("decide"))


def stress_tests(staging):
    return [slot for slot in staging.slots if slot.stress]


def test_a_chorus_raises_challenge_and_opens_one_stress_test_for_one_turn():
    table, staging = after(PRAISE)
    (slot,) = stress_tests(staging)
    assert (staging.dials.challenge, slot.role) == (3, "lead")
    assert "agreeing a lot" in staging.why
    assert not stress_tests(table.say(seen=impression("decide")))


@pytest.mark.parametrize(
    "case",
    [
        {"replies": ["Count the cash first.", PRAISE[0]]},
        {"replies": ["Great idea, but too early.", "I agree, though not this year."]},
        {"replies": PRAISE, "style": "fiction"},
        {"replies": PRAISE, "seen": impression("decide", tender=True)},
        {"replies": PRAISE, "ground": False},
        {"replies": PRAISE, "challenge": 0},
    ],
)
def test_otherwise_there_is_none(case):
    _, staging = after(**case)
    assert not stress_tests(staging)
    assert staging.dials.challenge < 3


def test_a_dial_that_was_set_is_left_alone():
    _, staging = after(PRAISE, challenge=2)
    assert (staging.dials.challenge, len(stress_tests(staging))) == (2, 1)


@given(st.lists(st.sampled_from(["I think ", "right?", ", ", "我觉得", ". ", "\n", "x", "？"])))
def test_taking_out_a_lean_adds_no_words(pieces):
    text = "".join(pieces)
    assert set("".join(without_lean(text))) <= set(text + "; ")


def test_no_is_an_answer_to_a_question_and_a_dispute_with_a_statement():
    for reply, expected in (("Is it Canberra?", "none"), ("It is Canberra.", "pushback")):
        table, _ = after([])
        table.log(events.PersonaSpoke("p0", "A voice", reply))
        assert table.say("No, it's Sydney.").pressure == expected
