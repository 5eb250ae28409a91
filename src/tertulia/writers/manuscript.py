"""Tells the document in a model's answer from the chat around it."""

import re
from dataclasses import dataclass

_CHATTY = re.compile(
    r"(?:(?:here|sure|okay|ok|alright|of course|certainly|below|i(?:'ve|’ve| have))\b|这是|好的"
    r"|下面)",
    re.I,
)
_WRAPPED = re.compile(r"(`{3,})(?:markdown|md)\n(.*)\n\1", re.S)
_SIGN_OFF = re.compile(r"\n+(?:-{3,}\n+)?(?:let me know|feel free|i hope this)[^\n]*\Z", re.I)
_HEADING = re.compile(r"#{1,3} +(\S.*)|\*\*(.+)\*\*$|((?:Subject|Title): *\S.*)")
_LABEL = re.compile(r"\A(?:(?:Subject|Title):|(?:主题|标题)[:：])[ *]*")
_LONGEST_REMARK = 300
TITLE_CHARACTERS = 60


@dataclass(frozen=True)
class Manuscript:
    remark: str
    # Empty when the model only spoke, as when it asks for a fact that it lacks.
    text: str

    @property
    def is_a_question(self) -> bool:
        return not self.text and any(mark in self.remark for mark in "?？")

    @property
    def title(self) -> str:
        heading = _HEADING.match(self.text.partition("\n")[0])
        title = next(filter(None, heading.groups())) if heading else ""
        return _LABEL.sub("", title.strip(" *#"))[:TITLE_CHARACTERS]


def separate(answer: str) -> Manuscript:
    first, _, rest = answer.partition("\n")
    rest = re.sub(r"\A\s*-{3,}\n", "", rest).strip()
    is_asking = any(mark in first for mark in "?？") and not rest
    introduces = rest.startswith(("# ", "```")) and not first.startswith(("#", "```"))
    if len(first) <= _LONGEST_REMARK and (_CHATTY.match(first) or is_asking or introduces):
        remark, text = re.sub(r"：$", "。", re.sub(r":$", ".", first.strip())), rest
    else:
        remark, text = "", answer
    # Only after a remark: a letter may end with "let me know" itself.
    text = _SIGN_OFF.sub("", text) if remark else text
    text = wrapped[2] if (wrapped := _WRAPPED.fullmatch(text)) else text
    return Manuscript(remark, text + "\n```" * (len(re.findall(r"^ *```", text, re.M)) % 2))
