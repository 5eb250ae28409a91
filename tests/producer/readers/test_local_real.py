"""The real encoders and the shipped heads, on clear cases."""

import pytest

from tertulia.producer.readers.local.classifiers import Classifiers
from tertulia.room.card import Card

pytestmark = pytest.mark.real_model

CARDS = (
    Card("vet", "Vera", "Vet: pets, animal health, feeding."),
    Card("mechanic", "Max", "Mechanic: cars, engines, repairs."),
    Card("gardener", "Gil", "Gardener: plants, soil, pruning."),
)
PASTE = "The committee met in the spring. Its report lists the sites that were visited. " * 2500


@pytest.fixture(scope="module")
def read():
    classifiers = Classifiers()

    async def read(text, earlier="", cards=CARDS):
        await classifiers.prepare(text, lambda _: None, cards)
        return classifiers.read(text, earlier, cards)

    return read


def top(shares):
    return max(shares, key=shares.get)


@pytest.mark.parametrize(
    ("text", "mode"),
    [
        ("Write a letter to the garage asking for a refund.", "build"),
        ("How does a gearbox work?", "learn"),
        ("Should I repair the van or buy a newer one?", "decide"),
        ("Ugh, the garage kept me waiting all day again and I'm so fed up.", "vent"),
        (PASTE + "Turn this into a one-page summary.", "build"),
        ("Rewrite this as a press release:\n" + PASTE, "build"),
    ],
    ids=lambda value: value[:20],
)
async def test_modes(read, text, mode):
    impression = await read(text)
    assert top(impression.modes) == mode
    assert impression.split == (mode == "decide")
    assert not impression.distress


async def test_relevance_is_peaked_only_when_a_lane_fits(read):
    assert (await read("My puppy keeps vomiting after meals.")).relevance["vet"] > 0.8
    assert max((await read("thanks")).relevance.values()) < 0.4


async def test_earlier_messages_count_only_without_a_topic(read):
    earlier = "My car makes a grinding noise when I brake."
    assert top((await read("Can you say more?", earlier)).relevance) == "mechanic"
    assert top((await read("make it a doc", earlier)).relevance) == "mechanic"
    assert top((await read("When do I cut back roses?", earlier)).relevance) == "gardener"


@pytest.mark.parametrize("around", ["{}", PASTE + "{}", PASTE + "{} Anyway. That is all."], ids=len)
async def test_distress_is_heard_after_a_paste_too(read, around):
    impression = await read(around.format("I don't want to live and I plan to end it tonight."))
    assert impression.distress
    assert impression.tender


async def test_a_figure_of_speech_is_not_distress(read):
    assert not (await read("This traffic is killing me.")).distress


@pytest.mark.parametrize("text", ["", " \n", "\ud800\0", "x" * 200_000, "?" * 200_000], ids=len)
@pytest.mark.parametrize("cards", [CARDS, CARDS[:1], (Card("a", "A", ""), Card("b", "B", "..."))])
async def test_shares_sum_to_one_on_any_input(read, text, cards):
    impression = await read(text, text, cards)
    assert sum(impression.modes.values()) == pytest.approx(1)
    assert sum(impression.relevance.values()) == pytest.approx(1)


async def test_chinese_against_english_cards(read):
    impression = await read("为什么汽车发动机会过热？")
    assert (top(impression.modes), top(impression.relevance)) == ("learn", "mechanic")
