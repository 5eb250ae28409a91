"""A card's lorebook applies as it does in SillyTavern."""

import pytest

from tertulia.exchange.casts.cards import fields
from tertulia.exchange.casts.reader import _lore
from tertulia.replies.prompter import in_scene
from tertulia.room import events
from tertulia.room.card import Card
from tertulia.room.cast import Persona
from tertulia.room.staging import Staging
from tertulia.room.state import RoomState


def card(**settings):
    entry = {"keys": ["king"], "secondary_keys": ["funeral", "rain"], "selective": True}
    book = {"entries": [entry | {"content": "LORE", "extensions": settings}]}
    note = {"depth_prompt": {"prompt": "{{char}} whispers.", "depth": 4}}
    data = {"name": "Al", "description": "A cook.", "character_book": book, "extensions": note}
    return fields.normalised({"spec": "chara_card_v2", "data": data}, "f")["data"]


def fires(data, said, seed=0):
    lore = tuple(map(_lore, fields.table_from_card(data, "Al")["lore"]))
    opened = events.TurnOpened(1, "off", seed, Staging((), ""))
    room = RoomState.of([events.HumanSpoke("h", "Tom", said), opened])
    return "LORE" in in_scene(Persona(Card("p", "Al", "Al"), lore=lore), room, 100).profile


@pytest.mark.parametrize(("logic", "fired"), [(0, "0011"), (1, "0110"), (2, "0100"), (3, "0001")])
def test_logic(logic, fired):
    talks = ["rain", "king", "king funeral", "king funeral rain"]
    assert "".join(str(int(fires(card(selectiveLogic=logic), e))) for e in talks) == fired


@pytest.mark.parametrize(
    ("settings", "least", "most"),
    [
        ({"probability": 0}, 0, 0),
        ({"probability": 25}, 35, 65),
        ({"probability": 25, "useProbability": False}, 200, 200),
    ],
)
def test_chance_follows_the_turns_seed(settings, least, most):
    first, again = ([fires(card(**settings), "king rain", n) for n in range(200)] for _ in "ab")
    assert first == again
    assert least <= sum(first) <= most


def test_the_note_is_used_and_edits_come_back_from_an_export():
    data = card(selectiveLogic=2, probability=30, sticky=2)
    table = fields.table_from_card(data, "Al")
    assert table["profile"] == "A cook.\n\nAl whispers."
    assert [("depth_prompt" in e, "sticky" in e) for e in fields.departures(data)] == [
        (True, False),
        (False, True),
    ]
    assert fields.card_data(data, table) == data
    bare = [{"text": "LORE", "keys": ["king"], "also": ["funeral", "rain"]}]
    assert fields.card_data(data, table | {"profile": "A cook.", "lore": bare}) == data
    table["lore"][0]["text"], table["profile"] = "New.", "A cook.\n\nAl shouts."
    assert fields.table_from_card(fields.card_data(data, table), "Al") == table
