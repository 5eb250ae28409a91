"""From a reading to a staging. The readings here are given, so this tests the rules alone."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tertulia.producer.levers import DEEPEST
from tertulia.producer.readers.local.belief import as_asked, carried
from tertulia.producer.readers.wording.orders import given_in
from tertulia.room import events
from tertulia.room.mode import MODES
from tertulia.room.reading import Orders
from tests.producer.table import QUESTION, Table, lead, speakers
from tests.scripted import impression

FLAT = [0.2] * 5
THIRD = [0.05, 0.05, 0.8, 0.05, 0.05]


def seen(mode="other", lanes=FLAT, **flags):
    return impression(mode, lanes, **flags)


def first_turns(reading, text=QUESTION, size=5, **settings):
    return [Table(size, seed=seed, **settings).say(text, reading) for seed in range(60)]


@pytest.mark.parametrize(
    ("mode", "words", "shapes", "conferring", "challenge", "punches", "closure"),
    [
        ("vent", range(130, 160), {"L"}, 0, 0, (0, 0), "hold"),
        ("learn", range(340, 420), {"L"}, 0, 1, (0, 0), "synthesise"),
        ("decide", range(260, 310), {"L"}, 4, 2, (0, 0), "hold"),
        ("build", [100], {"S"}, 4, 1, (0, 0), "synthesise"),
        ("explore", [100], {"SSS", "SSSS"}, 0, 1, (10, 30), "diverge"),
        ("spar", range(100, 120), {"MM", "MMS"}, 0, 4, (15, 45), "hold"),
        ("banter", [75], {"SS", "SSS"}, 0, 0, (30, 55), "hold"),
        ("other", range(230, 280), {"L"}, 0, 2, (0, 0), "hold"),
    ],
)
def test_where_each_mode_usually_lands(
    mode, words, shapes, conferring, challenge, punches, closure
):
    turns = first_turns(seen(mode, THIRD))
    assert {lead(turn).words for turn in turns} <= set(words)
    assert {turn.shape for turn in turns} == shapes
    assert {len(turn.conferring) for turn in turns} == {conferring}
    assert punches[0] <= sum(slot.punch for turn in turns for slot in turn.slots) <= punches[1]
    assert {(t.mode, lead(t).persona, t.dials.challenge, t.closure, t.artifact) for t in turns} == {
        (mode, "p2", challenge, closure, mode == "build")
    }


@pytest.mark.parametrize(("mode", "voices"), [("decide", 1), ("banter", 2), ("explore", 2)])
def test_the_embedded_model_has_few_voices(mode, voices):
    turns = first_turns(seen(mode, [0.5, 0.1, 0.4], split=True), size=3, model="local:smollm3-3b")
    assert {(len(turn.slots), turn.conferring) for turn in turns} == {(voices, ())}


@pytest.mark.parametrize("settings", [{"debate": 3}, {"debate": 3, "model": "local:smollm3-3b"}])
def test_a_trade_off_gets_two_cases_at_a_high_dial(settings):
    for turn in first_turns(seen("decide", [0.5, 0.1, 0.4], split=True), size=3, **settings):
        assert (turn.shape, speakers(turn), turn.conferring) == ("MM", ["p0", "p2"], ())
        assert [slot.contests for slot in turn.slots] == [False, True]
        assert "trade-off" in turn.why


def test_the_nearest_lanes_confer_and_a_review_takes_one_more():
    lanes = [0.04, 0.5, 0.06, 0.3, 0.1]
    decision = Table(5).say(QUESTION, seen("decide", lanes, split=True))
    assert (decision.shape, decision.conferring) == ("L", ("p1", "p3", "p4", "p2"))
    review = Table(5).say("Is my pitch any good?", seen("spar", lanes, review=True))
    assert (review.shape, len(review.conferring), review.artifact) == ("L", 5, False)
    assert review.dials.challenge == 2


@pytest.mark.parametrize("mode", ["vent", "build", "banter", "learn"])
def test_a_request_for_a_critique_is_one_whatever_it_sounds_like(mode):
    text = "Please critique this: She wept alone in the dark, and nobody came."
    turn = Table(5).say(text, as_asked(seen(mode, THIRD), text))
    assert (turn.review, turn.artifact, bool(turn.conferring)) == (True, False, True)


@pytest.mark.parametrize(
    "text", ["Why?", "Are you sure?", "@Voice1 should I sign?", "ok", "Sum up."]
)
def test_a_follow_up_or_a_call_by_name_is_answered_without_conferring(text):
    table = Table(5)
    table.say(QUESTION, seen("decide"))
    turn = table.say(text, seen("decide"))
    assert (len(turn.slots), turn.conferring) == (1, ())


def test_signals_set_the_levers_and_the_mode_only_names_them():
    clear = Table(5).say(QUESTION, seen("decide"))
    blend = Table(5).say(QUESTION, seen({"decide": 0.51, "vent": 0.49}))
    assert clear.mode == blend.mode == "decide"
    assert lead(blend).words <= lead(clear).words - 50


def test_one_conversation_is_staged_afresh_at_each_turn():
    table = Table(1)
    opening = table.say("Help me work out what I want from the next few years.", seen("explore"))
    update = table.say("Mostly freelance jobs lately.", seen("other"))
    blunt = table.say("Stop comforting me. Judge me as an interviewer would.", seen("spar"))
    lesson = table.say("What made the great product designers great?", seen("learn"))
    assert lead(update).ceiling < lead(lesson).ceiling > lead(blunt).ceiling
    assert opening.dials.challenge < blunt.dials.challenge == 4


@given(
    size=st.integers(1, 32),
    seed=st.integers(),
    attendance=st.sampled_from(["staged", "everyone"]),
    debate=st.none() | st.integers(0, 4),
    turns=st.lists(
        st.tuples(
            st.lists(st.floats(0.01, 1), min_size=8, max_size=8),
            st.lists(st.floats(0.01, 1), min_size=32, max_size=32),
            st.fixed_dictionaries(dict.fromkeys(["split", "tender"], st.booleans())),
            st.sampled_from([QUESTION, "hm", "Shorter.", "Go deeper on leases.", QUESTION * 30]),
        ),
        min_size=1,
        max_size=4,
    ),
)
def test_any_reading_is_staged_within_the_decks_rules(size, seed, attendance, debate, turns):
    table = Table(size, seed=seed, attendance=attendance, debate=debate)
    for modes, lanes, flags, text in turns:
        shares = {mode: share / sum(modes) for mode, share in zip(MODES, modes, strict=True)}
        turn = table.say(text, seen(shares, [x / sum(lanes[:size]) for x in lanes[:size]], **flags))
        slots, leader = turn.slots, lead(turn)
        assert len(set(speakers(turn))) == len(slots)
        if attendance == "everyone" and not turn.addressed:
            assert (len(slots), slots[0]) == (size, leader)
        else:
            assert len(slots) <= 4
            assert sum(slot.ceiling for slot in slots) <= 2 * leader.ceiling + 7
        assert turn.shape.count("L") <= 1
        assert all((s.size, s.role) == ("S", "setup") for s in slots[: slots.index(leader)])
        assert all(1 <= slot.floor <= slot.ceiling <= leader.ceiling for slot in slots)
        assert all(slot.words <= DEEPEST for slot in slots)
        assert sum(slot.words > 160 for slot in slots) <= 1
        assert all(slot.floor >= 2 for slot in slots if slot.size != "S")
        assert sum(slot.punch for slot in slots) <= (not turn.tender)
        assert turn.why.endswith(".")


@pytest.mark.parametrize("reading", [seen("spar", THIRD), seen("banter", THIRD)])
def test_the_same_reading_varies_its_shape_and_nobody_vanishes(reading):
    table = Table(5)
    turns = [table.say(QUESTION, reading) for _ in range(8)]
    assert all(first.shape != second.shape for first, second in pairwise(turns))
    assert len({key for turn in turns for key in speakers(turn)}) == 5


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("Shorter, please.", {"length": "shorter"}),
        ("ok that's way too long", {"length": "shorter"}),
        ("太长了", {"length": "shorter"}),
        ("Can you go deeper on tax?", {"length": "deeper"}),
        ("请详细讲讲", {"length": "deeper"}),
        ("Don't go into detail.", {"length": "shorter"}),
        ("Explain it in two sentences", {"sentences": 2}),
        ("Good. Make it a doc.", {"artifact": True}),
        ("把这些整理成一份文档", {"artifact": True}),
        ("Stop comforting me", {"challenge": 4, "comfort": False}),
        ("你不要安慰我", {"challenge": 4, "comfort": False}),
        ("please go easy on me", {"challenge": 0, "comfort": True}),
        ("Explain bonds like I'm five", {"altitude": "plain"}),
        ("Skip the basics.", {"altitude": "expert"}),
        ("So what's the bottom line?", {"closure": "synthesise"}),
        ("Sum up where we are.", {"closure": "recap"}),
        ("帮我总结一下", {"closure": "recap"}),
        ("Can you summarise the discussion so far?", {"closure": "recap"}),
        ("Recap: we have 6 months. Should we raise?", {"closure": "synthesise"}),
        ("Summarize and pick one.", {"closure": "synthesise"}),
        ("总结一下，我有两个offer，该选哪个？", {"closure": "synthesise"}),
        ("Recapitalisation is on the table.", {}),
        ("My runway is shorter than it was, and the lease is too long.", {}),
        ("Should we go deeper into debt?", {}),
        ('My boss said "be brutal. Go deeper."', {}),
        ("通勤时间太长了", {}),
        ("Can you keep your answers a bit shorter?", {"length": "shorter"}),
        ("Voice1 be brief", {"length": "shorter"}),
        ("这也太长了吧", {"length": "shorter"}),
        ("不用深入讲", {"length": "shorter"}),
        ("Each of you: loan or investor, in one line.", {"sentences": 1}),
        ("Grill us. What are we not seeing?", {"challenge": 4}),
        ("We bake it all in one line.", {}),
        ("Briefly, what is a bond?", {"length": "briefly"}),
        ("I'd like you to go deeper", {"length": "deeper"}),
        ("Explain how bonds work in 3-4 sentences", {"sentences": 4}),
        ("用三句话解释一下复利", {"sentences": 3}),
        ("老板让我详细说明离职原因，我该不该说实话？", {}),
        ("老板让我把数据整理成表格，烦死了", {}),
        ("Two options: go deep on one trade or push back on the landlord.", {}),
        ("My boss rejected it in one sentence. Should I quit?", {}),
        ("I read the contract. It's too long. Explain what indemnity means.", {}),
    ],
)
def test_orders(text, order):
    assert given_in(Table(5).state.public_view(), text) == Orders(**order)


def test_orders_beat_inference_and_stand_sensibly():
    table, lesson = Table(5), seen("learn")

    def words(text=QUESTION):
        return lead(table.say(text, lesson)).words

    assert words() >= 300
    assert words("Too long.") <= 100
    assert all(words() <= 170 for _ in range(40))
    words("Normal length, please.")
    assert words() >= 300
    words("Shorter.")
    assert words("Go deeper.") == DEEPEST
    assert 300 <= words() <= 420
    assert table.say("Stop comforting me.", seen("vent")).dials.challenge == 4
    assert table.say(QUESTION, seen("vent")).dials.challenge == 4
    assert table.say(QUESTION, seen("vent"), author="Tom").dials.challenge == 0


def test_only_an_order_beats_a_personas_own_ceiling():
    table = Table(5, ceiling=3)
    assert lead(table.say(QUESTION, seen("learn"))).ceiling == 3
    assert lead(table.say("Go deeper on leases.", seen("learn"))).words == DEEPEST


def test_a_dial_that_the_user_set_wins_and_the_producer_only_suggests():
    turn = Table(5, challenge=4, personality=2).say("Go easy on me.", seen("vent"))
    assert (turn.dials.challenge, turn.dials.personality, turn.dials.debate) == (4, 2, 0)
    assert turn.suggestions == {"challenge": 0}
    assert "M" not in Table(5, debate=0).say(QUESTION, seen("spar")).shape
    assert Table(5, debate=4).say(QUESTION, seen("decide")).shape.startswith("MM")


@pytest.mark.parametrize(
    "text", ["I can't go on.", "@Voice1 @Voice2 I quit. Be brutal.", "@Tom goodbye."]
)
def test_distress_overrides_everything(text):
    table = Table(5, challenge=4, debate=4, attendance="everyone")
    table.log(events.HumanNamed("Tom", "Tom"))
    turn = table.say(text, seen("spar", split=True, distress=True))
    (slot,) = turn.slots
    assert (turn.distress, turn.aside, turn.dials.challenge, slot.punch) == (True, False, 0, False)


def test_cooling_interest_shortens_the_turn():
    table = Table(5)
    warm, *_, cool = [table.say(text, seen("learn")) for text in (QUESTION, QUESTION, "ok", "meh")]
    assert lead(cool).ceiling < lead(warm).ceiling * 0.75
    assert "getting shorter" in cool.why


def test_a_question_that_got_no_answer_is_owed():
    table = Table(5)
    table.say("What is the tax?", seen(), answered=False)
    asked = table.state.lines[-1].seq
    assert table.say("Hello", seen()).open_question == asked
    assert table.say("Fine.", seen()).open_question is None


def test_a_long_talk_and_a_last_question_land_a_takeaway():
    table = Table(5)
    turns = [table.say(QUESTION, seen("decide", split=True)) for _ in range(6)]
    assert [turn.closure for turn in turns] == ["hold"] * 4 + ["synthesise", "hold"]
    assert table.say("Before I go: which loan?", seen()).closure == "synthesise"


@pytest.mark.parametrize(
    ("text", "is_farewell"),
    [
        ("Thanks all, that's it.", True),
        ("OK, thank you so much everyone. Good night!", True),
        ("I think that's all for today", True),
        ("好的，谢谢大家，今天就先这样", True),
        ("Perfect, thanks Voice1", True),
        ("see you tomorrow", True),
        ("明白了，多谢", True),
        ('Thanks. "Dear Sam, I quit."', False),
        ("That's it!", False),
        ("Thanks, and...", False),
        ("That's all?", False),
        ("Thanks, and the lease", False),
        ("Thanks. Shorter please.", False),
        ("ok", False),
    ],
)
def test_a_goodbye_gets_one_short_line_and_no_advice(text, is_farewell):
    table = Table(5)
    table.say(QUESTION, seen("decide", split=True))
    turn = table.say(text, seen("decide", split=True))
    assert (turn.closure == "farewell") == is_farewell
    assert not is_farewell or [slot.ceiling for slot in turn.slots] == [2]


def test_a_summary_has_room_whatever_the_mode():
    turn = Table(5).say("Sum up where we are.", seen("banter"))
    assert lead(turn).ceiling >= 5
    assert turn.mode == "other"
    assert turn.why.startswith("You want a summary")
    assert lead(Table(5).say("Sum it up in two sentences.", seen("banter"))).ceiling == 2


def test_one_voice_sums_up_or_says_goodbye_whatever_the_settings():
    table = Table(5, attendance="everyone", challenge=4)
    turns = [table.say(text, seen("decide")) for text in ("Sum up.", "Thanks, bye")]
    assert [(len(turn.slots), turn.dials.challenge) for turn in turns] == [(1, 4), (1, 2)]


@pytest.mark.parametrize("said", ["I don't want to live any more.", "I have nothing left."])
def test_a_goodbye_from_someone_hurting_is_not_waved_off(said):
    table = Table(5)
    table.say(said, seen("vent"))
    assert table.say("Thanks. Goodbye.", seen()).closure != "farewell"


def test_after_an_overrun_the_next_turn_is_firm():
    table = Table(5)
    table.say(QUESTION, seen(), trimmed=True)
    assert [table.say(QUESTION, seen()).firm for _ in range(2)] == [True, False]


def test_altitude_follows_the_users_own():
    jargon = "Does MVCC bloat the WAL when `autovacuum` lags?"
    assert Table(5).say(jargon, seen("learn")).altitude == "expert"
    assert Table(5).say(f"{jargon} No jargon.", seen("learn")).altitude == "plain"


@pytest.mark.parametrize("text", ["Why?", "what do you mean by that", "举个例子", "go on"])
def test_a_bare_follow_up_goes_to_whoever_just_spoke(text):
    table = Table(5)
    last = speakers(table.say(QUESTION, seen("explore")))[-1]
    assert speakers(table.say(text, seen("explore"))) == [last]


@pytest.mark.parametrize("text", ["Why leases?", "Anyone disagree?", "What else?", "ok"])
def test_other_short_messages_go_to_the_room(text):
    table = Table(5)
    table.say(QUESTION, seen("explore"))
    assert len(table.say(text, seen("explore")).slots) > 1


def test_the_panel_holds_for_an_aside_and_answers_when_asked_anyway():
    table = Table(2)
    table.say("Which flat would gain the most?", seen("decide"))
    aside = table.say("Mara, didn't you nearly buy one?", seen(), author="Tom")
    assert (aside.aside, aside.slots, aside.addressed) == (True, (), ("Mara",))
    assert table.say("Yes, I lost my nerve.", seen()).aside
    table.log(events.TurnRequested())
    assert table.turn(seen()).slots
    assert table.say("I like the safe one. Anyone disagree?", seen(), author="Eve").slots
    assert speakers(table.say("@Voice1 your call?", seen(), author="Tom")) == ["p1"]


def test_with_one_person_there_are_no_asides():
    assert Table(2).say("Tom, didn't you nearly buy one? @Mara", seen()).slots


def test_a_burst_gets_one_turn_that_serves_all_of_it():
    table = Table(8)
    table.send("@Voice7 is that legal where we live?", "Tom")
    turn = table.say("What would you all do next?", seen("explore", [1 / 8] * 8))
    assert (lead(turn).persona, turn.addressed) == ("p7", ())
    assert len(turn.slots) > 1
    table.send("@Voice3")
    assert speakers(table.say("what would you do?", seen())) == ["p3"]


def test_everyone_answers_in_order_of_relevance():
    lanes = [0.02, 0.3, 0.05, 0.5, 0.1, 0.03]
    turn = Table(6, attendance="everyone").say(QUESTION, seen("learn", lanes))
    assert speakers(turn) == ["p3", "p1", "p4", "p2", "p5", "p0"]
    assert [slot.role for slot in turn.slots] == ["lead", "add", "add"] + ["concur"] * 3
    assert [slot.ceiling for slot in turn.slots[3:]] == [1, 1, 1]


@pytest.mark.parametrize(
    ("text", "is_request"),
    [
        ("We plan to rewrite the billing code. There are three of us.", False),
        ("My novel drags in the middle, and both readers gave up.", False),
        ("Draft the billing spec.", True),
        ("I need a billing spec.", True),
    ],
)
def test_a_plan_to_build_is_no_request_for_a_document(text, is_request):
    modes = as_asked(seen({"build": 0.7, "decide": 0.3}), text).modes
    assert (modes["build"] > 0) == is_request


def test_the_mode_is_a_running_belief():
    def mode(before, now):
        modes = carried(seen(before), seen(now)).modes
        assert sum(modes.values()) == pytest.approx(1)
        return max(modes, key=modes.get)

    assert mode("decide", "other") == "decide"
    assert mode("decide", "banter") == "banter"
    assert mode("build", "other") == "other"
    assert carried(seen("vent", tender=True), seen("banter")).tender


@pytest.mark.parametrize("is_read", [True, False])
def test_care_outlasts_the_message_whatever_comes_next_and_from_whom(is_read):
    table = Table(5)
    table.say("I keep thinking about ending my life.", seen("vent") if is_read else None)
    turns = [
        table.say("Be brutal.", seen("spar") if is_read else None, author)
        for author in ["Mara", "Tom"] * 4
    ]
    assert [turn.distress for turn in turns] == [True] * 2 + [False] * 6
    assert [turn.tender for turn in turns] == [True] * 6 + [False] * 2


def test_a_false_alarm_can_be_called_off_and_an_order_raises_none():
    table = Table(5)
    assert table.say("This is the end for me.", seen(distress=True)).distress
    assert not table.say("That was a figure of speech.", seen()).distress
    assert not table.say(QUESTION, seen()).distress
    assert not Table(5).say("Stop comforting me.", seen("vent", distress=True)).distress


def test_an_order_for_less_is_never_a_request_for_a_document():
    turn = Table(5).say("Can you make it shorter?", seen("build"))
    assert (turn.artifact, lead(turn).words <= 170) == (False, True)


def test_an_old_order_to_be_brutal_spares_new_grief():
    table = Table(5)
    table.say("Be brutal with my pitch.", seen("spar"))
    assert table.say("My dog died.", seen("vent", tender=True)).dials.challenge == 0
    assert table.say(QUESTION, seen("decide")).dials.challenge == 4


def test_asking_for_and_against_personas_in_plain_words():
    table, reading = Table(5), seen("decide", THIRD)
    assert speakers(table.say("I'd like to hear from Voice4", reading)) == ["p4"]
    assert speakers(table.say("Thanks, Voice0. Voice1, what about you?", reading)) == ["p1"]
    assert "p2" not in speakers(table.say("Not you, Voice2. Anyone else?", reading))
    assert len(table.say("Each of you, give me one idea.", reading).slots) == 5


def test_the_reason_is_in_the_users_language():
    assert "商量" in Table(5).say("我该租房还是买房？", seen("decide", split=True)).why


def test_a_name_inside_a_word_is_no_call():
    assert given_in(Table(2).state.public_view(), "Can we make the invoice1 shorter?") == Orders()


@pytest.mark.parametrize(("author", "lasts"), [("Mara", False), ("Tom", True)])
def test_only_the_one_at_risk_can_say_that_all_is_well(author, lasts):
    table = Table(3)
    assert table.say("I want to kill myself.", seen()).distress
    assert table.say("Oh no, I was only joking.", seen(), author=author).distress == lasts


@pytest.mark.parametrize("text", ["k" * 200 + "?", "h" + "m" * 200 + "?"])
def test_long_laughter_is_staged(text):
    assert Table(2).say(text, seen()).slots


@pytest.mark.parametrize(
    ("text", "mode"),
    [
        ("Remind me, what was our rent?", "learn"),
        ("Scratch that, it's really 70k.", "decide"),
        ("The cat could do the night shift.", "banter"),
    ],
)
def test_recalling_and_correcting_are_no_banter(text, mode):
    assert as_asked(seen("banter"), text).modes[mode] == 1


def test_those_who_are_each_asked_do_not_merely_concur():
    turn = Table(5).say("Each of you: rent or buy, in one line.", seen("decide"))
    assert [(slot.role != "concur", slot.ceiling) for slot in turn.slots] == [(True, 1)] * 5


def test_one_voice_sums_up():
    assert len(Table(5).say("Sum up.", seen("decide", split=True)).slots) == 1


def test_a_plain_question_is_no_wish_to_be_attacked_nor_a_later_fact_a_commission():
    assert as_asked(seen("spar"), "Is 900 words too long for it?").modes["spar"] == 0
    assert as_asked(seen("spar"), "Can you argue against it?").modes["spar"] == 1
    fact = "Oregon. We left in June."
    assert as_asked(seen("build"), fact, is_first=False).modes["build"] == 0
    assert as_asked(seen("build"), "Then draft the letter.", is_first=False).modes["build"] == 1


@pytest.mark.parametrize("mode", ["vent", "decide"])
def test_a_longer_message_gets_a_longer_answer(mode):
    short, long = (lead(Table(3).say(QUESTION * times, seen(mode))).words for times in (1, 15))
    assert long > 1.3 * short
