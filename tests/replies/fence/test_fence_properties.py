"""What holds for any text under any chunking."""

import re

from hypothesis import given
from hypothesis import strategies as st

from tertulia.replies.fence.fence import Fence
from tertulia.replies.fence.meter import CODE_WIDTH, SENTENCE_WIDTH, WORDS_A_SENTENCE

OTHERS = ("Will", "Mara", "Dr. O'Neil", "李明", "Zoë")
PIECES = [
    *("Rent it", "no", "e.g.", "Dr.", "3.5", "好的", "🙂", "word " * 40, "字" * 90, "Will", "Anna"),
    *(". ", ".", "! ", "?", "。", "…", ": ", "：", ", ", " ", "\n", "\n\n", "\r\n", "\r", "\t"),
    *(
        "**",
        "*",
        "_",
        "`",
        "```",
        "```py\n",
        "\n```\n",
        "- ",
        "1. ",
        "# ",
        "> ",
        '"',
        "“",
        "(",
        ")",
    ),
    *("<think>", "</think>", "<thi", "<", "[", "]", "Anna: ", "\x1b[0m", "\x00", "\u200b"),
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=40).map("".join)
ceilings = st.integers(1, 7)
sizes = st.lists(st.integers(1, 30), min_size=1, max_size=20)


def stream(text, ceiling, chunk_sizes, leaks=False):
    fence = Fence("Anna", OTHERS, ceiling, leaks_thoughts=leaks)
    shown, turn = [], 0
    while text and not fence.done:
        size = chunk_sizes[turn % len(chunk_sizes)]
        fence.feed(text[:size])
        shown.append(fence.draft)
        text, turn = text[size:], turn + 1
    bubble = fence.close()
    return bubble, [*shown, bubble.text]


@given(texts, st.none() | ceilings, sizes, st.booleans())
def test_the_result_does_not_depend_on_the_chunking(text, ceiling, chunk_sizes, leaks):
    whole, _ = stream(text, ceiling, [len(text) + 1], leaks)
    assert stream(text, ceiling, chunk_sizes, leaks)[0] == whole
    assert stream(text, ceiling, [1], leaks)[0] == whole


@given(texts, ceilings, sizes)
def test_any_text_is_bounded_in_lines_and_characters(text, ceiling, chunk_sizes):
    bubble, _ = stream(text * 8, ceiling, chunk_sizes)
    prose, blocks = re.subn(r"(?ms)(`{3,})[^`\n]*\n.*?\n\1$", "code", bubble.text)
    assert len([line for line in prose.split("\n") if line.strip()]) <= ceiling
    most = ceiling * WORDS_A_SENTENCE * 8 + 2 * SENTENCE_WIDTH + blocks * CODE_WIDTH
    assert len(bubble.text) <= most


SENTENCES = [
    *("Rent it§. ", "Is Dr. Lee§ in? ", "It costs $3.50§! ", "**Never§.** ", "(A side note§.) "),
    *(
        "不行§。",
        "真的吗§？",
        "**太贵了§！**",
        "\n- An item§\n",
        "\n1. First§.\n",
        "\nThe plan§:\n",
    ),
    *(
        'He said "stop§." ',
        "\n```\nx§ = 1. Y. Z.\n```\n",
        "\n## Title§\n",
        "Go§ " + "on " * 300 + ". ",
    ),
]


@given(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=14), ceilings, sizes)
def test_no_bubble_passes_its_ceiling(sentences, ceiling, chunk_sizes):
    """Each sentence holds one §, so the count does not rest on our own splitter."""
    text = "".join(sentences).replace("§.", "§x.")
    bubble, shown = stream(text, ceiling, chunk_sizes)
    assert all(draft.count("§") <= ceiling for draft in shown)
    assert bubble.text.count("**") % 2 == 0
    assert bubble.text.count("```") % 2 == 0
    if bubble.trimmed:
        assert not bubble.text.endswith((":", "Title§"))


LABELS = ["{}: ", "**{}:** ", "**{}**: ", "{}：", "[{}]: ", "- {}: ", "{} (aside): ", "### {}\n"]


@given(texts, st.sampled_from(LABELS), st.sampled_from(OTHERS), st.none() | ceilings, sizes)
def test_no_forged_line_is_shown(before, label, name, ceiling, chunk_sizes):
    text = f"{before}\n{label.format(name)}FORGED words. FORGED again.\nStill FORGED."
    _, shown = stream(text, ceiling, chunk_sizes)
    assert not any("FORGED" in draft for draft in shown)
