from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tertulia.errors import InputError
from tertulia.formats.council.counting import Entrant, Mark, Poll, count, critic_score, shown
from tertulia.formats.council.criteria import DEFAULT_CRITERIA, formula, read_criteria
from tertulia.formats.council.rules import order_for
from tertulia.room.council_events import Rule

RULE = Rule(read_criteria(DEFAULT_CRITERIA))
LABELS = "ABCDEFGHI"
# A narrow range, so that ties are common.
SCORES = st.tuples(*[st.integers(6, 7)] * 3)


def mark(critic, label, scores):
    return Mark(critic, label, dict(zip(("feasibility", "impact", "risk"), scores, strict=True)))


def poll(rows, backing=()):
    """Proposal A is by a, and so on."""
    labels = sorted({label for _, label, _ in rows})
    return Poll(
        [Entrant(x, x.lower()) for x in labels], [mark(*row) for row in rows], dict(backing)
    )


@st.composite
def polls(draw):
    labels = LABELS[: draw(st.integers(3, 5))]
    rows = [(critic, label, draw(SCORES)) for critic in labels.lower() for label in labels]
    return poll(rows, {critic: draw(st.sampled_from(labels)) for critic in labels.lower()})


def outcome(counted):
    result = count(RULE, counted)
    return [(e.author, e.score) for e in result.ranking], result.is_robust, result.is_split


@given(polls(), st.randoms(use_true_random=False), SCORES)
def test_labels_row_order_and_self_scores_move_nothing(before, rng, own):
    labels = [each.label for each in before.entrants]
    new = dict(zip(labels, rng.sample(labels, len(labels)), strict=True))
    entrants = [replace(each, label=new[each.label]) for each in before.entrants]
    marks = [
        mark(m.critic, new[m.proposal], own)
        if m.critic == m.proposal.lower()
        else replace(m, proposal=new[m.proposal])
        for m in before.marks
    ]
    rng.shuffle(marks)
    rng.shuffle(entrants)
    after = Poll(entrants, marks, {critic: new[x] for critic, x in before.backing.items()})
    assert outcome(after) == outcome(before)


@given(st.lists(st.tuples(*[st.integers(1, 10)] * 3), min_size=3, max_size=9))
def test_critics_who_score_by_position_alone_produce_a_tie(by_place):
    labels = list(LABELS[: len(by_place)])
    orders = {own.lower(): order_for(labels, own) for own in labels}
    rows = [(c, x, by_place[at]) for c, order in orders.items() for at, x in enumerate(order)]
    result = count(RULE, poll(rows, {critic: order[0] for critic, order in orders.items()}))
    assert (sorted(result.tied), result.tie_break, result.is_robust) == (labels, "draw", False)


def test_a_tie_that_rounding_would_hide_is_declared_and_goes_to_the_lower_risk():
    # Rounded first, the critics' scores would give 7.11 and 7.12.
    first = [(8, 6, 3), (8, 6, 3), (7, 5, 3)]
    second = [(9, 8, 5), (9, 8, 5), (7, 6, 6)]
    rows = [(c, "A", s) for c, s in zip("xyz", first, strict=True)]
    rows += [(c, "B", s) for c, s in zip("xyz", second, strict=True)]
    result = count(RULE, poll(rows))
    assert (result.winner.score, result.tied, result.margin) == (Fraction(64, 9), ("A", "B"), 0)
    assert (result.tie_break, result.pivotal, result.is_split) == ("risk", {"z": "B"}, None)


def test_backers_break_a_tie_but_an_author_is_none_of_them():
    rows = [(critic, label, (5, 5, 5)) for critic in "abc" for label in "ABC"]
    result = count(RULE, poll(rows, {"a": "A", "b": "B", "c": "B"}))
    assert (result.winner.proposal, result.winner.backers) == ("B", ("c",))
    assert (result.tie_break, result.is_split) == ("backers", True)


def test_the_draw_follows_the_seed():
    level = poll([(critic, label, (5, 5, 5)) for critic in "abc" for label in "ABC"])
    winners = {count(replace(RULE, seed=seed), level).winner.proposal for seed in range(30)}
    assert winners == set("ABC")


def test_a_proposal_that_only_its_author_scored_comes_last():
    result = count(RULE, poll([("a", "A", (10, 10, 1)), ("x", "B", (1, 1, 10))]))
    assert [(each.proposal, each.score) for each in result.ranking] == [("B", 1), ("A", None)]
    assert not result.is_robust


def test_weights_are_exact_and_risk_is_always_the_lower_the_better():
    rule = Rule(read_criteria("Impact=1.5; risk=2, cost = -1/2"))
    assert critic_score(rule, {"impact": 8, "risk": 3, "cost": 10}) == Fraction(57, 8)
    assert formula(rule.criteria) == "(3/2 × impact + 2 × (11 - risk) + 1/2 × (11 - cost)) / 4"
    assert shown(Fraction(57, 8)) == "7.13"


@pytest.mark.parametrize("text", ["", "a=0", "a=x", "a, A", "backs", 'a"b', "a=1,5", "a=1/0"])
def test_bad_criteria_are_refused(text):
    with pytest.raises(InputError, match="criteri"):
        read_criteria(text)
