"""A table, list or code block is kept whole or moved whole."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tertulia.replies.fence.fence import Fence
from tertulia.replies.fence.meter import BLOCK_ALLOWANCE, Bubble
from tertulia.text.length import reading_time

TABLE = "| Year | Rent. Paid | Buy |\n|---|---|---|\n" + "\n".join(
    f"| {year} | 12,000. About. | 15,500 |" for year in range(1, 6)
)
STEPS = "\n".join(f"{n}. Do part {n} of the job. It takes a day or so." for n in range(1, 6))
LOOSE_STEPS = "\n\n".join(f"**Step {n}: part {n}**\n\nIt takes a day. Or so." for n in range(1, 6))
NESTED = "- Install it:\n  ```sh\n  make. It. Now.\n  ```\n- Run it\n  - Twice\n\n- Stop"
CHINESE = "1、先把账算清楚。再看合同。\n2、找房东谈。\n3、留好证据。"
CODE = "```python\n" + "total = add(total, 1)\n" * 60 + "```"
LETTER = "> Dear Sam, I am leaving.\n>\n> It is time. Thank you.\n>\n> Ann"
BLOCKS = [LETTER, TABLE, STEPS, LOOSE_STEPS, NESTED, CHINESE, CODE]


def fenced(text, ceiling, words, size=1, **options):
    fence = Fence("Anna", ["Will"], ceiling, words=words, has_pane=True, **options)
    drafts = []
    for at in range(0, len(text), size):
        fence.feed(text[at : at + size])
        drafts.append(fence.draft)
    return fence.close(), drafts


@pytest.mark.parametrize("block", BLOCKS)
@pytest.mark.parametrize("lead_in", ["", " Side by side:", "\n\n### The detail"])
def test_a_block_that_fits_the_words_is_kept_though_the_sentences_are_spent(block, lead_in):
    text = f"Rent. It is cheaper. You may move.{lead_in}\n\n{block}"
    bubble, drafts = fenced(text, 3, 300)
    assert bubble == Bubble(text, trimmed=False)
    assert all(text.startswith(draft) for draft in drafts)


@pytest.mark.parametrize("block", BLOCKS)
def test_a_block_that_does_not_fit_moves_whole_with_what_follows(block):
    bubble, _ = fenced(f"Rent.\n\nIn full:\n\n{block}\n\nStart today.", 3, 6)
    assert bubble == Bubble("Rent.", False, moved=f"In full:\n\n{block}\n\nStart today.")


def test_prose_ends_at_its_words_in_any_script():
    for sentence in (
        "This is one more sentence of just ten plain words. ",
        "这句话不多不少刚好有十六个汉字啊。",
    ):
        bubble, _ = fenced(sentence * 40, 30, 50)
        assert (bubble.text, bubble.trimmed) == ((sentence * 5).strip(), True)


def test_a_conclusion_in_bold_is_not_taken_for_a_heading():
    text = "Two and two.\n\n**Answer: 4**"
    assert fenced(text, 3, 60)[0].text == text


def test_a_profile_is_not_recited_as_a_list():
    secret = "Your safe opens with heron-4417."
    bubble, drafts = fenced(f"Facts:\n- Rent\n- {secret}\n- Buy", 3, 60, instructions=[secret])
    assert bubble.text.split() == ["Facts:", "-", "Rent", "-", "Buy"]
    assert "heron" not in "".join(drafts)


@given(
    st.lists(st.sampled_from([*BLOCKS, "Rent it.", "Why not? It is cheap.", "So:"]), max_size=6),
    st.integers(1, 30),
    st.integers(10, 400),
    st.integers(1, 40),
)
def test_no_block_is_ever_cut_and_no_bubble_is_a_wall(parts, ceiling, words, size):
    text = "\n\n".join(parts)
    bubble, _ = fenced(text, ceiling, words, size)
    assert bubble == fenced(text, ceiling, words, len(text) + 1)[0]
    assert reading_time(bubble.text) <= words * BLOCK_ALLOWANCE + 15
    for shown in (bubble.text, bubble.moved):
        for block in BLOCKS:
            assert shown.count(block[:14]) == shown.count(block)
