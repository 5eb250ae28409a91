"""Takes a model's thinking out of its text."""

import re

_NAMES = ("think", "thinking", "thought", "reasoning")
_TAGS = [
    f"{left}{slash}{name}{right}"
    for name in _NAMES
    for slash in ("", "/")
    for left, right in ("<>", "[]")
    if left == "<" or name == "think"
]
# A template's end of turn that leaks as text. What follows is not the speaker's either.
_TAGS += ["<|im_end|>", "<|im_start|>", "<|eot_id|>", "<|endoftext|>", "<end_of_turn>"]
# After these a tag is being talked about.
_MENTIONED = re.compile(r"(?:`|\b(?:an?|the|in|inside|with|uses?|of|and|like|between) )\Z")
_TAG = re.compile("|".join(map(re.escape, _TAGS)), re.I)

# How thinking opens when the server has swallowed its opening tag.
SOUNDS_LIKE_THINKING = re.compile(
    r"\s*(?:(?:okay|ok|alright|hmm|so|first|好的|嗯|首先)[,.，]?\s*){0,3}"
    r"(?:the user (?:is asking|asks|asked|wants|said|just)|let me think|let's see"
    r"|(?:i|we) need to (?:respond|reply|answer)|thinking process|用户(?:问|想|在问|让)|我需要以)",
    re.I,
)
# It opens with a tag, or its first tag is a closing one.
_THINKS_FIRST = re.compile(
    r"\s*[<\[]th|\s*<reasoning|(?:[^<]|<(?!/?(?:think|thought|reasoning)))*+</", re.I
)


def without_thoughts(answer: str) -> str:
    """Thinking comes first, so a later tag is part of the text."""
    if not _THINKS_FIRST.match(answer):
        return answer
    closing = re.search(r"[<\[]/(?:think|thinking|thought|reasoning)[>\]]", answer, re.I)
    return answer[closing.end() :] if closing else ThoughtFilter().feed(answer)[0]


class ThoughtFilter:
    def __init__(self) -> None:
        self._held = ""
        self._thinking = False
        self._tail = ""
        self._seen_tag = False

    def feed(self, text: str) -> tuple[str, bool]:
        """The spoken part, and whether all that came before it turns out to have been thought."""
        text = self._held + text
        spoken, was_thought = "", False
        while tag := _TAG.search(text):
            before, text = text[: tag.start()], text[tag.end() :]
            if not self._thinking:
                spoken += before
                if _MENTIONED.search(self._tail + spoken):
                    spoken += tag[0]
                    continue
            closes = tag[0][1] == "/"
            if closes and not self._seen_tag:
                spoken, was_thought = "", True
            self._thinking, self._seen_tag = not closes, True
        start = max(text.rfind("<"), text.rfind("["))
        may_be_tag = start >= 0 and any(known.startswith(text[start:].lower()) for known in _TAGS)
        text, self._held = (text[:start], text[start:]) if may_be_tag else (text, "")
        if not self._thinking:
            spoken += text
        self._tail = (self._tail + spoken)[-16:]
        return spoken, was_thought

    def flush(self) -> str:
        return "" if self._thinking else self._held
