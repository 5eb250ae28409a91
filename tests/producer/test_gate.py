from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tertulia.producer.gate.aside import aside_to
from tertulia.producer.gate.evidence import gather
from tertulia.producer.gate.weights import WEIGHTS
from tertulia.room.card import Card
from tertulia.room.settings import Settings
from tertulia.room.view import Line, PublicView, Seat
from tertulia.text.language import Language

PEOPLE = ("Mara", "Tom", "Ines", "小王", "小李")
PERSONAS = ("Vera", "Mara Quist")
PANEL = ["Ines: Which flat holds its value?", "Vera: The one by the station."]
CHAT = [
    *PANEL,
    "Tom: Mara, did you ever view that loft?",
    "Mara: Twice.",
    "Tom: and?",
    "Mara: too dark, sadly",
    "Tom: shame",
]
CHAT_ZH = [
    "Vera: 先看地段。",
    "小李: 小王，你周末去看房了吗？",
    "小王: 去了",
    "小李: 怎么样",
    "小王: 一般般",
]


def room(script, people=PEOPLE):
    said = [line.split(": ", 1) for line in script]
    lines = [
        Line(seq, name, name, "persona" if name in PERSONAS else "human", text)
        for seq, (name, text) in enumerate(said)
    ]
    seats = tuple(Seat(Card(name, name, "A lane.")) for name in PERSONAS)
    humans = {name: name for name in people}
    return PublicView(seats, humans, Settings(), lines, (lines[-1],), (), None, 0, Language.ENGLISH)


def verdict(*script, people=PEOPLE):
    view = room(script, people)
    return aside_to(view, view.lines[-1])


@pytest.mark.parametrize("third", ["Mara", "Tom", "Ines"])
def test_an_aside_and_its_answer_are_held_until_someone_turns_to_the_room(third):
    script = [
        *PANEL,
        "Tom: Mara, didn't you nearly sign for one in March?",
        "Mara: Yep. Lost my nerve.",
        f"{third}: I'm leaning to the cheaper one. Anyone disagree?",
    ]
    view = room(script)
    view = replace(view, messages=tuple(view.lines[2:]))
    assert [aside_to(view, line) for line in view.messages] == ["Mara", "Tom", None]


@pytest.mark.parametrize(
    "text",
    [
        "@Mara how much was the deposit?",
        "＠mara lunch?",
        "Mara: send me the link",
        "Mara - got a minute?",
        "Mara—got a minute?",
        "Mara?",
        "mara",
        "Mara did you sign it",
        "Mara, my phone died",
        "Mara, tell me what the agent said",
        "Mara and Ines, are you free on Friday?",
        "thanks Mara",
        "Glad it went well, Mara",
        "Good point, thanks Mara!",
        "That was your idea, Mara.",
        "what do you think Mara?",
        "are you coming Mara",
        "did you like it Mara?",
        "Mara, is Ines joining us?",
        "Mara, do you buy what Vera said?",
    ],
)
def test_a_call_is_held(text):
    assert verdict(*PANEL, f"Tom: {text}") == "Mara"


@pytest.mark.parametrize(
    "text",
    [
        "小王，你去年不是想买吗？",
        "小王你觉得呢",
        "小王：链接发我",
        "@小王看一下",
        "小王在吗",
        "你说呢小王？",
        "谢谢小王",
    ],
)
def test_a_chinese_call_is_held(text):
    assert verdict(*PANEL, f"小李: {text}") == "小王"


@pytest.mark.parametrize(
    "text",
    [
        "No.",
        "I did, but the bank turned me down and by summer the price had run away from us.",
        "Yeah, everyone told me to wait.",
        "Ines talked me out of it.",
        "who told you that?",
    ],
)
def test_the_answer_to_a_call_is_held(text):
    assert verdict(*PANEL, "Tom: Mara, didn't you bid on it?", f"Mara: {text}") == "Tom"


def test_small_talk_stays_held():
    for script, pair in ((CHAT, {"Mara", "Tom"}), (CHAT_ZH, {"小王", "小李"})):
        view = room(script)
        for line in view.lines[-4:]:
            assert {line.author, aside_to(view, line)} == pair


@pytest.mark.parametrize("before", [PANEL, CHAT], ids=["after the panel", "after a chat"])
@pytest.mark.parametrize(
    "text",
    [
        "Mara thinks we should sell, is she right?",
        "Mara wants to sell and I don't.",
        "what should Mara do?",
        "Should we promote Mara?",
        "Would you hire Mara?",
        "Can the landlord evict Mara?",
        "The board fired Mara.",
        "Mara broke the lease",
        "Mara hates it",
        "Mara no longer wants it",
        "The bank wants Mara to co-sign",
        "This is about my sister, Mara.",
        "Who should sign, Mara?",
        "I disagree with Mara",
        "Mara and I can't agree on a budget.",
        "Mara, Ines and I are buying together.",
        "Mara, my co-owner, wants out.",
        "Mara's offer was refused.",
        "Mara: sell now\nInes: wait a year\nWho has the better case?",
        "Thanks Mara. What does the panel make of it?",
        "Is Vera too gloomy?",
        "Mara Quist was harsh there",
        "我和小王意见不一样，你们怎么看",
        "小王觉得应该卖，他说得对吗？",
        "小王该怎么办？",
        "我不同意小王的看法",
    ],
)
def test_talk_about_someone_is_for_the_panel(before, text):
    assert verdict(*before, f"Tom: {text}") is None


@pytest.mark.parametrize("text", ["yeah", "why?", "lol thanks", "are you sure?", "是吗"])
def test_a_persona_line_ends_an_aside(text):
    assert verdict(*CHAT, "Vera: Light matters at resale.", f"Mara: {text}") is None


@pytest.mark.parametrize("author", ["Mara", "Tom", "Ines"])
@pytest.mark.parametrize("rounds", [0, 6])
@pytest.mark.parametrize(
    "text",
    [
        "What do you all think?",
        "ok panel, over to you",
        "anyone?",
        "Has anyone got a better idea",
        "@everyone thoughts",
        "How is stamp duty worked out?",
        "what's a leasehold",
        "Is it a bad time to buy a flat with a short lease?",
        "Can you explain negative equity?",
        "What do you think about renting instead?",
        "Sum up the options so far.",
        "Could you check our numbers?",
        "thoughts?",
        "Anyway, back to the flat.",
    ],
)
def test_a_fresh_question_after_a_chat_is_answered(author, rounds, text):
    more = ["Mara: oh well", "Tom: yeah"] * rounds
    assert verdict(*CHAT, *more, f"{author}: {text}") is None


@pytest.mark.parametrize("author", ["小王", "小李"])
@pytest.mark.parametrize(
    "text",
    [
        "大家觉得呢",
        "你们怎么看？",
        "首付一般要多少？",
        "什么是公摊",
        "帮我算一下月供",
        "现在适合买房吗",
    ],
)
def test_a_fresh_chinese_question_after_a_chat_is_answered(author, text):
    assert verdict(*CHAT_ZH, f"{author}: {text}") is None


def test_unnamed_talk_round_the_table_is_answered():
    assert verdict(*["Mara: blue", "Tom: or green", "Ines: red"] * 3, "Tom: yeah, maybe") is None


def test_a_burst_with_no_call_is_for_the_panel():
    assert verdict(*PANEL, "Mara: And the ground rent?", "Tom: yeah, that too") is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Will prices fall?", None),
        ("Will you check the sums?", None),
        ("May I ask about fees?", None),
        ("I think it will", None),
        ("We could move in May.", None),
        ("May, June or July?", None),
        ("User growth is flat", None),
        ("what do you think?", None),
        ("Will says it's overpriced, is it?", None),
        ("Will, are you in?", "Will"),
        ("@may your turn", "May"),
        ("thanks Will", "Will"),
        ("User: did you get my mail?", "User"),
        ("@You still there?", "You"),
    ],
)
def test_names_that_are_ordinary_words(text, expected):
    assert verdict(*PANEL, f"Tom: {text}", people=("Tom", "Will", "May", "User", "You")) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann Lee - ready?", "Ann Lee"),
        ("Ann: ready?", "Ann"),
        ("zoe: ready?", "Zoë"),
        ("Annual fees: too high", None),
        ("write to tom@ann.example", None),
        ("`@Ann` breaks the parser", None),
        ("Tom: note to self", None),
    ],
)
def test_names_match_whole_and_only_in_speech(text, expected):
    assert verdict(*PANEL, f"Tom: {text}", people=("Tom", "Ann", "Ann Lee", "Zoë")) == expected


def test_one_human_has_no_asides():
    assert verdict(*CHAT, people=("Tom",)) is None


def test_a_call_at_either_end_of_a_long_message_is_seen():
    paste = "clause upon clause. " * 9_000
    assert verdict(f"Tom: Mara, read this. {paste}") == "Mara"
    assert verdict(f"Tom: {paste} Did you know, Mara?") == "Mara"


def test_the_weights_were_fitted_on_these_features():
    view = room(CHAT)
    assert gather(view, view.lines[-1]).features.keys() == WEIGHTS.keys()


_TEXT = st.lists(st.sampled_from([*PEOPLE, "@", ", ", "?", " ", "you"]) | st.text(max_size=5))


@settings(deadline=None)
@given(st.lists(st.tuples(st.sampled_from(PEOPLE + PERSONAS), _TEXT.map("".join)), min_size=1))
def test_an_aside_is_to_another_human_and_ignores_later_lines(said):
    script = [f"{name}: {text}" for name, text in said]
    view = room(script)
    for line in view.lines:
        if line.role == "human":
            partner = aside_to(view, line)
            assert partner in {None, *PEOPLE} - {line.author}
            assert partner == verdict(*script[: line.seq + 1])


MILK = [
    "Tom: My pension vests fully in fourteen months.",
    "Vera: Then wait.",
    "Tom: Mara, did you pick up the milk?",
    "Mara: Yes, it's in the fridge.",
]


@pytest.mark.parametrize(
    "line",
    [
        "Mara: Which of you thinks he should stay?",
        "Mara: Has none of you tried it?",
        "Tom: Poke holes in this: I take the job.",
        "Tom: ok, talk me out of it",
        "Tom: Sorry, I got that wrong: the pension vests in four months.",
    ],
)
def test_an_aside_ends_when_someone_goes_back_to_the_panel_or_its_subject(line):
    assert verdict(*MILK, line) is None


@pytest.mark.parametrize("text", ["ok, and your eggs?", "Mara, my pension vests in four months"])
def test_an_aside_goes_on_through_small_talk_and_a_call(text):
    assert verdict(*MILK, f"Tom: {text}") == "Mara"


@pytest.mark.parametrize(
    ("advice", "text"),
    [
        ("I think they will make an offer.", "ok, I think they will want your pasta"),
        ("我觉得你应该先看地段。", "我觉得你买多了"),
    ],
)
def test_small_words_do_not_take_up_a_subject(advice, text):
    assert verdict(MILK[0], f"Vera: {advice}", *MILK[2:], f"Tom: {text}") == "Mara"
