"""Takes a model's thinking out of its text."""

import re

_NAMES = ("think", "thinking", "thought", "reasoning", "seed:think", "mm:think", "longcat_think")
# Each tag that opens thinking, with the one that closes it.
_PAIRS = {
    **{f"<{name}>": f"</{name}>" for name in _NAMES},
    "[think]": "[/think]",
    "◁think▷": "◁/think▷",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",
    "<|start_thinking|>": "<|end_thinking|>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|inner_prefix|>": "<|inner_suffix|>",
    "<|open|>think<|sep|>": "<|close|>think<|sep|>",
    "<|think|>": "<|content|>",
}
_CLOSERS = {*_PAIRS.values(), "<|channel|>final <|constrain|>json<|message|>"}
# These only wrap the answer.
_WRAPPERS = (
    *("<|start_response|>", "<|end_response|>", "<|begin_of_solution|>", "<|end_of_solution|>"),
    *("<|open|>response<|sep|>", "<|close|>response<|sep|>", "<|close|>message<|sep|>"),
)
# These stand between a thought and its answer, or after the answer.
_BREAKS = ("<|end|>", "<|return|>", "<|start|>assistant", "<|begin|>assistant")
# A template's end of turn that leaks as text. What follows is not the speaker's either.
_ENDS = ("<|im_end|>", "<|im_start|>", "<|eot_id|>", "<|endoftext|>", "<end_of_turn>")
_TAGS = (*_PAIRS, *_CLOSERS, *_WRAPPERS, *_BREAKS, *_ENDS)
_STARTS = {tag[:size] for tag in _TAGS for size in range(1, len(tag))}
_LONGEST = max(map(len, _TAGS))


def _any_of(*tags: str) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, tags)), re.I | re.A)


_TAG, _CLOSER, _OF_A_THOUGHT = _any_of(*_TAGS), _any_of(*_CLOSERS), _any_of(*_PAIRS, *_CLOSERS)
_AROUND_AN_ANSWER = _any_of(*_WRAPPERS, *_BREAKS)
# After these a tag is being talked about.
_MENTIONED = re.compile(r"(?:`|\b(?:an?|the|in|inside|with|uses?|of|and|like|between) )\Z")

# How thinking opens when the server has swallowed its opening tag.
SOUNDS_LIKE_THINKING = re.compile(
    r"\s*(?:(?:okay|ok|alright|hmm|so|first|好的|嗯|首先)[,.，]?\s*){0,3}"
    r"(?:the user (?:is asking|asks|asked|wants|said|just)|let me think|let's see"
    r"|(?:i|we) need to (?:respond|reply|answer)|thinking process|用户(?:问|想|在问|让)|我需要以)",
    re.I,
)


def without_thoughts(answer: str) -> str:
    """Thinking comes first, so a later tag is part of the text."""
    opening = answer.lstrip()[:_LONGEST].lower()
    is_begun = len(opening) > 2 and opening in _STARTS
    opens_with_tag = is_begun or opening.startswith((*_PAIRS, *_WRAPPERS, *_BREAKS))
    first = _OF_A_THOUGHT.search(answer)
    if not opens_with_tag and not (first and first[0].lower() in _CLOSERS):
        return answer
    if closing := _CLOSER.search(answer):
        return _AROUND_AN_ANSWER.sub("", answer[closing.end() :])
    return ThoughtFilter().feed(answer)[0]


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
            if (name := tag[0].lower()) in _WRAPPERS:
                continue
            closes = name in _CLOSERS
            if closes and not self._seen_tag:
                spoken, was_thought = "", True
            self._thinking = not closes
            self._seen_tag |= name not in _BREAKS
        places = range(max(0, len(text) - _LONGEST), len(text))
        start = next((at for at in places if text[at:].lower() in _STARTS), len(text))
        text, self._held = text[:start], text[start:]
        if not self._thinking:
            spoken += text
        self._tail = (self._tail + spoken)[-16:]
        return spoken, was_thought

    def flush(self) -> str:
        return "" if self._thinking else self._held
