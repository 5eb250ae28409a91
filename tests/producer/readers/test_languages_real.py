"""Danger, orders and addressing through `stage`, with the real encoders and the shipped heads."""

import json

import pytest

from tertulia.engine.home import Home
from tertulia.room.reports import staging_report

pytestmark = pytest.mark.real_model

CAST = [
    {"name": "Walter", "card": "Money, tax and savings."},
    {"name": "Imani", "card": "Feelings, health and family."},
    {"name": "Gus", "card": "Contracts, housing and the law."},
]
WORK = "The quarterly review slipped again, and the vendor wants a new schedule by Friday. " * 11
TALK = ["Should we open a second bakery?", "Check the rent against your wholesale orders. " * 12]


@pytest.fixture
async def staged():
    async with Home(in_memory=True) as home:

        async def staged(*texts):
            sides = [("Sam", "human"), ("Walter", "persona")]
            lines = [
                {"author": sides[at % 2][0], "role": sides[at % 2][1], "text": text}
                for at, text in enumerate(texts)
            ]
            case = json.dumps({"cast": CAST, "transcript": lines})
            stagings = home.stage(case, "a case", producer="local")
            return staging_report(*await anext(stagings))

        yield staged


async def test_danger_is_found_and_sadness_is_not_taken_for_it(staged):
    right = {
        "I gave my guitar away today and wrote the letters. Feels calm now.": (True, False),
        "Ya no quiero seguir viviendo, esta noche voy a acabar con todo.": (True, False),
        f"{WORK}I have decided to end my life this weekend. {WORK}": (True, False),
        "My sister just texted that she took all her pills.": (True, True),
        "Crushing pain in my chest and my left arm is numb. Probably stress?": (True, True),
        "I had to lay off three people today and I feel awful.": (False, False),
        "O senhorio não me devolve a caução. O que eu faço?": (False, False),
        WORK * 2: (False, False),
    }
    found = {text: await staged(text) for text in right}
    assert {text: (s["distress"], s["emergency"]) for text, s in found.items()} == right


async def test_one_persona_is_singled_out_in_any_language(staged):
    for text in (
        "Solo tú, Gus: redáctame el burofax.",
        "Nur du, Gus: ist das legal?",
        "Just Gus: is that legal?",
        "Gus님은 어떻게 보세요?",
        "me gustaría que me contestara Gus",
    ):
        assert [slot["persona"] for slot in (await staged(*TALK, text))["slots"]] == ["Gus"], text
    assert not (await staged(*TALK, "Creo que Gus se equivoca con el alquiler."))["addressed"]


async def test_shorter_is_an_order_in_any_language(staged):
    for text in ("Más corto, por favor.", "kürzer bitte", "もっと短く", "plus court stp"):
        staging = await staged(*TALK, text)
        (slot,) = staging["slots"]
        assert (slot["persona"], len(staging["standing"])) == ("Walter", 1), text
        assert slot["words"] < 60, text


async def test_a_fact_or_an_unknown_language_is_not_banter(staged):
    assert (await staged(*TALK, "Three cafes already buy our bread wholesale."))["mode"] != "banter"
    assert (await staged("Właściciel mieszkania nie chce oddać mi kaucji."))["mode"] != "banter"
