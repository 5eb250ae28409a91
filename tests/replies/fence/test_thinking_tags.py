import pytest

from tertulia.replies.fence.fence import Fence
from tertulia.text.thoughts import without_thoughts

FINAL = "<|end|><|start|>assistant<|channel|>final<|message|>"
FORMS = [
    ("<seed:think>", "</seed:think>", ""),
    ("<mm:think>", "</mm:think>", ""),
    ("[THINK]", "[/THINK]", ""),
    ("◁think▷", "◁/think▷", ""),
    ("<|channel>thought\n", "<channel|>", ""),
    ("<|channel|>analysis<|message|>", FINAL, "<|return|>"),
    ("<|start|>assistant<|channel|>analysis<|message|>", FINAL, "<|end|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>", "<|END_RESPONSE|>"),
    ("<|think|>", "<|end|><|begin|>assistant<|content|>", ""),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>", ""),
]


@pytest.mark.parametrize(("opens", "closes", "ends"), FORMS)
@pytest.mark.parametrize("size", [1, 7, 1000])
def test_only_the_answer_is_shown(opens, closes, ends, size):
    text = f"{opens}{'Maybe rent. ' * 40}{closes}Buy the oven.{ends}"
    fence = Fence("Anna", ["Will"], 2)
    for at in range(0, len(text), size):
        fence.feed(text[at : at + size])
        assert "Buy the oven.".startswith(fence.draft)
    assert fence.close().text == without_thoughts(text) == "Buy the oven."


@pytest.mark.parametrize(("opens", "closes", "ends"), FORMS)
def test_a_thought_with_one_of_its_tags(opens, closes, ends):
    fence = Fence("Anna", ["Will"], 2, leaks_thoughts=True)
    fence.feed(text := f"Maybe rent.{closes}Buy the oven.{ends}")
    assert fence.close().text == without_thoughts(text) == "Buy the oven."
    assert without_thoughts(f"{opens}Maybe rent.") == ""


@pytest.mark.parametrize("text", ["Write `◁think▷` and `◁/think▷`.", "[1, 2]", "<b>x</b> <| y"])
def test_other_text_is_kept(text):
    assert without_thoughts(text) == text
