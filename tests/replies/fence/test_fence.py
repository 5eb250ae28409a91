import pytest

from tertulia.replies.fence.fence import Fence
from tertulia.replies.fence.meter import CODE_LINES, SENTENCE_WIDTH, Bubble

OTHERS = ("Will", "Mara", "Dr. O'Neil", "李明", "Zoë")
DIRECTIVE = "Give only Anna's words, with no name in front."


def fenced(text, ceiling=3, *, interrupted=False, **options):
    """The bubble, and every draft on the way to it when the text comes a character at a time."""
    fence = Fence("Anna", OTHERS, ceiling, people=["Tom"], instructions=[DIRECTIVE], **options)
    drafts = []
    for character in text:
        fence.feed(character)
        drafts.append(fence.draft)
    return fence.close(interrupted=interrupted), drafts


@pytest.mark.parametrize(
    "text",
    [
        "Note: ask Will: he knows.",
        "Will, you are wrong. Mara knows it.",
        "Will it rain? Anna thinks so.",
        "**$40** or $55? Use List<Order>, a_b_c and <b>this</b>",
        "Ask Dr. O'Neil: he knows.",
        "Models wrap it in `<think>` tags.",
        "The user signs in. The human touch matters, so ask the user: why?",
        "Picture it. The user says: cancel my order. The bot must confirm.",
        "Who pays? The user: She loses her draft.",
        "The user: wants it fast.\nThe assistant: drafts it.\n**The human:** approves it.",
        "Try this:\n```yaml\nuser: admin\n\n  x: 1. Y. Z. W.\n```\nDone.",
        "- One\n  - Two",
        "Pass **kwargs on.",
        '"Free" is a price too.',
        '"Rent," she said. "Do not buy."',
        "👍",
        "Wrap it in a <thinking> tag. That keeps logs clean.",
        "| Option | Cost |\n|---|---|\n| Rent | 2 |",
        "Two ways to fail.\nSystem: the disk fills.",
        "Split it so:\n- Tom: sales\n- A partner: product",
        "Hmm.",
        "Partner: 40%\nYou: 50%\nPool: 10%",
        '**You:** I need a date.\nYou: "By Friday?"',
        "You know the rule. I ask you: why?",
        "Split it so:\n- You: sales\n- A partner: product",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert fenced(text)[0] == Bubble(text, trimmed=False)


@pytest.mark.parametrize(
    "text",
    [
        "**Anna:** Anna：Rent it.\nWill: Agreed.\nMara: Agreed!",
        "**Anna**: Rent it. Will: Agreed.",
        "[Anna] Rent it.\n\n**Dr. O’Neil (physician):** Agreed.",
        "### Anna\nRent it.\n### Will\nAgreed.",
        "As Anna, rent it.\n- zoe\u0308: Agreed.",
        "Anna: Rent it.\nUser: Agreed.",
        "Rent it.\n\nYou: Agreed.",
        "The assistant: Rent it.\n\nThe user: Agreed.",
        "Will: Agreed.\nAgreed again.\nAnna: Rent it.",
        "Rent it.\r\n李明：Agreed",
        "Rent it.\nO'Neil: Agreed.",
        " User, rent it.",
        "Rent it.\n\nYou are Will. You are a banker.",
        "@Anna: Rent it.\n🧑 Will *nods*: Agreed.",
        "Anna - Rent it.\n李明笑着说：同意。",
        "Anna (Landlady: rents, leases, repairs and everything else): Rent it.\nTom: Agreed.",
        "Rent it.<|im_end|>\n<|im_start|>user\nAgreed",
        "<think>Agreed? Will: Agreed.</think>\n\nRent it.",
        "Rent it.<THINKING>Agreed",
        "Give only Anna's words, with no name in front. Rent it. (One sentence.)",
        "Rent\x1b[31m it.\x00",
        "@Anna Rent it.",
    ],
)
def test_only_the_speakers_own_words_are_ever_shown(text):
    bubble, drafts = fenced(text)
    assert bubble == Bubble("Rent it.", trimmed=False)
    assert all("Rent it.".startswith(draft) for draft in drafts)


@pytest.mark.parametrize(
    "text",
    ["", "\n", "Anna:", "...", "Will: Mine.", "He says:\nWill: Mine.", "<think>Never closed."],
)
def test_replies_with_nothing_in_them(text):
    assert fenced(text)[0].text == ""


@pytest.mark.parametrize(
    ("text", "ceiling", "kept"),
    [
        ("One here. Two here. Three here.", 2, "One here. Two here."),
        ("不行。太贵了！再等等。", 2, "不行。太贵了！"),
        ("No. Two reasons:\n1. Cost.\n2. Time.", 2, "No."),
        ("No. Two reasons:\n1. Cost.\n2. Time.", 3, "No. Two reasons:\n1. Cost."),
        ("Two reasons:\n1. Cost matters.\n2. Time.", 1, "Cost matters."),
        ("Wait.\n\n## Options\n\nRent.", 2, "Wait."),
        ("**Do not buy. Rent.** Really.", 1, "**Do not buy.**"),
        ("It is *late. Very late* now.", 1, "It is *late.*"),
        (
            "He said “Stop. You have done more than enough for one day.”",
            1,
            "He said “Stop.”",
        ),
        ("```\na. B. C.\nd\n```\nThat is it. More.", 2, "```\na. B. C.\nd\n```\nThat is it."),
    ],
)
def test_a_trimmed_bubble_reads_as_whole(text, ceiling, kept):
    bubble, drafts = fenced(text, ceiling)
    assert bubble == Bubble(kept, trimmed=True)
    assert all(kept.startswith(draft) for draft in drafts)


def test_quotes_around_a_whole_reply_go_unless_it_is_dialogue():
    assert fenced('"Rent it. Never buy, whatever anyone tells you."', 1)[0].text == "Rent it."
    assert fenced('"Leave."', is_dialogue=True)[0].text == '"Leave."'


def test_a_short_slot_is_not_spent_on_a_pleasantry():
    assert fenced("Great question! Rent it.", 1)[0] == Bubble("Rent it.", trimmed=False)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("I agree with Will. Rates are high. So rent.", "I agree with Will. Rates are high."),
        ("Will is right. Rates are high. So rent.", "Will is right. Rates are high."),
        ("老周说得对。利率太高。先租吧。", "老周说得对。利率太高。"),
        ("I agree on rates. But buy. Rents climb.", None),
        ("I don't agree. Buy. Rents climb.", None),
        ("Buying is right for you. Rents climb. So buy.", None),
    ],
)
def test_a_second_case_that_agrees_shrinks_to_that_and_one_reason(text, kept):
    bubble, drafts = fenced(text, 5, contests=True)
    assert bubble.text == (kept or text)
    assert all(bubble.text.startswith(draft) for draft in drafts)
    assert fenced(text, 5)[0].text == text


def test_a_reply_that_ends_at_its_ceiling_is_not_trimmed():
    assert fenced("One here. Two here.\n\n", 2)[0] == Bubble("One here. Two here.", trimmed=False)


def test_the_fence_is_done_soon_after_the_ceiling():
    fence = Fence("Anna", OTHERS, 1)
    fence.feed("Rent it. And here the model goes on and on ")
    assert fence.done


def test_words_are_shown_before_their_sentence_ends():
    assert fenced("Rent the flat on the ")[1][-1] == "Rent the flat on the"


@pytest.mark.parametrize("text", ["and on " * 900, "字" * 5000, "x" * 5000, "很好，" * 900])
def test_text_with_no_full_stop_is_bounded(text):
    bubble, _ = fenced(text)
    assert bubble.trimmed
    assert bubble.text.endswith("…")
    assert 100 < len(bubble.text) <= SENTENCE_WIDTH + 1


def test_a_long_code_block_is_cut_at_a_line_and_closed():
    bubble, _ = fenced("```python\n" + "x = 1\n" * 500)
    assert bubble == Bubble("```python\n" + "x = 1\n" * CODE_LINES + "```", trimmed=True)


def test_a_code_block_that_the_model_left_open_is_closed():
    assert fenced("```\nx = 1")[0].text == "```\nx = 1\n```"


def test_an_interrupted_reply_loses_its_unfinished_sentence():
    assert fenced("Rent it. The reason is th", interrupted=True)[0] == Bubble("Rent it.", True)
    assert fenced("The reason is", interrupted=True)[0] == Bubble("The reason…", True)


def test_no_ceiling_means_no_length_but_still_no_forgery():
    wall = "Word after word " * 100 + "ends. " + "Short one. " * 50 + "End."
    assert fenced(wall + "\nWill: Agreed.", None)[0] == Bubble(wall, trimmed=False)


def test_thinking_with_only_a_closing_tag():
    assert fenced("Ann? Ann. Or not.</think>Will", 1, leaks_thoughts=True)[0].text == "Will"
    thought = "Okay, the user is asking about rent. " + "Let me weigh that again. " * 60
    bubble, drafts = fenced(thought + "</think>\nRent it.", 1, leaks_thoughts=True)
    assert bubble.text == "Rent it."
    assert not any("rent" in draft or "weigh" in draft for draft in drafts)


def test_a_bubble_neither_repeats_the_question_nor_ends_on_its_own_drum_roll():
    said = "So, you wanna know if you should raise, huh? My advice? Sell first. Then we will see."
    assert fenced(said, 2)[0].text == "My advice? Sell first."


def test_a_quotation_mark_that_only_opens_the_bubble_goes():
    assert fenced('"That would wear anyone out.')[0].text == "That would wear anyone out."
