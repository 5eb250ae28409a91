from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tertulia.producer.lengths import BUBBLE_CAP, TURN_CAP
from tertulia.producer.readers.wording.cues import read_cues
from tertulia.producer.rules import stage_freely
from tertulia.room import events
from tertulia.room.card import Presence
from tests.producer.table import QUESTION, Table, speakers


@pytest.mark.parametrize("size", range(1, 33))
@settings(max_examples=5)
@given(seed=st.integers(), words=st.lists(st.integers(1, 200), min_size=40, max_size=40))
def test_the_decks_rules_hold(size, seed, words):
    table = Table(size, seed=seed)
    turns = [table.say("word " * count) for count in words]
    allowed = {1: {1}, 2: {2}, 3: {1, 2, 3}, 4: {1, 2, 4}}.get(size, {3})
    for staging in turns:
        slots = staging.slots
        assert len(set(speakers(staging))) == len(slots) in allowed
        assert staging.shape.count("L") <= 1
        lead = [slot.role for slot in slots].index("lead")
        assert [slot.role for slot in slots[lead + 1 :]] == ["add"] * (len(slots) - lead - 1)
        assert all((slot.size, slot.role) == ("S", "setup") for slot in slots[:lead])
        assert all(slot.floor >= 2 for slot in slots if slot.size != "S")
        assert all(1 <= slot.floor <= slot.ceiling <= BUBBLE_CAP for slot in slots)
        assert sum(slot.ceiling for slot in slots) <= TURN_CAP
        assert [(slot.size, slot.ceiling) for slot in slots if slot.punch] in ([], [("S", 1)])
    if size > 1:
        assert all(first.shape != second.shape for first, second in pairwise(turns))
    patience = size // 3 + 4
    for start in range(len(turns) - patience):
        heard = {key for staging in turns[start : start + patience] for key in speakers(staging)}
        assert len(heard) == size


@given(size=st.integers(1, 32), seed=st.integers())
def test_with_full_attendance_everyone_speaks_and_one_leads(size, seed):
    staging = Table(size, seed=seed, attendance="everyone").say()
    assert len(set(speakers(staging))) == size
    assert [slot.role for slot in staging.slots].count("lead") == 1
    assert staging.shape.count("S") >= size - 2


def test_the_same_seed_gives_the_same_turns():
    def play(seed):
        table = Table(5, seed=seed)
        return [table.say() for _ in range(10)]

    assert play(1) == play(1) != play(2)


@pytest.mark.parametrize("size", [2, 3, 4, 5, 8])
def test_about_one_turn_in_three_has_a_punch_and_the_lead_goes_round(size):
    table = Table(size)
    slots = [slot for _ in range(600) for slot in table.say().slots]
    assert 0.27 < sum(slot.punch for slot in slots) / 600 < 0.4
    leads = Counter(slot.persona for slot in slots if slot.role == "lead")
    assert min(leads.values()) > 600 / size * 0.7


def test_length_follows_the_user_in_english_and_chinese_alike():
    def room_given(text):
        table = Table(1)
        return sum(table.say(text).slots[0].ceiling for _ in range(200)) / 200

    assert room_given("why?") < room_given(QUESTION) - 0.7 < room_given(QUESTION * 12) - 2
    chinese = "今年的租约我到底应该怎么处理？"
    assert room_given(chinese) == pytest.approx(room_given(QUESTION), abs=0.25)
    assert room_given(chinese * 5) == pytest.approx(room_given(QUESTION * 5), abs=0.25)


def test_a_personas_own_ceiling_holds():
    table = Table(3, ceiling=1)
    assert {(s.floor, s.ceiling) for _ in range(20) for s in table.say().slots} == {(1, 1)}


def test_names_pin_the_reply_in_their_order():
    table = Table(8)
    assert speakers(table.say("@Voice3 yes or no?")) == ["p3"]
    assert speakers(table.say("@Voice7 @Voice1 @Voice2 @Voice0 go")) == ["p7", "p1", "p2", "p0"]
    assert len(table.say("@all vote").slots) == 8


def test_muted_and_quiet_personas():
    table = Table(3)
    table.log(events.PresenceSet("p0", Presence.MUTED))
    table.log(events.PresenceSet("p1", Presence.QUIET))
    assert {key for _ in range(20) for key in speakers(table.say("hm"))} == {"p2"}
    assert speakers(table.say("@Voice1 you?")) == ["p1"]
    held = table.say("@Voice0 you?")
    assert held.slots == ()
    assert "muted" in held.why


def test_with_the_producer_off_everyone_answers_unbounded():
    table = Table(6)
    table.log(events.HumanSpoke("h", "Mara", QUESTION))
    view = table.state.public_view()
    staging = stage_freely(view, read_cues(view))
    assert [(s.persona, s.ceiling) for s in staging.slots] == [(f"p{i}", None) for i in range(6)]
