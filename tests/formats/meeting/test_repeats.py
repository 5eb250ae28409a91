"""What is a repeat in meaning, with the real encoder."""

import pytest

from tertulia.material.recall.finder import Finder
from tertulia.material.recall.novelty import Novelty
from tests.formats.meeting.conftest import TOPIC

pytestmark = pytest.mark.real_model

PLAN = (
    "I propose that we text each borrower a reminder before the due date. Most borrowers forget "
    "their library books, so a reminder will cut overdue returns."
)
OTHER_PLAN = (
    "I propose that we waive the library's fines for overdue books. Most borrowers who are "
    "late put off returning their books, and this would bring overdue returns down."
)
PLAN_AGAIN = (
    "I propose that we send readers reminders by text message ahead of the deadline. People "
    "tend to forget what they have borrowed, and being reminded would help."
)
CHALLENGE = (
    "The problem is that a text reminder needs each borrower's phone number. The library holds "
    "one for few borrowers, so most would get no reminder before the due date."
)


@pytest.fixture
def by_meaning(monkeypatch):
    novelty = Novelty(Finder().meaning, lambda news: None)
    monkeypatch.setattr("tertulia.replies.prompter.Prompter.novelty", lambda *_: novelty)
    return novelty


@pytest.mark.parametrize(
    ("turn", "move"), [(OTHER_PLAN, "proposal"), (CHALLENGE, "challenge"), (PLAN_AGAIN, "repeat")]
)
async def test_to_share_a_subject_is_no_repeat_but_to_share_a_point_is(
    by_meaning, bench, turn, move
):
    bench.script(PLAN, turn)
    await bench.meet(turns=2)
    assert bench.moves == ["proposal", move]


@pytest.mark.parametrize(
    ("turn", "opinion", "move"),
    [
        (OTHER_PLAN, '{"relation": "repeats", "earlier": 1}', "repeat"),
        (PLAN_AGAIN, '{"relation": "new", "earlier": 0}', "proposal"),
        (PLAN_AGAIN, '{"relation": "amends", "earlier": 1}', "amendment"),
        (PLAN_AGAIN, "Hard to say.", "repeat"),
    ],
)
async def test_the_rooms_model_has_the_last_word_on_a_near_turn(
    by_meaning, bench, turn, opinion, move
):
    bench.script(PLAN, turn, rulings=[opinion])
    await bench.meet(turns=2)
    assert (bench.moves, bench.check_ins[0].purpose) == (["proposal", move], "repeat_check")


async def test_one_thing_in_place_of_another_is_heard_without_an_opinion(by_meaning, bench):
    cap = "I propose that we cap the request rate per {}, so that one burst cannot starve the rest."
    bench.script(cap.format("endpoint"), cap.format("customer, not per endpoint"))
    await bench.meet(turns=2)
    assert bench.meeting.contributions[1].was_heard


@pytest.mark.parametrize(
    ("text", "earlier", "is_reworded"),
    [
        ("Ban borrowers who are 30 days late.", "Bar borrowers who are 30 days late.", True),
        ("Ban borrowers who are 90 days late.", "Bar borrowers who are 30 days late.", False),
        ("Do not ban late borrowers.", "Ban late borrowers.", False),
        ("Ban late borrowers.", TOPIC, False),
    ],
)
async def test_a_new_figure_or_a_denial_is_no_rewording(by_meaning, text, earlier, is_reworded):
    assert await by_meaning.rewords(text, earlier, TOPIC) == is_reworded
