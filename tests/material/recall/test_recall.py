import random

import pytest

from tertulia.material.recall.facts import bearing_on
from tertulia.material.recall.meaning import Meaning
from tertulia.material.recall.recollection import Recollection
from tertulia.models.encoder.loading import load_encoder
from tertulia.text.length import estimate_tokens
from tests.material.recall.rooms import Thesaurus, offline, quiet, texts, transcript

RENT = "Our rent is 900 a month."
SCRATCH = "Scratch that figure, it's really 1,200"
QUESTION = "Remind me, what is the rent?"
CORRECTED = [
    (RENT, SCRATCH, QUESTION),
    (RENT, "Sorry, I misread the lease. Make that 1.2k.", QUESTION),
    (RENT, "The landlord raised the rent to 1,200.", "What do we pay each month?"),
    (RENT, "It's 1,200, not 900.", QUESTION),
    (RENT, "Actually, 1,200.", QUESTION),
    (RENT, "I got that wrong earlier: twelve hundred.", QUESTION),
    (RENT, "Ah no, 950.", QUESTION),
    (RENT, "I asked the agent, and it's closer to 1,000.", QUESTION),
    ("The wedding is in June.", "We had to push it back to October.", "When is the wedding?"),
    ("We have four bakers.", "Correction: six.", "How many bakers do we have?"),
    ("The launch is on Friday.", "No wait, it's Monday.", "When is the launch?"),
    ("Our shop is in Lisbon.", "I misspoke. Porto.", "Where is the shop?"),
    ("Our supplier Acme is based in Lisbon", "They have moved to Porto", "Where is Acme based?"),
    ("Maria runs the kitchen.", "She has left, by the way.", "Who runs the kitchen?"),
    ("The warehouse is in Leeds.", "Moved to York last week.", "Where is the warehouse?"),
    ("我们的供应商在苏州。", "他们搬到杭州了。", "供应商在哪里？"),
    ("我们的房租是每月九千元。", "刚才说错了，其实是12000。", "房租是多少来着？"),
]


def recollection(load=offline):
    return Recollection(Meaning(load))


async def summary(folded, tokens, memory=None):
    return texts(await (memory or recollection()).summary(folded, tokens))


async def recall(question, folded, tokens=200, memory=None):
    lines = await (memory or recollection()).bearing_on(question, folded, tokens, quiet)
    assert sum(estimate_tokens(line.text) for line in lines) <= tokens
    assert lines == sorted(lines, key=lambda line: line.seq)
    return texts(lines)


@pytest.mark.parametrize(("fact", "correction", "question"), CORRECTED)
async def test_a_fact_never_comes_without_its_correction(fact, correction, question):
    folded = transcript({3: fact, 40: correction}, replies={3: f"So: {fact}"})
    for tokens in range(0, 200, 9):
        for found in (await recall(question, folded, tokens), await summary(folded, tokens)):
            assert correction in found or not any(fact in text for text in found)
            assert tokens < 100 or {fact, correction} <= set(found)


async def test_a_correction_of_a_correction():
    said = {3: RENT, 40: SCRATCH, 41: "No wait, 1,250.", 90: "Oops, make that 1,300."}
    assert await recall(QUESTION, transcript(said)) == list(said.values())


async def test_a_correction_of_something_else_is_left_out():
    said = {3: RENT, 9: "The oven cost 3,000.", 40: "Correction: the oven cost 2,400."}
    assert await recall(QUESTION, transcript(said)) == [RENT]


async def test_a_close_figure_comes_along_in_case_it_replaces_the_fact():
    said = {3: RENT, 40: "The new contract says 1,000."}
    assert await recall(QUESTION, transcript(said)) == list(said.values())


async def test_an_unclear_correction_brings_what_it_most_likely_meant():
    said = {3: RENT, 39: "The oven cost 800.", 40: SCRATCH}
    assert await recall(QUESTION, transcript(said)) == list(said.values())


async def test_a_statement_beats_echoes_and_earlier_askings():
    said = {3: RENT, 40: SCRATCH} | dict.fromkeys(range(50, 150), QUESTION)
    echoes = {turn: f"Your rent is 900, as I said {turn} times." for turn in range(50, 150)}
    assert await recall(QUESTION, transcript(said, replies=echoes)) == [RENT, SCRATCH]


async def test_a_personas_own_advice_is_recalled():
    advice = "Buy the oven second-hand."
    assert await recall("What was that about an oven?", transcript({}, replies={9: advice})) == [
        advice
    ]


@pytest.mark.parametrize("question", ["How far away is Jupiter?", "Thanks!", ""])
async def test_nothing_relevant(question):
    assert await recall(question, transcript({3: RENT, 40: SCRATCH})) == []


async def test_a_long_message_is_cut_to_what_matters():
    padding = "The street is quiet in the mornings. " * 200
    said = {3: f"{padding}{RENT} {padding}", 40: f"{padding}{SCRATCH}."}
    folded = transcript(said, 40)
    for found in (await recall(QUESTION, folded, 300), await summary(folded, 300)):
        assert RENT in found[0]
        assert SCRATCH in found[-1]


async def test_only_a_short_list_is_embedded_and_only_once():
    fact = "I have 40,000 in savings"
    said = {turn: f"We sold {turn} loaves." for turn in range(10, 2000)} | {3: fact}
    folded, memory = transcript(said, 2000), recollection((encoder := Thesaurus()).load)
    for end in (3990, 4000):
        assert await recall("How much cash is there?", folded[:end], memory=memory) == [fact]
    assert len(set(encoder.embedded)) == len(encoder.embedded) < 100


async def test_seats_that_fold_different_amounts_each_recall_their_own():
    memory, lines = recollection(), transcript({3: RENT, 40: SCRATCH})
    assert await recall(QUESTION, lines[:20], memory=memory) == [RENT]
    assert await recall(QUESTION, lines, memory=memory) == [RENT, SCRATCH]
    assert await recall(QUESTION, lines[:22], memory=memory) == [RENT]


async def test_a_summary_is_the_same_however_the_room_was_read():
    rng = random.Random(0)
    things = ["rent", "oven", "flour", "van", "lease", "loan", "till", "sign", "wage", "rye"]
    forms = ["Our {} and {} cost {}.", "We decided on a {} and a {} by {}.", "A {}, a {}. {}?"]
    said = {
        turn: rng.choice(forms).format(*rng.sample(things, 2), rng.randrange(9))
        for turn in range(400)
    }
    memory, lines = recollection(), transcript(said, 400)
    for end in range(100, len(lines), 130):
        assert await summary(lines[:end], 400, memory) == await summary(lines[:end], 400) != []


async def test_a_summary_keeps_what_people_stated():
    said = {1: "Hello! I run a bakery in Leeds. Any advice?", 3: RENT, 40: SCRATCH}
    said |= {77: "We decided to close on Mondays.", 78: "Thanks, that helps."}
    assert (await summary(transcript(said), 75))[:4] == [
        "I run a bakery in Leeds.",
        RENT,
        SCRATCH,
        "We decided to close on Mondays.",
    ]
    assert await summary([], 100) == []


@pytest.mark.real_model
async def test_the_real_encoder_finds_a_paraphrase_and_nothing_for_a_stranger():
    said = {3: "I have 40,000 in savings.", 9: "My daughter is allergic to peanuts."}
    memory, folded = recollection(load_encoder), transcript(said)
    assert await recall("How much money have I put aside?", folded, memory=memory) == [said[3]]
    assert await recall("Which foods are unsafe for my kid?", folded, memory=memory) == [said[9]]
    assert await recall("How far away is Jupiter?", folded, memory=memory) == []


async def test_a_change_to_them_goes_with_whoever_was_just_spoken_of():
    said = {3: "Acme is based in Lisbon.", 20: "He has quit.", 30: "She moved on."}
    said |= {60: "Any news of Acme?", 61: "They have moved to Porto."}
    assert await recall("Where is Acme based?", transcript(said)) == [said[3], said[61]]


@pytest.mark.parametrize("news", ["They are in Porto these days.", "The firm has moved to Porto."])
async def test_a_change_may_name_neither_its_subject_nor_the_change(news):
    said = {3: "Our supplier Acme is based in Lisbon.", 33: news}
    assert news in await recall("Where is Acme based?", transcript(said))


@pytest.mark.real_model
@pytest.mark.parametrize(
    ("question", "bearing"),
    [
        ("Should I hire a baker?", []),
        ("Explain how TLS works", []),
        ("What do you remember of the 2008 crash?", []),
        ("Is it safe to use Stripe?", []),
        ("Should I buy a delivery van?", []),
        ("Is it safe for me to go scuba diving?", ["I was diagnosed with epilepsy"]),
        ("Give me a recipe for satay", ["I am allergic to peanuts"]),
    ],
)
async def test_a_remembered_fact_is_sent_only_where_it_matters(question, bearing):
    facts = ["I was diagnosed with epilepsy", "I am allergic to peanuts"]
    assert await bearing_on(question, facts, Meaning(load_encoder), quiet) == bearing
